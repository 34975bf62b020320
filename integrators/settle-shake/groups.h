/* groups.h: sorts the constraint tables into the groups that the solvers serve. */
#ifndef SETTLE_SHAKE_GROUPS_H
#define SETTLE_SHAKE_GROUPS_H

#include <orrery/plugin.h>

enum {
  MAX_WATER_MODELS = 8, /* each is compiled into the update */
  STAR_BONDS = ORR_GROUP_LIMIT - 1
};

typedef struct {
  double bond, span; /* the O-H and H-H distances */
  double oxygen_mass, hydrogen_mass;
  int first, end; /* its groups */
} water_model;

typedef struct {
  int model_count;
  water_model models[MAX_WATER_MODELS];
  int first_star, star_count;
  double (*squared_lengths)[STAR_BONDS]; /* by star */
} constraint_groups;

/* Claims the tables and sets the system's groups: waters by model, then stars from large to small. */
orr_status form_groups(constraint_groups *groups, orr_context *context);

#endif
