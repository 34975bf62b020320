/* plugin.c: charge equilibration. A step fills the matrix, iterates on the device, and adds the Coulomb forces. */
#include "atoms.h"
#include "shared.h"

#include <orrery/cell_lists.h>

enum {
  FIRST_ROUNDS = 12, /* enough to reach the default tolerance with no guess */
  SPARE_ROUNDS = 2,
  FIRST_USER_ROOM = 16,
  LOOP_CALLS = 5,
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
  const size_t words = (size_t)orr->system(context)->atom_count * (size_t)self->matrix_room;
  orr->array(context, "matrix_entries", ORR_INT32, words);
  orr->array(context, "matrix_values", ORR_REAL, words);
}

static void create_users(const qeq *self, orr_context *context) {
  orr->array(context, "users", ORR_REAL, 2 * (size_t)orr->system(context)->atom_count * (size_t)self->user_room);
}

static void create_vectors(orr_context *context, size_t atoms) {
  static const struct {
    const char *name;
    orr_word word;
    size_t width;
  } vectors[] = {{"hardness", ORR_REAL, 1},
                 {"softening", ORR_REAL, 1},
                 {"equilibrated_charge", ORR_REAL, 1},
                 {"solution", ORR_REAL, 2},
                 {"residual", ORR_REAL, 2},
                 {"direction", ORR_REAL, 2},
                 {"product", ORR_REAL, 2},
                 {"projection", ORR_REAL, 2},
                 {"sources", ORR_REAL, 2},
                 {"factor_diagonal", ORR_REAL, 1},
                 {"factor_rows", ORR_REAL, (size_t)2 * PATTERN},
                 {"users_found", ORR_INT32, 1},
                 {"user_count", ORR_INT32, 1},
                 {"matrix_lengths", ORR_INT32, 1}};
  for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
    orr->array(context, vectors[k].name, vectors[k].word, vectors[k].width * atoms);
}

static int parts_of(int count, int part) {
  return (count + part - 1) / part;
}

static int most_rounds(const qeq *self) {
  return (int)self->max_iterations + 1;
}

static int planned_rounds(const qeq *self, orr_context *context) {
  return orr->target(context)->is_gpu && self->rounds < most_rounds(self) ? self->rounds : most_rounds(self);
}

static orr_status setup(void *instance, orr_context *context) {
  qeq *self = instance;
  const orr_target *target = orr->target(context);
  const int atoms = orr->system(context)->atom_count;
  self->lists = (orr_cell_lists){.cutoff = reach_of(self), .skin = 0.08};
  if (self->has_own_lists) ORR_TRY(orr_create_cell_lists(&self->lists, context));
  self->rows_per_unit = target->is_gpu ? (int)fmin(8, parts_of(atoms, 256 * target->multiprocessors)) : CHUNK;
  self->matrix_room = orr_row_room(orr_expected_neighbors(context, reach_of(self)));
  self->user_room = FIRST_USER_ROOM;
  self->rounds = FIRST_ROUNDS;
  orr->keep(context, "matrix_room", ORR_INT32, &self->matrix_room, 1);
  orr->keep(context, "user_room", ORR_INT32, &self->user_room, 1);
  orr->keep(context, "rounds", ORR_INT32, &self->rounds, 1);
  orr->keep(context, "is_minimizing", ORR_INT32, &self->is_minimizing, 1);

  orr_array_of(context, "atom_parameters", ORR_REAL, (size_t)atoms * ATOM_WORDS, self->atoms);
  orr->release(context, self->atoms);
  create_vectors(context, (size_t)atoms);
  create_matrix(self, context);
  create_users(self, context);
  orr->array(context, "product_parts", ORR_FLOAT64, 2 * (size_t)parts_of(atoms, self->rows_per_unit));
  orr->array(context, "residual_parts", ORR_FLOAT64, 6 * (size_t)parts_of(atoms, CHUNK));
  orr->array(context, "coefficients", ORR_FLOAT64, COEFFICIENT_WORDS);
  orr->array(context, "factor_generation", ORR_INT32, 1);
  self->progress = orr->array(context, "progress", ORR_INT32, PROGRESS_WORDS);
  orr->keep_array(context, self->record = orr->array(context, "record", ORR_INT64, RECORD_WORDS));
  orr->keep_array(context, orr->array(context, "history", ORR_REAL, (size_t)atoms * 2 * HISTORY));
  return ORR_OK;
}

static orr_status start(void *instance, orr_context *context, bool dynamics) {
  qeq *self = instance;
  if (self->has_own_lists) orr_expire_cell_lists(context);
  if (self->is_minimizing == dynamics) orr->replan(context);
  self->is_minimizing = !dynamics;
  if (self->is_minimizing)
    orr->array(context, "history", ORR_REAL, (size_t)orr->system(context)->atom_count * 2 * HISTORY);
  orr->write(context, self->record,
             (const int64_t[RECORD_WORDS]){[FIRST_STEP] = orr->step(context), [IS_MINIMIZING] = !dynamics});
  return ORR_OK;
}

static void emit_forces(const qeq *self, orr_context *context) {
  const int atoms = orr->system(context)->atom_count, units = parts_of(atoms, self->rows_per_unit);
  const orr_binding *with = ORR_WITH(
      {"matrix_room", .number = self->matrix_room}, {"user_room", .number = self->user_room},
      {"taper_start", .number = self->of_matrix.start}, {"taper_end", .number = self->of_matrix.end},
      {"reach", .number = reach_of(self)}, {"rows_per_unit", .number = self->rows_per_unit},
      {"product_part_count", .number = units}, {"tolerance", .number = self->tolerance},
      {"net_charge", .number = self->net_charge}, {"electronegativity_norm", .number = self->electronegativity_norm},
      {"polarization_index", .number = self->polarization_index});
  const orr_binding *for_energy =
      ORR_WITH({"matrix_room", .number = self->matrix_room}, {"taper_start", .number = self->of_energy.start},
               {"taper_end", .number = self->of_energy.end}, {"coulomb_index", .number = self->coulomb_index});
  const orr_call calls[] = {
      orr_row_call("fill_matrix", with, atoms),
      {"make_factor", with, .count = atoms},
      {"sort_users", with, .count = atoms},
      {"multiply", with, units, .cpu_grain = 2, .gpu = {256, .units_per_block = 8}, .urgent = true},
      {"choose_stride", with, 1, .gpu = {JUDGES, .units_per_block = 1}, .urgent = true},
      {"project_residual", with, parts_of(atoms, CHUNK), .cpu_grain = 8, .gpu = {128, .units_per_block = 4},
       .urgent = true},
      {"judge_residual", with, 1, .gpu = {JUDGES, .units_per_block = 1}, .urgent = true},
      {"take_stride", with, parts_of(atoms, CHUNK), .cpu_grain = 8, .gpu = {128, .units_per_block = 4}, .urgent = true,
       .loop = {LOOP_CALLS, planned_rounds(self, context), self->progress}},
      {"assign_charges", with, .count = atoms},
      orr_row_call("coulomb_forces", for_energy, atoms)};
  for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) orr->emit(context, &calls[k]);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const qeq *self = instance;
  const int atoms = orr->system(context)->atom_count;
  if (slot == ORR_SLOT_LISTS && step->flags & ORR_FORCES) {
    if (self->has_own_lists) orr_emit_cell_lists(&self->lists, context, step);
    /* Among the forces it would fuse with the force field's last launch, and the solver would wait for that. */
    orr->emit(context, &(orr_call){"seat_atoms", .count = atoms});
  }
  if (slot == ORR_SLOT_FORCES) emit_forces(self, context);
  if (slot == ORR_SLOT_FORCES_SUMMED && (self->is_minimizing ? step->action != 0 : step->flags & ORR_ADVANCES))
    orr->emit(context, &(orr_call){"remember_solution", .count = atoms});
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
  if (orr->target(context)->is_gpu && record[MOST_ROUNDS] && enough < self->rounds - 1)
    use_rounds(self, context, enough);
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
           .start = start, .plan = plan, .review = review, .repair = repair, .report = report,
           .citation = "Rappe and Goddard, J. Phys. Chem. 95, 3358 (1991). doi:10.1021/j100161a070");
