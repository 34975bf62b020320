/* plugin.c: the reactive force field ReaxFF. The electrostatics plugin qeq gives it its charges. */
#include "bond_list.h"
#include "tables.h"

#include <orrery/cell_lists.h>
#include <orrery/elements.h>
#include <orrery/energy_units.h>

enum { FIRST_POOL_ROOM = 12 * POOL };

static const double LONGEST_STEP_WITH_HYDROGEN = 0.0005; /* ps */

typedef struct {
  const char *path;
  table_settings settings;
  parameter_file file;
  term_tables tables;
  int32_t *type; /* by atom */
  int first_energy;
  int32_t pool_room;
  orr_bond_orders bond_orders;
} reaxff;

static const orr_parameter parameters[] = {
    {"parameters", ORR_INPUT_FILE, offsetof(reaxff, path), .help = "The parameter file, often named ffield"},
    {"bond_cutoff", ORR_NUMBER, offsetof(reaxff, settings.bond_cutoff), "nm", "0.5 nm", .above = "0 nm",
     .at_most = "2 nm", .help = "No bond is longer"},
    {"hbond_cutoff", ORR_NUMBER, offsetof(reaxff, settings.hbond_cutoff), "nm", "0.75 nm", .at_least = "0 nm",
     .at_most = "2 nm", .help = "The longest distance from a hydrogen to an acceptor"},
    {"three_body_cutoff", ORR_NUMBER, offsetof(reaxff, settings.three_body_cutoff), .fallback = "0.001",
     .at_least = "0", .at_most = "1", .help = "Bonds of a lower order are in no angle or torsion"},
    {"three_body_product_cutoff", ORR_NUMBER, offsetof(reaxff, settings.product_cutoff), .fallback = "0.00001",
     .at_least = "0", .at_most = "1", .help = "The least product of the two bond orders in an angle"},
    {"lg_dispersion", ORR_BOOLEAN, offsetof(reaxff, settings.has_lg), .fallback = "false",
     .help = "Adds the low-gradient dispersion, for which the file has five lines for each element"},
    {0}};

/* Returns how many elements have the symbol. */
static int find_symbol(const file_block *elements, const char *symbol, const file_entry **found) {
  int count = 0;
  for (int k = 0; k < elements->count; k++)
    if (!strcasecmp(elements->entries[k].symbol.text, symbol)) *found = elements->entries + k, count++;
  return count;
}

/* An atom goes by its name, so that a file may have two kinds of carbon; but the carbon CA is not calcium.
 * Returns NULL after an error. */
static const file_entry *find_element(const reaxff *self, orr_context *context, int atom) {
  const file_entry *found = NULL;
  const orr_system *system = orr->system(context);
  const char *symbol = system->atom_name ? system->atom_name[atom].text : "";
  const int element = system->element ? system->element[atom] : 0;
  int count = element && orr_element_number(symbol) ? 0 : find_symbol(&self->file.elements, symbol, &found);
  if (!count && element) count = find_symbol(&self->file.elements, symbol = orr_element_of(element)->symbol, &found);
  if (count == 1) return found;
  if (found)
    orr->reject(context, NULL, "%s:%lld: the element %s comes twice", self->path, found->line, symbol);
  else
    orr->reject(context, "parameters", "%s has no element '%s', which %s needs%s", self->path, symbol,
                orr->describe_atom(context, atom),
                element ? "" : "; system.elements names those of a LAMMPS data file");
  return NULL;
}

static orr_status assign_types(reaxff *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  term_tables *tables = &self->tables;
  self->type = orr->allocate(context, (size_t)system->atom_count, sizeof *self->type);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const file_entry *element = find_element(self, context, atom);
    if (!element) return ORR_BAD_INPUT;
    int type = 0;
    while (type < tables->type_count && tables->element_of[type] != element) type++;
    if (type == MAX_TYPES)
      return orr->reject(context, "parameters", "a system may have at most %d elements", MAX_TYPES);
    if (type == tables->type_count) tables->element_of[tables->type_count++] = element;
    self->type[atom] = type;
  }
  return ORR_OK;
}

static double longest_bond(const term_tables *tables) {
  double longest = 0;
  for (int first = 0; first < tables->type_count; first++)
    for (int second = 0; second < tables->type_count; second++)
      longest = fmax(longest, tables->pair_rows[first][BOND_REACH][second]);
  return longest;
}

static orr_status prepare(void *instance, orr_context *context) {
  static const char *const energies[ENERGY_COUNT] = {
      "bond",    "over_under_coordination", "lone_pair",     "angle", "angle_penalty", "three_body_conjugation",
      "torsion", "four_body_conjugation",   "hydrogen_bond", "vdw"};
  reaxff *self = instance;
  ORR_TRY(read_parameter_file(context, self->path, self->settings.has_lg, &self->file));
  self->first_energy = orr->energy_index(context, energies[0]);
  for (int k = 1; k < ENERGY_COUNT; k++) orr->energy_index(context, energies[k]);
  ORR_TRY(assign_types(self, context));
  ORR_TRY(make_tables(context, &self->file, &self->settings, &self->tables));
  const general_terms *general = &self->tables.general;
  orr_publish(context, "cutoff",
              fmax(general->taper_end, fmax(self->settings.bond_cutoff, self->settings.hbond_cutoff)));
  orr_publish(context, "coulomb_taper_start", general->taper_start);
  orr_publish(context, "coulomb_taper_end", general->taper_end);
  orr_publish(context, "needs_cell_lists", 1);
  orr_request_halo_lists(context, longest_bond(&self->tables));
  orr_publish(context, "inseparable_terms", 1);
  self->bond_orders = (orr_bond_orders){context, list_bonds};
  orr->offer(context, ORR_BOND_ORDERS, &self->bond_orders);
  return ORR_OK;
}

/* The file has half the hardness. */
static void add_charge_columns(const reaxff *self, orr_context *context) {
  double *electronegativity = orr->add_column(context, "electronegativity")->values;
  double *hardness = orr->add_column(context, "hardness")->values,
         *shielding = orr->add_column(context, "shielding")->values;
  for (int atom = 0; atom < orr->system(context)->atom_count; atom++) {
    const double *own = self->tables.element_of[self->type[atom]]->numbers;
    electronegativity[atom] = ORR_ELECTRONVOLT * own[CHI], hardness[atom] = 2 * ORR_ELECTRONVOLT * own[ETA];
    shielding[atom] = 10 * own[SHIELDING];
  }
}

static orr_status verify(void *instance, orr_context *context) {
  reaxff *self = instance;
  if (!orr->number(context, "has_cell_lists", 0))
    return orr->reject(context, "neighbors.type", "ReaxFF needs neighbors: {type: cells}");
  if (orr->number(context, "coulomb_scale", 0))
    return orr->reject(context, "electrostatics.type",
                       "ReaxFF needs electrostatics: {type: qeq}, or none for no charges");
  orr->release(context, self->type);
  ORR_TRY(assign_types(self, context)); /* again, since a transform may have added atoms */
  add_charge_columns(self, context);
  bool has_hydrogen = false;
  for (int atom = 0; atom < orr->system(context)->atom_count; atom++)
    has_hydrogen |= orr->system(context)->mass[atom] < 2;
  if (has_hydrogen && orr->number(context, "timestep", 0) > LONGEST_STEP_WITH_HYDROGEN * (1 + 1e-9))
    orr->note(context,
              "warning: ReaxFF with hydrogen needs a time step of 0.5 fs or less, and 0.1 to 0.25 fs when it reacts");
  return ORR_OK;
}

static void upload(orr_context *context, const char *name, const void *table, size_t bytes) {
  orr_array_of(context, name, ORR_REAL, bytes / sizeof(double), table);
}

static void upload_tables(const term_tables *tables, orr_context *context) {
  const size_t types = (size_t)tables->type_count;
  upload(context, "general", &tables->general, sizeof tables->general);
  upload(context, "elements", tables->elements, types * sizeof *tables->elements);
  upload(context, "terms_of_bonds", tables->bonds, types * types * sizeof *tables->bonds);
  upload(context, "pair_rows", tables->pair_rows, types * sizeof *tables->pair_rows);
  upload(context, "hbond_rows", tables->hbond_rows, types * types * sizeof *tables->hbond_rows);
  upload(context, "terms_of_angles", tables->angles, (size_t)tables->angle_count * sizeof *tables->angles);
  upload(context, "terms_of_torsions", tables->torsions, (size_t)tables->torsion_count * sizeof *tables->torsions);
  orr_array_of(context, "angle_starts", ORR_INT32, types * types * types + 1, tables->angle_starts);
  orr_array_of(context, "torsion_index", ORR_INT32, types * types * types * types, tables->torsion_index);
}

static orr_status create_bonds(const reaxff *self, orr_context *context) {
  const size_t places = (size_t)orr_place_room(context), records = (places + POOL - 1) / POOL * (size_t)self->pool_room;
  if (records > INT32_MAX) return orr->fail(context, "step %" PRId64 ": there are too many bonds", orr->step(context));
  orr->array(context, "candidates", ORR_INT32, places * (size_t)(self->pool_room / CROWDED_ATOM));
  orr->array(context, "bonds", ORR_REAL, records * sizeof(bond) / sizeof(double));
  orr->array(context, "raw_bonds", ORR_REAL, records * sizeof(raw_bond) / sizeof(double));
  orr->array(context, "corrections", ORR_REAL, records * sizeof(bond_corrections) / sizeof(double));
  orr->array(context, "slopes", ORR_REAL, records * sizeof(bond_slopes) / sizeof(double));
  orr->array(context, "foreign_slopes", ORR_INT64, records);
  orr->array(context, "bond_partner", ORR_INT32, records);
  orr->array(context, "bond_order", ORR_REAL, records);
  return ORR_OK;
}

static orr_status resize(void *self, orr_context *context) {
  const size_t places = (size_t)orr_place_room(context);
  orr->array(context, "candidate_count", ORR_INT32, places);
  orr->array(context, "spans", ORR_INT32, places * sizeof(bond_span) / sizeof(int32_t));
  orr->array(context, "raw_totals", ORR_REAL, places);
  orr->array(context, "states", ORR_REAL, places * sizeof(atom_state) / sizeof(double));
  orr->array(context, "total_slopes", ORR_INT64, places);
  orr->array(context, "raw_total_slopes", ORR_INT64, places);
  return create_bonds(self, context);
}

static orr_status setup(void *instance, orr_context *context) {
  reaxff *self = instance;
  upload_tables(&self->tables, context);
  orr_write_pair_types(context, self->type);
  self->pool_room = FIRST_POOL_ROOM;
  /* In a divided system a fault renews the lists, so a resumed run must meet the same ones. */
  orr->keep(context, "pool_room", ORR_INT32, &self->pool_room, 1);
  return resize(self, context);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const reaxff *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  const int places = orr_place_room(context);
  const orr_binding *with =
      ORR_WITH({"type_count", .number = self->tables.type_count}, {"pool_room", .number = self->pool_room},
               {"first_energy", .number = self->first_energy});
  orr_call on_halo = orr_row_call("find_halo_candidates", with, orr->domain(context)->halo_room);
  on_halo.live = orr->domain(context)->halo_atoms;

  orr_emit_on_own_places(context, orr_row_call("pair_terms", with, 0));
  orr->emit(context, &on_halo);
  orr->emit(context, &(orr_call){"measure_bonds", with, places, .cpu_grain = POOL});
  orr_emit_slot_halo(context, "raw_totals", 1, false);
  orr->emit(context, &(orr_call){"correct_bonds", with, places, .cpu_grain = POOL});
  orr_emit_on_own_places(context, (orr_call){"bonded_terms", with, .cpu_grain = POOL});
  if (self->tables.has_hbonds) orr_emit_on_own_places(context, orr_row_call("hydrogen_bonds", with, 0));
  orr->emit(context, &(orr_call){"unwind_corrections", with, .count = places});
  orr_emit_slot_halo(context, "raw_total_slopes", 1, true);
  orr->emit(context, &(orr_call){"bond_forces", with, .count = places});
}

static orr_status repair(void *instance, orr_context *context, const orr_fault *fault) {
  reaxff *self = instance;
  if (fault->code == BONDS_FULL) {
    self->pool_room = orr_grown_room(self->pool_room, fault->amount);
    return create_bonds(self, context);
  }
  const term_tables *tables = &self->tables;
  return orr->reject(context, "parameters",
                     "%s has no bond entry for %s and %s, and at step %" PRId64
                     " two such atoms are within the bond cutoff",
                     self->path, tables->element_of[fault->amount % tables->type_count]->symbol.text,
                     tables->element_of[fault->amount / tables->type_count]->symbol.text, fault->step);
}

ORR_PLUGIN(.kind = ORR_FORCEFIELD, .name = "reaxff", .summary = "Bonds that form and break, by their orders",
           .parameters = parameters, .size = sizeof(reaxff), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .repair = repair, .divides = true, .trades = true, .resize = resize,
           .citation = "van Duin et al., J. Phys. Chem. A 105, 9396 (2001). doi:10.1021/jp004368u\n"
                       "Chenoweth, van Duin and Goddard, J. Phys. Chem. A 112, 1040 (2008). doi:10.1021/jp709896w");
