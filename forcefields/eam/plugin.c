/* plugin.c: the embedded-atom method, for metals and alloys. */
#include "../../plugins/formats/angstrom.h"
#include "tables.h"

#include <orrery/elements.h>
#include <orrery/pairs.h>
#include <orrery/plugin.h>

enum { MAX_PIECES = 1 << 26, WARPS_PER_BLOCK = 4 }; /* kernels reach a piece by a 32-bit count of bytes */

/* The integer that stands for the greatest density in any table. A thousand of them still fit in a sum. */
#define GREATEST_DENSITY 0x1p52

typedef struct {
  orr_texts paths;
  int format;
  eam_tables tables;
  int element_count, elements[MAX_ELEMENTS]; /* the places in the tables of those that the system has */
  int32_t *element_of_atom;                  /* an index into `elements` */
  double density_scale;
  int pair_index, embedding_index;
  orr_array *is_past_table; /* NULL once that has been said */
} potential;

static const orr_parameter parameters[] = {
    {"parameters", ORR_INPUT_FILES, offsetof(potential, paths),
     .help = "A setfl or Finnis-Sinclair file, or a funcfl file for each element"},
    {"format", ORR_CHOICE, offsetof(potential, format), .fallback = "auto", .choices = FORMAT_CHOICES,
     .help = "The files' format, where fs is Finnis-Sinclair; auto tells it from their content"},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  static const orr_slot_array slot_arrays[] = {{"density", ORR_INT64, 1}, {"embedded_sites", ORR_FIXED, 4}, {0}};
  potential *self = instance;
  ORR_TRY(read_tables(context, self->paths, (table_format)self->format, &self->tables));
  self->pair_index = orr->energy_index(context, "pair");
  self->embedding_index = orr->energy_index(context, "embedding");
  orr_publish(context, "cutoff", NM_PER_ANGSTROM * self->tables.cutoff);
  orr_publish(context, "narrow_cells", 1);
  orr_publish(context, "active_types", MAX_ELEMENTS);
  orr->offer(context, ORR_SLOT_ARRAYS, slot_arrays);
  return ORR_OK;
}

/* By the atom's name, else by its element. Or -1. */
static int find_table(const eam_tables *tables, const orr_system *system, int atom) {
  const int element = system->element ? system->element[atom] : 0;
  const char *names[] = {system->atom_name ? system->atom_name[atom].text : "",
                         element ? orr_element_of(element)->symbol : ""};
  for (int choice = 0; choice < 2; choice++)
    for (int k = 0; k < tables->element_count; k++)
      if (!strcasecmp(names[choice], tables->names[k].text)) return k;
  return -1;
}

static orr_status reject_atom(const eam_tables *tables, orr_context *context, int atom) {
  char names[MAX_ELEMENTS * (sizeof(orr_name) + 2)] = "", *end = names;
  for (int k = 0; k < tables->element_count; k++) end = stpcpy(stpcpy(end, k ? ", " : ""), tables->names[k].text);
  return orr->reject(context, "parameters",
                     "there is no table for %s, only for %s. For a LAMMPS data file, system.elements names the types",
                     orr->describe_atom(context, atom), names);
}

static orr_status assign_elements(potential *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  self->element_of_atom = orr->allocate(context, (size_t)system->atom_count, sizeof *self->element_of_atom);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const int table = find_table(&self->tables, system, atom);
    if (table < 0) return reject_atom(&self->tables, context, atom);
    int element = 0;
    while (element < self->element_count && self->elements[element] != table) element++;
    if (element == self->element_count) self->elements[self->element_count++] = table;
    self->element_of_atom[atom] = element;
  }
  if ((int64_t)self->element_count * self->element_count * self->tables.distances.count <= MAX_PIECES) return ORR_OK;
  return orr->reject(context, "parameters", "the tables have more than %d points for these elements", MAX_PIECES);
}

static orr_status verify(void *self, orr_context *context) {
  if (orr->number(context, "coulomb_scale", 0) != 0)
    return orr->reject(context, "electrostatics", "eam has no Coulomb term; set electrostatics: none");
  if (orr->system(context)->bond_count) return orr->reject(context, "", "eam is for systems with no bonds");
  ORR_TRY(orr_verify_narrow_cell(context));
  return assign_elements(self, context);
}

static double greatest_density(const potential *self) {
  const eam_tables *tables = &self->tables;
  double greatest = tables->densities.count * tables->densities.spacing;
  for (int pair = 0; pair < self->element_count * self->element_count; pair++) {
    const double *values =
        tables->density[self->elements[pair / self->element_count]][self->elements[pair % self->element_count]];
    for (int k = 0; k < tables->distances.count; k++) greatest = fmax(greatest, fabs(values[k]));
  }
  return greatest;
}

/* Lays the pieces of `count` tables end to end. */
static void upload(orr_context *context, const char *name, const double *const *tables, int count, grid points,
                   double scale) {
  const size_t each = (size_t)points.count;
  double(*pieces)[4] = orr->allocate(context, (size_t)count * each, sizeof *pieces);
  for (int k = 0; k < count; k++) fit_pieces(tables[k], points.count, scale, pieces + k * each);
  orr_array_of(context, name, ORR_REAL, 4 * (size_t)count * each, pieces);
  orr->release(context, pieces);
}

static orr_status setup(void *instance, orr_context *context) {
  potential *self = instance;
  const eam_tables *tables = &self->tables;
  const int count = self->element_count;
  const double *embedding[MAX_ELEMENTS] = {0};
  const double *density[MAX_ELEMENTS * MAX_ELEMENTS] = {0}, *pair[MAX_ELEMENTS * MAX_ELEMENTS] = {0};
  for (int first = 0; first < count; first++) {
    embedding[first] = tables->embedding[self->elements[first]];
    for (int second = 0; second < count; second++) {
      density[first * count + second] = tables->density[self->elements[first]][self->elements[second]];
      pair[first * count + second] = tables->pair[self->elements[first]][self->elements[second]];
    }
  }
  self->density_scale = GREATEST_DENSITY / greatest_density(self);
  upload(context, "embedding_table", embedding, count, tables->densities, KJ_PER_MOL_PER_EV);
  upload(context, "density_table", density, count * count, tables->distances, self->density_scale);
  upload(context, "pair_table", pair, count * count, tables->distances, KJ_PER_MOL_PER_EV * NM_PER_ANGSTROM);
  orr_write_pair_types(context, self->element_of_atom);
  self->is_past_table = orr->array(context, "is_past_table", ORR_INT32, 1);
  return ORR_OK;
}

static void emit_pass(const potential *self, orr_context *context, const char *op, int gpu_blocks, int part_index) {
  const grid distances = self->tables.distances;
  const orr_list_part part = orr_list_part_at(context, part_index);
  const orr_binding *with =
      ORR_WITH(part.with[0], part.with[1], {"pieces_per_nm", .number = 1 / (NM_PER_ANGSTROM * distances.spacing)},
               {"pieces", .number = distances.count}, {"element_count", .number = self->element_count},
               {"energy_index", .number = self->pair_index});
  orr->emit(context,
            &(orr_call){op, with, part.clusters, .harmless = true, .cpu_grain = 32,
                        .gpu = {32 * WARPS_PER_BLOCK, WARPS_PER_BLOCK, .blocks_per_multiprocessor = gpu_blocks},
                        .live = part.live, .reach = part.reach});
}

/* The owner of an atom embeds it. Its slope goes out to the halos while the pairs of own atoms are met. */
static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const potential *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  const grid densities = self->tables.densities;
  const orr_slots own = orr_own_slots(context);
  const int parts = orr_list_part_count(context);
  /* A lone evaluation has no review or report, so a fault brings its warning. To remake new lists changes no bits. */
  const bool stops = self->is_past_table && (step->flags & (ORR_REFRESH | ORR_MOVES)) == ORR_REFRESH;
  const orr_binding *of_atoms =
      ORR_WITH({"pieces_per_density", .number = 1 / (self->density_scale * densities.spacing)},
               {"stops_past_table", .number = stops}, {"embedding_pieces", .number = densities.count},
               {"energy_index", .number = self->embedding_index});
  if (step->flags & ORR_REFRESH)
    orr->emit(context,
              &(orr_call){"clear_densities", .count = (int)orr->number(context, "slot_count", 0), .harmless = true});
  for (int part = 0; part < parts; part++) emit_pass(self, context, "sum_densities", 6, part);
  orr_emit_slot_halo(context, "density", 1, true);
  orr->emit(context, &(orr_call){"embed", of_atoms, own.count, .harmless = true, .live = own.live});
  for (int part = 0; part < parts; part++) {
    if (part) orr_emit_slot_halo(context, "embedded_sites", 4, false);
    emit_pass(self, context, "add_forces", 4, part);
  }
}

static orr_status warn_of_densities(void *instance, orr_context *context) {
  potential *self = instance;
  const orr_network *network = orr->domain(context)->network;
  if (!self->is_past_table) return ORR_OK;
  int32_t is_past_table = 0;
  orr->read(context, self->is_past_table, &is_past_table);
  if (network) network->start_total(&is_past_table, 1, ORR_INT32), network->await();
  if (!is_past_table) return ORR_OK;
  orr->note(context, "warning: an atom's density has passed the end of its embedding table, beyond which the energy "
                     "goes on as a straight line");
  self->is_past_table = NULL;
  orr->replan(context);
  return ORR_OK;
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  (void)fault;
  return warn_of_densities(self, context);
}

ORR_PLUGIN(.kind = ORR_FORCEFIELD, .name = "eam",
           .summary = "The embedded-atom method, from funcfl, setfl or Finnis-Sinclair tables",
           .parameters = parameters, .size = sizeof(potential), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .repair = repair, .review = warn_of_densities, .report = warn_of_densities, .divides = true,
           .trades = true, .citation = "Daw and Baskes, Phys. Rev. B 29, 6443 (1984). doi:10.1103/PhysRevB.29.6443");
