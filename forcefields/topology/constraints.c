/* constraints.c: turns the terms of water and of bonds into constraints, at the terms' rest values. */
#include "topology.h"

#include <math.h>

/* Rest values of the rows that were dropped; 0 where there was none. */
typedef struct {
  double hh_distance, angle;
} water_shape;

typedef struct {
  const forcefield *settings;
  bond_graph graph;
  double *length, *held; /* by chemical bond; `held` by the format's own constraints */
  water_shape *water;    /* by oxygen atom */
} rest_values;

static bool has_held_arm(const rest_values *found, int oxygen) {
  const int64_t *bonds = found->graph.bonds + found->graph.starts[oxygen];
  return found->held[bonds[0]] > 0 || found->held[bonds[1]] > 0;
}

/* The oxygen of a water that is to be made rigid and holds all of `atoms`, or -1. */
static int rigid_water_of(const rest_values *found, const int32_t *atoms, int count) {
  const int oxygen = found->settings->rigid_water ? graph_water(&found->graph, atoms[0]) : -1;
  if (oxygen < 0 || has_held_arm(found, oxygen)) return -1;
  for (int k = 1; k < count; k++)
    if (graph_water(&found->graph, atoms[k]) != oxygen) return -1;
  return oxygen;
}

/* Whether a constraint replaces the row; if so, records its rest value. */
static bool take_row(const term *of, int64_t row, void *user) {
  rest_values *found = user;
  const int32_t *atoms = of->table->atoms + row * of->table->arity, *element = found->graph.system->element;
  const int oxygen = rigid_water_of(found, atoms, of->table->arity);
  const double rest = of->form->rest(term_row(of, row));
  if (of->form->geometry != ORR_ON_BONDS) {
    if (atoms[1] == oxygen) found->water[oxygen].angle = rest;
    return oxygen >= 0;
  }
  const int64_t bond = graph_find(&found->graph, atoms[0], atoms[1]);
  if (bond < 0) {
    if (oxygen >= 0) found->water[oxygen].hh_distance = rest;
    return oxygen >= 0;
  }
  const bool to_hydrogen = element[atoms[0]] == HYDROGEN || element[atoms[1]] == HYDROGEN;
  const bool is_wanted = found->settings->constraints >= (to_hydrogen ? CONSTRAIN_H_BONDS : CONSTRAIN_ALL_BONDS);
  const bool taken = rest > 0 && (oxygen >= 0 || is_wanted);
  if (taken && found->held[bond] == 0) found->length[bond] = rest;
  return taken;
}

static bool is_rigid_oxygen(const rest_values *found, int32_t atom) {
  return rigid_water_of(found, &atom, 1) == atom;
}

static orr_status describe_water(const rest_values *found, orr_context *context, int oxygen, int32_t atoms[3],
                                 double distances[2]) {
  double arm[2];
  atoms[0] = oxygen;
  for (int k = 0; k < 2; k++) {
    atoms[k + 1] = graph_neighbor(&found->graph, oxygen, k);
    arm[k] = found->length[graph_find(&found->graph, oxygen, atoms[k + 1])];
  }
  const water_shape shape = found->water[oxygen];
  distances[0] = arm[0];
  distances[1] = shape.hh_distance > 0 ? shape.hh_distance : 2 * arm[0] * sin(shape.angle / 2);
  if (fabs(arm[0] - arm[1]) < 1e-9 && distances[1] > 0 && distances[1] < 2 * arm[0]) return ORR_OK;
  return orr->reject(context, "rigid_water",
                     "the water of %s cannot be made rigid: its terms give O-H distances of %g and %g nm and an H-H "
                     "distance of %g nm, which is no triangle with two equal sides. Correct the topology, or set "
                     "rigid_water: false",
                     orr->describe_atom(context, oxygen), arm[0], arm[1], distances[1]);
}

static orr_status add_water_table(const rest_values *found, orr_context *context) {
  const int atom_count = found->graph.system->atom_count;
  int64_t count = 0, row = 0;
  for (int atom = 0; atom < atom_count; atom++) count += is_rigid_oxygen(found, atom);
  if (!count) return ORR_OK;
  const orr_table *table = orr->add_table(context, "rigid-water", "", 3, 2, count);
  for (int atom = 0; atom < atom_count; atom++) {
    if (!is_rigid_oxygen(found, atom)) continue;
    ORR_TRY(describe_water(found, context, atom, table->atoms + 3 * row, table->parameters + 2 * row));
    row++;
  }
  return ORR_OK;
}

static bool is_plain_constraint(const rest_values *found, int64_t bond) {
  return found->length[bond] > 0 && rigid_water_of(found, found->graph.system->bonds[bond], 2) < 0;
}

static void add_constraint_table(const rest_values *found, orr_context *context) {
  const orr_system *system = found->graph.system;
  int64_t count = 0, row = 0;
  for (int64_t bond = 0; bond < system->bond_count; bond++) count += is_plain_constraint(found, bond);
  if (!count) return;
  const orr_table *table = orr->add_table(context, "constraint", "", 2, 1, count);
  for (int64_t bond = 0; bond < system->bond_count; bond++) {
    if (!is_plain_constraint(found, bond)) continue;
    const int32_t *ends = system->bonds[bond];
    const int heavy = system->element[ends[0]] == HYDROGEN;
    table->atoms[2 * row] = ends[heavy];
    table->atoms[2 * row + 1] = ends[1 - heavy];
    table->parameters[row++] = found->length[bond];
  }
}

orr_status make_constraints(const forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  rest_values found = {.settings = self,
                       .graph = graph_create(context),
                       .length = orr->allocate(context, (size_t)system->bond_count, sizeof *found.length),
                       .water = orr->allocate(context, (size_t)system->atom_count, sizeof *found.water)};
  found.held = held_lengths(&found.graph, context);
  EACH_TERM(listed, self->listed) {
    if (listed->form->rest && listed->table->arity >= 2) drop_rows(listed, take_row, &found);
  }
  const orr_status status = add_water_table(&found, context);
  add_constraint_table(&found, context);
  graph_destroy(&found.graph, context);
  orr->release(context, found.length);
  orr->release(context, found.held);
  orr->release(context, found.water);
  return status;
}
