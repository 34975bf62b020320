/* grid.h: the columns and layers that atoms are sorted into. */
#ifndef CLUSTERS_GRID_H
#define CLUSTERS_GRID_H

#include <orrery/host.h>

typedef struct {
  int columns_a, columns_b, layers;
  int slot_count;
  double volume;  /* of the box that it was chosen for, nm^3 */
  double density; /* around the typical atom, /nm^3 */
} sort_grid;

/* Chooses from the present positions, so that clusters come out as cubes where the atoms are. */
sort_grid choose_grid(orr_context *context);

/* A first guess at the longest row of a list of this radius (nm). */
int expected_row_length(const sort_grid *grid, const double box[3][3], double radius);

#endif
