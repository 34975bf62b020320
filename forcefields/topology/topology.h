/* topology.h: what the files of the topology force field share. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include <math.h>
#include <orrery/plugin.h>

#define MODIFIER_CHOICES "none | potential-shift | potential-switch | force-switch"
#define IMAGE_OPERATION "term_in_images" /* of kernel/pair_images.h */
enum { MODIFIER_NONE, MODIFIER_POTENTIAL_SHIFT, MODIFIER_POTENTIAL_SWITCH, MODIFIER_FORCE_SWITCH };
enum { CONSTRAIN_NONE, CONSTRAIN_H_BONDS, CONSTRAIN_ALL_BONDS };
enum { HYDROGEN = 1, OXYGEN = 8 };
enum { MAX_COLUMNS = ORR_MAX_TERM_COLUMNS };

/* How a pair term ends. */
typedef struct {
  double cutoff, switch_distance;
  int modifier;
  bool has_tail;
} pair_range;

/* A table and the plugin that computes it. */
typedef struct term {
  const orr_plugin *plugin;
  const orr_term *form;
  void *self; /* of a term that was made */
  const orr_op *op;
  const orr_node *node;              /* its item in forcefield.terms; NULL for the topology's own */
  orr_table *table;                  /* a pair term's comes to have a row for each ordered pair of classes */
  bool *is_off;                      /* by row: not selected, or replaced. May be NULL */
  int atom_stride, parameter_stride; /* words in a row, as the function reads it */
  int energy_index;
  orr_array *atoms, *rows, *data, *centre_array;
  orr_rows own_rows; /* of a listed term */

  pair_range range;
  bool carries_coulomb;
  double tail_energy, tail_virial; /* kJ nm^3/mol: the dispersion correction times the volume */

  bool has_centre;
  double centre[3];
  struct term *next;
} term;

#define EACH_TERM(each, list) for (term * (each) = (list); (each); (each) = (each)->next)

/* Atoms that no pair term tells apart. */
typedef struct {
  int count, limit;
  int32_t *of_atom;
  int32_t *member; /* one atom of each */
  int32_t *place;  /* each one's "pair_type" */
} atom_classes;

typedef struct {
  pair_range range;
  int constraints;
  bool rigid_water, allows_narrow_cell;
  bool is_narrow; /* the input's box is less than twice the cutoff across */
  const orr_node *item_nodes;

  struct item *items;
  term *listed, *pairs; /* terms on positions count as listed */
  atom_classes classes;
  int coulomb_index;
  orr_array *no_data;
} forcefield;

/* terms.c */

/* Claims every table that has a term plugin, and fills in `pairs` and `listed` anew. */
orr_status match_terms(forcefield *self, orr_context *context);
/* Finds the operation of a term whose plugin and form are set, and checks that they fit. */
orr_status load_term(term *of, orr_context *context);
void append_term(term **list, term *last);
/* How many of a form's columns come from a table or from the user. */
int given_columns(const orr_term *form);
/* A table that is not the system's, like `model` but with `count` zeroed rows. */
orr_table *private_table(orr_context *context, const orr_table *model, int64_t count);
const double *term_row(const term *of, int64_t row);
bool row_is_off(const term *of, int64_t row);
/* Turns a row of the table into parameter_stride numbers, as the function takes them. False if one is not finite. */
bool derive_row(const term *of, const double *given, double *derived);
typedef struct {
  double energy, slope;
} term_value;
term_value term_at_time(const term *of, const double *derived, double x, double t);
term_value term_at(const term *of, const double *derived, double x);
/* The k-th of `count` values that span a term's coordinate. */
double sample_point(const term *of, int k, int count);
/* Whether a row has neither energy nor force anywhere. */
bool term_vanishes(const term *of, const double *given);
/* Removes the rows for which `drops` holds. It sees each row once, in order. */
void drop_rows(const term *of, bool (*drops)(const term *of, int64_t row, void *user), void *user);
/* Rejects at the term's item, or else at the force field's `key`. */
orr_status refuse_term(const term *of, orr_context *context, const char *key, const char *format, ...) ORR_PRINTF(4);
/* Text that lasts as long as the simulation. */
const char *lasting_text(orr_context *context, const char *format, ...) ORR_PRINTF(2);

/* items.c: the items of forcefield.terms. `read_items` finds their plugins and keys, and `add_items` their rows. */
orr_status read_items(forcefield *self, orr_context *context);
orr_status add_items(forcefield *self, orr_context *context);

/* bonds.c */

/* The chemical bonds of atom i are bonds[starts[i]] up to starts[i + 1], as indices into the system's. Those of
 * massless atoms are left out. */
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
/* By chemical bond: the length at which a "constraint" or "rigid-water" row holds it, or 0. The caller releases it. */
double *held_lengths(const bond_graph *graph, orr_context *context);

/* constraints.c: adds to the "rigid-water" and "constraint" tables, and drops the rows that they replace. */
orr_status make_constraints(const forcefield *self, orr_context *context);

/* classes.c */

/* Classes that follow the types of the topology's pair tables. */
void start_classes(forcefield *self, orr_context *context);
/* Parts atoms whose values differ. False if that makes more than the limit. */
bool refine_classes(atom_classes *classes, orr_context *context, double (*value)(const void *user, int atom),
                    const void *user);
/* Gives the topology's pair terms their rows by class. */
void spread_over_classes(forcefield *self, orr_context *context);

/* pairs.c */

/* Settles which terms make a pass over the list, and numbers the classes with those that feel one first. */
orr_status arrange_pairs(forcefield *self, orr_context *context);
void upload_pair_types(const forcefield *self, orr_context *context);
/* How far the term's pass must reach. */
double loop_cutoff(const forcefield *self, const term *pair);
bool skips_pairs(const forcefield *self, const term *pair);
bool has_wide_rows(const forcefield *self, const term *pair);
/* The array "pair_parameters", which the caller releases. */
double *pack_pair_rows(const forcefield *self, const term *pair, orr_context *context, size_t *words);

/* modifiers.c */

bool is_switch(int modifier);
/* Refuses a range that does not fit the term, and drops a modifier that has no cutoff to act at. */
orr_status check_range(term *pair, orr_context *context);
/* What a force switch adds to the force, as powers of the distance past its start. Zeros for other modifiers. */
typedef struct {
  double quadratic, cubic;
} force_switch;
force_switch force_switch_of(const term *pair, const double *derived);
/* The integral of r^2 times what the modifier takes from the energy, up to the cutoff. */
double energy_lost_inside(const term *pair, const double *derived);
/* The integral of `f` over an interval, exact for each panel's polynomials of degree 9. */
double integrate(double (*f)(const void *user, double x), const void *user, double from, double to, int panels);

/* dispersion.c: fills in tail_energy and tail_virial. For a term with no tail, it adds to the number "cutoff_step" the
 * pressure of the energy's step at the cutoff, times the squared volume (kJ/mol nm^3). */
orr_status integrate_tail(const forcefield *self, term *pair, orr_context *context);

/* launches.c */
void upload_terms(forcefield *self, orr_context *context);
void emit_terms(const forcefield *self, orr_context *context, unsigned flags);

/* timestep.c: refuses a step (ps) that is too long for the fastest vibration. */
orr_status check_timestep(const forcefield *self, orr_context *context, double timestep);

#endif
