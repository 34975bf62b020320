/* topology.h: what the files of the topology force field share. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include <math.h>
#include <orrery/plugin.h>

enum { MODIFIER_NONE, MODIFIER_POTENTIAL_SHIFT };
enum { CONSTRAIN_NONE, CONSTRAIN_H_BONDS, CONSTRAIN_ALL_BONDS };
enum { HYDROGEN = 1, OXYGEN = 8 };
enum { MAX_COLUMNS = 32 };

/* A table and the plugin that computes it. */
typedef struct {
  orr_table *table;
  const orr_plugin *plugin;
  const orr_term *form;
  const orr_op *op;
  int atom_stride, parameter_stride; /* words in a row, as the kernel reads it */
  int energy_index;
  orr_array *atoms, *parameters;
} term;

typedef struct {
  double cutoff;
  int vdw_modifier, constraints;
  bool dispersion_correction, rigid_water;

  term pair, *listed;
  int listed_count, coulomb_index;
  int32_t *pair_type_of_type;
  double tail_energy, tail_virial; /* kJ nm^3/mol: the dispersion correction times the volume */
} forcefield;

static inline bool shifts_energy(const forcefield *self) {
  return self->vdw_modifier == MODIFIER_POTENTIAL_SHIFT && isfinite(self->cutoff);
}

/* terms.c */

typedef struct {
  double energy, slope;
} term_value;

/* Claims every table that has a term plugin, and fills in `pair` and `listed` anew. */
orr_status match_terms(forcefield *self, orr_context *context);
const double *term_row(const term *of, int64_t row);
/* Writes a row as the kernel takes it: parameter_stride numbers. */
void term_parameters(const term *of, int64_t row, double *parameters);
term_value term_at(const term *of, int64_t row, double x);
/* Whether a row has neither energy nor force anywhere. */
bool term_vanishes(const term *of, int64_t row);
/* Removes the rows for which `drops` holds. It sees each row once, in order. */
void drop_rows(const term *of, bool (*drops)(const term *of, int64_t row, void *user), void *user);
void upload_listed(term *listed, orr_context *context, int number);

/* bonds.c */

/* The chemical bonds of atom i are bonds[starts[i]] up to starts[i + 1], as indices into the system's. */
typedef struct {
  const orr_system *system;
  int64_t *starts, *bonds;
} bond_graph;

bond_graph graph_create(orr_context *context);
void graph_destroy(const bond_graph *graph, orr_context *context);
/* The bond between two atoms, or -1. */
int64_t graph_find(const bond_graph *graph, int first, int second);
/* The oxygen of the water molecule that `atom` is part of, or -1. */
int graph_water(const bond_graph *graph, int atom);
int graph_neighbor(const bond_graph *graph, int atom, int which);

/* constraints.c: makes the "rigid-water" and "constraint" tables, and drops the rows that they replace. */
orr_status make_constraints(const forcefield *self, orr_context *context);

/* pair_types.c: numbers the types so that those which feel the pair term come first, and publishes how many do. */
void order_pair_types(forcefield *self, orr_context *context);
void upload_pair(forcefield *self, orr_context *context);

/* emit_pair.c */
void emit_pair(const forcefield *self, orr_context *context);

/* dispersion.c: fills in tail_energy and tail_virial. */
void integrate_tail(forcefield *self, orr_context *context);

/* timestep.c: refuses a step (ps) that is too long for the fastest vibration. */
orr_status check_timestep(const forcefield *self, orr_context *context, double timestep);

#endif
