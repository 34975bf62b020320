/* points.h: the points of all variables, as tables on the device. */
#ifndef COLLECTIVE_POINTS_H
#define COLLECTIVE_POINTS_H

#include <orrery/variables.h>

typedef struct {
  int centre_count;
  orr_array *centres;
  orr_rows edges[2]; /* by whether a bias needs the variable */
  orr_rows anchors, members;
} point_tables;

static inline bool is_function_of_points(const orr_variable *variable) {
  return ((const orr_variable_form *)variable->base.plugin->interface)->points > 0;
}

/* Also makes the array "points", with ORR_MAX_POINTS rows for each variable, by its reading. `tables` must last. */
void upload_points(orr_context *context, const orr_variables *all, int variable_count, point_tables *tables);

#endif
