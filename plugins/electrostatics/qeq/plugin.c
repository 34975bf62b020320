/* plugin.c: charge equilibration. A step fills the matrix, iterates on the device, and adds the Coulomb forces. */
#include "atoms.h"
#include "shared.h"

#include <orrery/cell_lists.h>
#include <orrery/device.h>

enum {
  FIRST_ROUNDS = 12, /* enough to reach the default tolerance with no guess */
  SPARE_ROUNDS = 2,
  FIRST_USER_ROOM = 16,
  LOOP_CALLS = 5,
  DIVIDED_LOOP_CALLS = 7,
  COEFFICIENT_WORDS = 8, /* the last is the error */
};

typedef struct {
  double start, end;
} taper;

typedef struct {
  double tolerance, net_charge;
  int64_t max_iterations;
  const orr_node *items;
  taper of_matrix, of_energy;

  double (*atoms)[ATOM_WORDS];
  double electronegativity_norm;
  int coulomb_index, polarization_index;
  bool has_own_lists;
  orr_cell_lists lists;
  int32_t matrix_room, user_room;
  int32_t rounds; /* on a GPU, which pays for idle ones; so it has few, and a fault to get more */
  int32_t is_minimizing;
  int rows_per_unit;
  orr_array *progress, *record;
  orr_array *product_total, *residual_total; /* over the ranks of a divided system */
} qeq;

static const orr_parameter parameters[] = {
    {"tolerance", ORR_NUMBER, offsetof(qeq, tolerance), .fallback = "1e-6", .at_least = "1e-14", .at_most = "0.01",
     .help = "The residual, weighted by the inverse hardness, as a part of the right-hand side"},
    {"max_iterations", ORR_INTEGER, offsetof(qeq, max_iterations), .fallback = "200", .at_least = "1",
     .at_most = "1000", .help = "The run stops if a step needs more"},
    {"net_charge", ORR_NUMBER, offsetof(qeq, net_charge), .unit = "e", .fallback = "0 e",
     .help = "The sum of the charges"},
    {"cutoff", ORR_NUMBER, offsetof(qeq, of_matrix.end), .unit = "nm", .optional = true, .above = "0 nm",
     .at_most = "5 nm", .help = "Where the taper ends; by default as in the force field, or else at 1 nm"},
    {"taper_start", ORR_NUMBER, offsetof(qeq, of_matrix.start), .unit = "nm", .optional = true, .at_least = "0 nm",
     .help = "Where the taper begins; by default as in the force field, or else at 0"},
    {"parameters", ORR_TREE, offsetof(qeq, items), .optional = true,
     .help = "A list of {atoms, electronegativity, hardness, shielding}, which override the force field's"},
    {0}};

static double reach_of(const qeq *self) {
  return fmax(self->of_matrix.end, self->of_energy.end);
}

/* A force field with a taper of its own keeps it for the energy. */
static orr_status prepare(void *instance, orr_context *context) {
  qeq *self = instance;
  if (isnan(self->of_matrix.start)) self->of_matrix.start = orr->number(context, "coulomb_taper_start", 0);
  if (isnan(self->of_matrix.end)) self->of_matrix.end = orr->number(context, "coulomb_taper_end", 1);
  if (self->of_matrix.start >= self->of_matrix.end)
    return orr->reject(context, "", "the taper must begin before the cutoff, %g nm", self->of_matrix.end);
  self->of_energy = (taper){orr->number(context, "coulomb_taper_start", self->of_matrix.start),
                            orr->number(context, "coulomb_taper_end", self->of_matrix.end)};
  self->has_own_lists = !orr->number(context, "has_cell_lists", 0);
  if (self->has_own_lists && orr->domain(context)->network)
    return orr->reject(context, "", "qeq can be divided among ranks only beside reaxff; use one process");
  orr_request_halo_lists(context, PATTERN_REACH(true) * self->of_matrix.end);
  if (!self->has_own_lists)
    orr_publish(context, "list_cutoff", fmax(reach_of(self), orr->number(context, "list_cutoff", 0)));
  orr_publish(context, "equilibrates_charges", 1);
  self->coulomb_index = orr->energy_index(context, "coulomb");
  self->polarization_index = orr->energy_index(context, "polarization");
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  qeq *self = instance;
  const int count = orr->system(context)->atom_count;
  self->atoms = orr->allocate(context, (size_t)count, sizeof *self->atoms);
  ORR_TRY(gather_atom_parameters(context, self->items, self->atoms));
  double squares = 0;
  for (int atom = 0; atom < count; atom++) squares += pow(self->atoms[atom][ELECTRONEGATIVITY], 2);
  self->electronegativity_norm = sqrt(squares);
  return ORR_OK;
}

static void create_matrix(const qeq *self, orr_context *context) {
  const size_t words = (size_t)orr->domain(context)->own_room * (size_t)self->matrix_room;
  orr->array(context, "matrix_entries", ORR_INT32, words);
  orr->array(context, "matrix_values", ORR_REAL, words);
}

static void create_users(const qeq *self, orr_context *context) {
  orr->array(context, "users", ORR_REAL, 2 * (size_t)orr->domain(context)->own_room * (size_t)self->user_room);
}

static void create_vectors(orr_context *context, size_t places) {
  static const struct {
    const char *name;
    orr_word word;
    size_t width;
  } vectors[] = {{"hardness", ORR_REAL, 1},        {"softening", ORR_REAL, 1},
                 {"solution", ORR_REAL, 2},        {"residual", ORR_REAL, 2},
                 {"direction", ORR_REAL, 2},       {"product", ORR_REAL, 2},
                 {"projection", ORR_REAL, 2},      {"sources", ORR_REAL, 2},
                 {"factor_diagonal", ORR_REAL, 1}, {"factor_rows", ORR_REAL, (size_t)2 * PATTERN},
                 {"users_found", ORR_INT32, 1},    {"user_count", ORR_INT32, 1},
                 {"matrix_lengths", ORR_INT32, 1}};
  for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
    orr->array(context, vectors[k].name, vectors[k].word, vectors[k].width * places);
}

static int parts_of(int count, int part) {
  return (count + part - 1) / part;
}

static int most_rounds(const qeq *self) {
  return (int)self->max_iterations + 1;
}

/* In a divided system the host follows each round, and leaves the loop in time. */
static bool runs_idle_rounds(orr_context *context) {
  return orr->target(context)->is_gpu && !orr->domain(context)->network;
}

static int planned_rounds(const qeq *self, orr_context *context) {
  return runs_idle_rounds(context) && self->rounds < most_rounds(self) ? self->rounds : most_rounds(self);
}

static int product_parts(const qeq *self, orr_context *context) {
  return parts_of(orr->domain(context)->own_room, self->rows_per_unit);
}

static orr_status resize(void *instance, orr_context *context) {
  const qeq *self = instance;
  create_vectors(context, (size_t)orr_place_room(context));
  create_matrix(self, context);
  create_users(self, context);
  orr->array(context, "product_parts", ORR_FLOAT64, PRODUCT_WORDS * (size_t)product_parts(self, context));
  orr->array(context, "residual_parts", ORR_FLOAT64, RESIDUAL_WORDS * (size_t)parts_of(orr_place_room(context), CHUNK));
  return ORR_OK;
}

static orr_array *create_history(orr_context *context) {
  return orr->atom_array(context, "history", (orr_atom_layout){ORR_REAL, 2, ORR_TRAVELS, HISTORY});
}

static orr_status setup(void *instance, orr_context *context) {
  qeq *self = instance;
  const orr_target *target = orr->target(context);
  const orr_network *network = orr->domain(context)->network;
  const int rows = parts_of(orr->system(context)->atom_count, network ? network->size : 1);
  self->lists = (orr_cell_lists){.cutoff = reach_of(self), .skin = 0.08};
  if (self->has_own_lists) ORR_TRY(orr_create_cell_lists(&self->lists, context));
  self->rows_per_unit = target->is_gpu ? (int)fmin(8, parts_of(rows, 256 * target->multiprocessors)) : CHUNK;
  self->matrix_room = orr_row_room(orr_expected_neighbors(context, reach_of(self)));
  self->user_room = FIRST_USER_ROOM;
  self->rounds = FIRST_ROUNDS;
  orr->keep(context, "matrix_room", ORR_INT32, &self->matrix_room, 1);
  orr->keep(context, "user_room", ORR_INT32, &self->user_room, 1);
  orr->keep(context, "rounds", ORR_INT32, &self->rounds, 1);
  orr->keep(context, "is_minimizing", ORR_INT32, &self->is_minimizing, 1);

  orr->write(context,
             orr->atom_array(context, "atom_parameters", (orr_atom_layout){ORR_REAL, ATOM_WORDS, .use = ORR_SHOWN}),
             self->atoms);
  orr->release(context, self->atoms);
  orr->atom_array(context, "equilibrated_charge", (orr_atom_layout){ORR_REAL, 1, .use = ORR_SCRATCH});
  self->product_total = orr->array(context, "product_total", ORR_FLOAT64, PRODUCT_WORDS);
  self->residual_total = orr->array(context, "residual_total", ORR_FLOAT64, RESIDUAL_WORDS);
  orr->array(context, "coefficients", ORR_FLOAT64, COEFFICIENT_WORDS);
  orr->array(context, "factor_generation", ORR_INT32, 1);
  self->progress = orr->array(context, "progress", ORR_INT32, PROGRESS_WORDS);
  orr->keep_array(context, self->record = orr->array(context, "record", ORR_INT64, RECORD_WORDS));
  orr->keep_array(context, create_history(context));
  return resize(self, context);
}

static orr_status start(void *instance, orr_context *context, bool dynamics) {
  qeq *self = instance;
  if (self->has_own_lists) orr_expire_cell_lists(context);
  if (self->is_minimizing == dynamics) orr->replan(context);
  self->is_minimizing = !dynamics;
  if (self->is_minimizing) create_history(context);
  orr->write(context, self->record,
             (const int64_t[RECORD_WORDS]){[FIRST_STEP] = orr->step(context), [IS_MINIMIZING] = !dynamics});
  return ORR_OK;
}

/* The calls of one round. */
typedef struct {
  orr_call multiply, choose_stride, project_residual, judge_residual, take_stride;
} solver_round;

static orr_call adding_call(const char *op, const orr_binding *with) {
  return (orr_call){op, with, 1, .gpu = {JUDGES, .units_per_block = 1}, .urgent = true};
}

static orr_call chunk_call(const char *op, const orr_binding *with, int chunks) {
  return (orr_call){op, with, chunks, .cpu_grain = 8, .gpu = {128, .units_per_block = 4}, .urgent = true};
}

static void close_loop(const qeq *self, orr_context *context, orr_call last, int calls) {
  last.loop.calls = calls, last.loop.rounds = planned_rounds(self, context), last.loop.until = self->progress;
  orr->emit(context, &last);
}

static void emit_loop(const qeq *self, orr_context *context, const solver_round *round) {
  orr->emit(context, &round->multiply);
  orr->emit(context, &round->choose_stride);
  orr->emit(context, &round->project_residual);
  orr->emit(context, &round->judge_residual);
  close_loop(self, context, round->take_stride, LOOP_CALLS);
}

static void emit_total(orr_context *context, const char *parts, int count, orr_array *total) {
  const orr_binding *with = ORR_WITH({"parts", .array = orr->find_array(context, parts)}, {"total", .array = total},
                                     {"part_count", .number = count}, {"width", .number = (double)total->count});
  const orr_call add_up = adding_call("add_up", with);
  orr->emit(context, &add_up);
  orr->emit_total(context, total);
}

/* A loop cannot begin or end with an exchange, so a round begins with the stride of the one before. */
static void emit_divided_loop(const qeq *self, orr_context *context, solver_round round) {
  round.judge_residual.harmless = true;
  orr->emit(context, &round.take_stride);
  orr_emit_slot_halo(context, "direction", 2, false);
  orr->emit(context, &round.multiply);
  orr_emit_slot_halo(context, "product", 2, false);
  emit_total(context, "product_parts", round.multiply.count, self->product_total);
  orr->emit(context, &round.choose_stride);
  orr->emit(context, &round.project_residual);
  emit_total(context, "residual_parts", round.project_residual.count, self->residual_total);
  close_loop(self, context, round.judge_residual, DIVIDED_LOOP_CALLS);
  orr->emit(context, &round.take_stride);
}

static void emit_forces(const qeq *self, orr_context *context) {
  const int places = orr_place_room(context), units = product_parts(self, context), chunks = parts_of(places, CHUNK);
  const bool is_divided = orr->domain(context)->network;
  const orr_binding *with = ORR_WITH(
      {"matrix_room", .number = self->matrix_room}, {"user_room", .number = self->user_room},
      {"taper_start", .number = self->of_matrix.start}, {"taper_end", .number = self->of_matrix.end},
      {"reach", .number = reach_of(self)}, {"rows_per_unit", .number = self->rows_per_unit},
      {"product_summands", .array = is_divided ? self->product_total : orr->find_array(context, "product_parts")},
      {"residual_summands", .array = is_divided ? self->residual_total : orr->find_array(context, "residual_parts")},
      {"product_summand_count", .number = is_divided ? 1 : units},
      {"residual_summand_count", .number = is_divided ? 1 : chunks},
      {"polarization_index", .number = self->polarization_index}, {"tolerance", .number = self->tolerance},
      {"net_charge", .number = self->net_charge}, {"electronegativity_norm", .number = self->electronegativity_norm});
  const orr_binding *for_energy =
      ORR_WITH({"matrix_room", .number = self->matrix_room}, {"taper_start", .number = self->of_energy.start},
               {"taper_end", .number = self->of_energy.end}, {"coulomb_index", .number = self->coulomb_index});
  const solver_round round = {
      {"multiply", with, units, .cpu_grain = 2, .gpu = {256, .units_per_block = 8}, .urgent = true},
      adding_call("choose_stride", with),
      chunk_call("project_residual", with, chunks),
      adding_call("judge_residual", with),
      chunk_call("take_stride", with, chunks)};
  orr_emit_on_own_places(context, orr_row_call("fill_matrix", with, 0));
  orr->emit(context, &(orr_call){"make_factor", with, .count = places});
  orr_emit_on_own_places(context, (orr_call){.op = "sort_users", .with = with});
  if (is_divided)
    emit_divided_loop(self, context, round);
  else
    emit_loop(self, context, &round);
  orr->emit(context, &(orr_call){"assign_charges", with, .count = places});
  orr_emit_on_own_places(context, orr_row_call("coulomb_forces", for_energy, 0));
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const qeq *self = instance;
  const int places = orr_place_room(context);
  if (slot == ORR_SLOT_LISTS && step->flags & ORR_FORCES) {
    if (self->has_own_lists) orr_emit_cell_lists(&self->lists, context, step);
    /* Among the forces it would fuse with the force field's last launch, and the solver would wait for that. */
    orr->emit(context, &(orr_call){"seat_atoms", .count = places});
  }
  if (slot == ORR_SLOT_FORCES) emit_forces(self, context);
  if (slot == ORR_SLOT_FORCES_SUMMED && (self->is_minimizing ? step->action != 0 : step->flags & ORR_ADVANCES))
    orr->emit(context, &(orr_call){"remember_solution", .count = places});
}

static void use_rounds(qeq *self, orr_context *context, int rounds) {
  self->rounds = rounds;
  orr->replan(context);
}

static orr_status review(void *instance, orr_context *context) {
  qeq *self = instance;
  int64_t record[RECORD_WORDS];
  orr->read(context, self->record, record);
  const int enough = (int)record[MOST_ROUNDS] + SPARE_ROUNDS;
  if (runs_idle_rounds(context) && record[MOST_ROUNDS] && enough < self->rounds - 1) use_rounds(self, context, enough);
  record[MOST_ROUNDS] = 0;
  orr->write(context, self->record, record);
  return self->has_own_lists ? orr_review_cell_lists(&self->lists, context) : ORR_OK;
}

static orr_status repair(void *instance, orr_context *context, const orr_fault *fault) {
  qeq *self = instance;
  double coefficients[COEFFICIENT_WORDS];
  switch (fault->code) {
  case MATRIX_FULL:
    self->matrix_room = orr_grown_room(self->matrix_room, fault->amount), create_matrix(self, context);
    return ORR_OK;
  case USERS_FULL:
    self->user_room = orr_grown_room(self->user_room, fault->amount), create_users(self, context);
    return ORR_OK;
  case NOT_CONVERGED: break;
  default: return orr_repair_cell_lists(&self->lists, context, fault);
  }
  orr->read(context, orr->find_array(context, "coefficients"), coefficients);
  const double error = coefficients[COEFFICIENT_WORDS - 1];
  if (planned_rounds(self, context) == most_rounds(self) || !isfinite(error))
    return orr->fail(context,
                     "step %" PRId64 ": the charges have not converged after %d iterations: the residual is %.2g and "
                     "the tolerance %g. Atoms may overlap, or a hardness may be too small for its shielding",
                     fault->step, fault->amount - 1, error, self->tolerance);
  use_rounds(self, context, 2 * self->rounds);
  return ORR_OK;
}

static orr_status report(void *instance, orr_context *context) {
  int32_t progress[PROGRESS_WORDS];
  orr->read(context, ((qeq *)instance)->progress, progress);
  orr->observe(context, "qeq iterations", NULL, progress[ROUND] - 1);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_ELECTROSTATICS, .name = "qeq",
           .summary = "Charges that follow the atoms by equilibration, with shielded and tapered Coulomb forces",
           .parameters = parameters, .size = sizeof(qeq), .prepare = prepare, .verify = verify, .setup = setup,
           .start = start, .plan = plan, .review = review, .repair = repair, .report = report, .divides = true,
           .trades = true, .resize = resize,
           .citation = "Rappe and Goddard, J. Phys. Chem. 95, 3358 (1991). doi:10.1021/j100161a070");
