/* cmap.h: the table of CMAP corrections, for formats that emit one.
 *
 * A row has five atoms; phi is the dihedral of the first four and psi that of the last four. Its one column is the
 * place in the table's `data` where its grid begins. A grid is its size n, then n x n energies (kJ/mol) at equal steps
 * from -pi, with psi running fastest. Grids follow each other with no gap. */
#ifndef ORRERY_CMAP_H
#define ORRERY_CMAP_H

#include <orrery/host.h>

enum { ORR_CMAP_ATOMS = 5, ORR_CMAP_MIN_SIZE = 3, ORR_CMAP_MAX_SIZE = 360 };

/* A table of `count` rows, with room for `grid_count` grids that have `point_count` energies between them. */
static inline orr_table *orr_add_cmap_table(orr_context *context, int64_t count, int64_t grid_count,
                                            int64_t point_count) {
  orr_table *table = orr->add_table(context, "cmap", "cmap", ORR_CMAP_ATOMS, 1, count);
  table->data = orr->allocate(context, (size_t)(grid_count + point_count), sizeof *table->data);
  return table;
}

/* Appends a grid whose energies are in units of `unit` kJ/mol. Returns the column of the rows that use it. */
static inline double orr_add_cmap_grid(orr_table *table, int size, const double *energies, double unit) {
  const int64_t place = table->data_count;
  table->data[table->data_count++] = size;
  for (int k = 0; k < size * size; k++) table->data[table->data_count++] = unit * energies[k];
  return (double)place;
}

#endif
