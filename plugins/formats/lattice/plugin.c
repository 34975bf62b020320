/* plugin.c: stands in for a coordinate file: it builds a crystal in a rectangular box. */
#include "../atom_types.h"

#include <orrery/plugin.h>

enum { MAX_SITES = 8 };
enum { SC, BCC, FCC, HCP, DIAMOND };

/* Sites are in twelfths of the cell's edges, in an order where two species make CsCl of bcc, and zinc blende of
 * diamond. hcp has its rectangular cell, of a by sqrt(3) a by c. */
static const struct {
  int site_count;
  int sites[MAX_SITES][3];
} bases[] = {
    [SC] = {1, {{0, 0, 0}}},
    [BCC] = {2, {{0, 0, 0}, {6, 6, 6}}},
    [FCC] = {4, {{0, 0, 0}, {6, 6, 0}, {6, 0, 6}, {0, 6, 6}}},
    [HCP] = {4, {{0, 0, 0}, {0, 4, 6}, {6, 6, 0}, {6, 10, 6}}},
    [DIAMOND] = {8, {{0, 0, 0}, {3, 3, 3}, {6, 6, 0}, {9, 9, 3}, {6, 0, 6}, {9, 3, 9}, {0, 6, 6}, {3, 9, 9}}},
};

typedef struct {
  const orr_node *lattice, *types;
  int basis;
  orr_texts species;
  double constant, density, number_density, c_over_a;
  int64_t cells[3];
} crystal;

static const orr_parameter parameters[] = {
    {"lattice", ORR_TREE, offsetof(crystal, lattice),
     .help = "As in {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}. The type is sc, bcc, fcc, hcp (with "
             "c_over_a) or diamond; constant or number_density may replace density"},
    {"types", ORR_TREE, offsetof(crystal, types), .optional = true, .help = ATOM_TYPES_HELP},
    {0}};

static const orr_parameter lattice_keys[] = {
    {"type", ORR_CHOICE, offsetof(crystal, basis), .choices = "sc | bcc | fcc | hcp | diamond",
     .help = "sc, bcc, fcc, hcp or diamond"},
    {"species", ORR_TEXT_LIST, offsetof(crystal, species), .help = "a name such as Ar, or names that take turns"},
    {"cells", ORR_INTEGER_TRIPLE, offsetof(crystal, cells), .at_least = "1", .help = "unit cells along x, y and z"},
    {"constant", ORR_NUMBER, offsetof(crystal, constant), .unit = "nm", .optional = true, .above = "0 nm"},
    {"density", ORR_NUMBER, offsetof(crystal, density), .unit = "g/mL", .optional = true, .above = "0 g/mL"},
    {"number_density", ORR_NUMBER, offsetof(crystal, number_density), .unit = "/nm^3", .optional = true,
     .above = "0 /nm^3"},
    {"c_over_a", ORR_NUMBER, offsetof(crystal, c_over_a), .optional = true, .above = "0"},
    {0}};

static orr_status check_species(const crystal *self, orr_context *context) {
  const orr_node *species = orr_child(self->lattice, "species");
  const int sites = bases[self->basis].site_count;
  if (!self->species.count || sites % self->species.count)
    return orr->reject_at(context, species, "%d species cannot share the cell's %d sites evenly", self->species.count,
                          sites);
  for (int k = 0; k < self->species.count; k++)
    if (!*self->species.items[k] || strlen(self->species.items[k]) >= sizeof(orr_name))
      return orr->reject_at(context, species, "a name must have 1 to %zu characters", sizeof(orr_name) - 1);
  return ORR_OK;
}

static orr_status read_keys(crystal *self, orr_context *context) {
  ORR_TRY(orr->check_keys(context, self->lattice, (const orr_parameter *const[]){lattice_keys, NULL}));
  ORR_TRY(orr->read_keys(context, self->lattice, lattice_keys, self));
  if (!isnan(self->constant) + !isnan(self->density) + !isnan(self->number_density) != 1)
    return orr->reject_at(context, self->lattice, "give just one of constant, density and number_density");
  if (!isnan(self->c_over_a) && self->basis != HCP)
    return orr->reject_at(context, orr_child(self->lattice, "c_over_a"), "it is only for hcp");
  const double count =
      (double)self->cells[0] * (double)self->cells[1] * (double)self->cells[2] * bases[self->basis].site_count;
  if (count > ORR_MAX_ATOMS)
    return orr->reject_at(context, orr_child(self->lattice, "cells"),
                          "that makes %.15g atoms, more than the limit of %d", count, ORR_MAX_ATOMS);
  return check_species(self, context);
}

static orr_status convert_density(crystal *self, orr_context *context) {
  double mean_mass = 0;
  for (int k = 0; k < self->species.count; k++) {
    const char *name = self->species.items[k];
    atom_type type;
    ORR_TRY(read_atom_type(context, self->types, name, &type));
    ORR_TRY(complete_mass(context, name, orr_element_number(name), &type.mass));
    mean_mass += type.mass / self->species.count;
  }
  self->number_density = self->density / ORR_G_PER_ML_PER_DENSITY / mean_mass;
  return ORR_OK;
}

static void measure_cell(const crystal *self, double edges[3]) {
  const double ideal_c_over_a = sqrt(8.0 / 3);
  edges[0] = 1;
  edges[1] = self->basis == HCP ? sqrt(3) : 1;
  edges[2] = self->basis != HCP ? 1 : isnan(self->c_over_a) ? ideal_c_over_a : self->c_over_a;
  const double volume = bases[self->basis].site_count / self->number_density;
  const double constant = isnan(self->constant) ? cbrt(volume / (edges[1] * edges[2])) : self->constant;
  for (int k = 0; k < 3; k++) edges[k] *= constant;
}

static void place_atoms(const crystal *self, const double edges[3], orr_system *system) {
  const int sites = bases[self->basis].site_count;
  int elements[MAX_SITES] = {0};
  for (int k = 0; k < self->species.count; k++) elements[k] = orr_element_number(self->species.items[k]);
  for (int32_t atom = 0; atom < system->atom_count; atom++) {
    const int *site = bases[self->basis].sites[atom % sites], species = atom % self->species.count;
    int64_t cell = atom / sites;
    for (int k = 0; k < 3; cell /= self->cells[k++])
      system->position[atom][k] = ((double)(cell % self->cells[k]) + site[k] / 12.0) * edges[k];
    name_lone_atom(system, atom, self->species.items[species], elements[species]);
  }
}

static orr_status build(void *instance, orr_context *context, const char *path, orr_system *system) {
  (void)path;
  crystal *self = instance;
  if (system->atom_count) return orr->reject(context, "", "a lattice takes no topology file");
  ORR_TRY(read_keys(self, context));
  if (!isnan(self->density)) ORR_TRY(convert_density(self, context));
  double edges[3];
  measure_cell(self, edges);
  const int64_t cell_count = self->cells[0] * self->cells[1] * self->cells[2];
  allocate_bare_atoms(context, system, (int32_t)(cell_count * bases[self->basis].site_count));
  system->position = orr->allocate(context, (size_t)system->atom_count, sizeof *system->position);
  place_atoms(self, edges, system);
  system->periodic = true;
  for (int k = 0; k < 3; k++) system->box[k][k] = edges[k] * (double)self->cells[k];
  return ORR_OK;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .read = build, .names_atoms = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "lattice", .summary = "Builds a crystal, with no files",
           .parameters = parameters, .size = sizeof(crystal), .interface = &format);
