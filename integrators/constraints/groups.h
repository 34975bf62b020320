/* groups.h: sorts the constraint tables into the groups that the pass solves, and the nets that are left. */
#ifndef CONSTRAINTS_GROUPS_H
#define CONSTRAINTS_GROUPS_H

#include "layout.h"
#include "sets.h"

enum { MAX_WATER_MODELS = 8 }; /* each is compiled into the update; further ones are solved as any other triangle */

typedef struct {
  double bond, span; /* the O-H and H-H distances */
  double oxygen_mass, hydrogen_mass;
  int first, end; /* its groups */
} water_model;

/* The groups from `first` up to `end`, as shake.h reads them. */
typedef struct {
  int first, end;
  int pair_count, pairs_used;
  double *squared_lengths;
  orr_array *uploaded;
} shake_range;

typedef struct {
  int model_count;
  water_model models[MAX_WATER_MODELS];
  shake_range stars, knots; /* a knot is any other set that fits a group */
  constraint_graph graph;
} constraint_groups;

/* Claims the tables and sets the system's groups: waters by model, then stars and knots, each from large to small. */
orr_status form_groups(constraint_groups *groups, orr_context *context);

#endif
