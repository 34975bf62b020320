/* points.h: the points of all variables, as tables on the device. */
#ifndef COLLECTIVE_POINTS_H
#define COLLECTIVE_POINTS_H

#include <orrery/variables.h>

typedef struct {
  int centre_count, member_count;
  int biased_edge_rows, edge_rows; /* those of the variables that a bias needs come first */
} point_tables;

static inline bool is_function_of_points(const orr_variable *variable) {
  return ((const orr_variable_form *)variable->base.plugin->interface)->points > 0;
}

/* Makes the arrays "points", "centres", "edges", "members" and "member_weights". The first has ORR_MAX_POINTS rows for
 * each variable, by its reading. */
point_tables upload_points(orr_context *context, const orr_variables *all, int variable_count);

#endif
