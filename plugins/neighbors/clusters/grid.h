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

enum { SLOT_LIMIT = 1 << 24 };

/* Where the slots of own atoms end, those of the paired halo, and those of the rest. */
typedef struct {
  int own, sorted, all;
} slot_counts;

slot_counts count_slots(const sort_grid *grid, orr_context *context);
int most_own_columns(const sort_grid *grid, orr_context *context); /* in a divided system */

/* A first guess at the longest row of a list of this radius (nm). */
int expected_row_length(const sort_grid *grid, const double box[3][3], double radius);

#endif
