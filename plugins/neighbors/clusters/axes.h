/* axes.h: the cell that a coordinate falls in. In a divided system, own atoms and the paired halo are sorted apart,
 * each zone in columns of its own. The own zone's cells fit the domain, and atoms just outside it go to its outer
 * cells. */
#include <orrery/kernel/domains.h>

enum { OWN_ZONE, HALO_ZONE };

typedef struct {
  uint32_t origin; /* coarse ticks are counted from here, opposite the domain's middle */
  uint32_t margin; /* where the first cell begins */
  int32_t scale;   /* cells in the whole box, times 2^16 */
  int32_t cells;
} grid_axis;

typedef struct {
  grid_axis along[3];
} grid_axes;

/* Cells are numbered column by column, with one spare after each column's layers to hold its end. */
#define GRID_FIELDS(X)             \
  X(VALUE, int32_t, columns_a)     \
  X(VALUE, int32_t, columns_b)     \
  X(VALUE, int32_t, layers)        \
  X(CONSTANT, int32_t, is_divided) \
  X(READS, grid_axes, zone_axes)

ORR_FUNCTION grid_axes whole_axes(int columns_a, int columns_b, int layers) {
  const grid_axes axes = {
      {{0, 0, columns_a << 16, columns_a}, {0, 0, columns_b << 16, columns_b}, {0, 0, layers << 16, layers}}};
  return axes;
}

#define AXES_OF(args, zone) \
  ((args)->is_divided ? (args)->zone_axes[zone] : whole_axes((args)->columns_a, (args)->columns_b, (args)->layers))

ORR_FUNCTION uint32_t coarse_on(orr_site site, int axis) {
  return orr_coarse(axis == 0 ? site.x : axis == 1 ? site.y : site.z);
}

ORR_FUNCTION uint32_t from_origin(const grid_axes *axes, orr_site site, int axis) {
  return coarse_on(site, axis) - axes->along[axis].origin;
}

/* `ticks` are from the origin, and may pass the box's faces; then so does the cell. */
ORR_FUNCTION int cell_along(grid_axis axis, int64_t ticks) {
  const int cell = (int)(((ticks & 0xFFFFFFFF) - axis.margin) * axis.scale >> 48);
  return (int)(ticks >> 32) * axis.cells + orr_min_int(orr_max_int(cell, 0), axis.cells - 1);
}

/* By column of both zones. It also clears the counts of the last sort. */
#define LAY_FIELDS(X)                      \
  X(VALUE, int32_t, columns_a)             \
  X(VALUE, int32_t, columns_b)             \
  X(VALUE, int32_t, layers)                \
  X(VALUE, int32_t, most_own_columns)      \
  X(READS, orr_domain_frame, domain_frame) \
  X(WRITES, grid_axes, zone_axes)          \
  X(WRITES, int32_t, column_count)
ORR_ITEM_OP(lay_zones, LAY_FIELDS) {
  args->column_count[item] = 0;
  if (item > 0) return;
  grid_axes whole = whole_axes(args->columns_a, args->columns_b, args->layers), own = whole;
  const orr_domain_frame frame = *args->domain_frame;
  for (int axis = 0; axis < 3; axis++)
    own.along[axis].cells =
        orr_max_int((int)(((int64_t)frame.extent[axis] * whole.along[axis].cells + 0x80000000) >> 32), 1);
  while (own.along[0].cells * own.along[1].cells > args->most_own_columns)
    own.along[own.along[0].cells < own.along[1].cells].cells--;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t scale = ((int64_t)own.along[axis].cells << 48) / ((int64_t)frame.extent[axis] + 1);
    own.along[axis].origin = whole.along[axis].origin = orr_far_side(&frame, axis);
    own.along[axis].margin = frame.low[axis] - own.along[axis].origin;
    own.along[axis].scale = (int32_t)(scale < 0x7FFFFFFF ? scale : 0x7FFFFFFF);
  }
  args->zone_axes[OWN_ZONE] = own, args->zone_axes[HALO_ZONE] = whole;
}
