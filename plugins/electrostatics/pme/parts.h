/* parts.h: how ranks share a distributed mesh; for the kernels and the host.
 *
 * A rank's *part* is the box of points that its atoms cover. Its *slab* is some planes of constant x, and of the
 * spectrum it has the lines along x at some values of y. A packed part has its planes in order of x, so that each
 * slab's are together; rows and points count from the part's corner. */
#ifndef PME_PARTS_H
#define PME_PARTS_H

#include "mesh.h"

/* The items that share a row of constant x and y. */
#define MESH_ROW_LANES(is_gpu) ((is_gpu) ? 32 : 1)

typedef struct {
  int32_t low[3], extent[3]; /* it wraps around the mesh; all are 0 if the rank has no atom */
  int32_t row_items;         /* its rows, times their lanes */
  int32_t first_in_slab;     /* where its points in this rank's slab begin, among those of all parts */
} mesh_part;

/* Of `count` planes or values of y. Rank 0 always has the first, and a rank may have none. */
ORR_FUNCTION int mesh_first_of_rank(int count, int rank, int ranks) {
  return (int)(((int64_t)count * rank + ranks - 1) / ranks);
}

/* How many of a part's points along an axis lie past the mesh's face, and so begin at 0. */
ORR_FUNCTION int mesh_wrapped_extent(const mesh_part *part, int axis, int size) {
  return orr_max_int(0, part->low[axis] + part->extent[axis] - size);
}

ORR_FUNCTION int mesh_planes_below(const mesh_part *part, int size_x, int x) {
  const int wrapped = mesh_wrapped_extent(part, 0, size_x);
  return orr_min_int(x, wrapped) + orr_min_int(orr_max_int(x - part->low[0], 0), part->extent[0] - wrapped);
}

#endif
