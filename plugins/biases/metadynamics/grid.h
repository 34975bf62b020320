/* grid.h: reading the shape of the grid from its keys, and writing its values. */
#ifndef METADYNAMICS_GRID_H
#define METADYNAMICS_GRID_H

#include "layout.h"

#include <orrery/variables.h>

typedef struct {
  grid_axis axes[MAX_AXES];
  int size, inner_size; /* in points: with the spare ones, and without */
} grid_shape;

/* `ranges` may be NULL. */
orr_status read_grid(const orr_collective *bias, const orr_node *widths, const orr_node *ranges, grid_shape *shape);
/* As CSV. The free energy is -`gain` times the bias, with its least value at 0. */
void write_grid(const orr_collective *bias, const grid_shape *shape, const double *values, double gain, FILE *stream);

#endif
