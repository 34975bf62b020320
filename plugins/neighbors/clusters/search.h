/* search.h: the rules of searching and pruning, which both devices' loops follow.
 *
 * `search` fills a cluster's wide row from the bricks near it; it may use the cluster's row of `entries` as scratch. A
 * row that does not fit is left empty, and LIST_FULL is raised with the room that it needs. `prune` copies the entries
 * still within the tight radius, in order. Both lists have the format of pair_list.h. */
#include <orrery/kernel/image_reach.h>

#define SEARCH_FIELDS(X)                                                                                \
  GRID_FIELDS(X)                                                                                        \
  RADIUS_FIELDS(X)                                                                                      \
  X(VALUE, int32_t, active_types)                                                                       \
  X(VALUE, int32_t, row_stride)                                                                         \
  X(VALUE, int32_t, cluster_exclusions) /* the most that a cluster can have, its atoms' own included */ \
  X(READS, orr_box, box)                                                                                \
  X(READS, int32_t, cell_start)                                                                         \
  X(READS, bounds, brick_bounds)                                                                        \
  X(READS, orr_site, sites)                                                                             \
  X(READS, int32_t, slot_type)                                                                          \
  X(READS, int32_t, atom_of_slot)                                                                       \
  X(READS, int32_t, slot_of_atom)                                                                       \
  X(READS, int32_t, exclusion_starts)                                                                   \
  X(READS, int32_t, exclusion_partners)                                                                 \
  X(WRITES, orr_row, wide_rows)                                                                         \
  X(WRITES, orr_entry_bits, wide_entries)                                                               \
  X(WRITES, orr_entry_bits, entries)
ORR_ARGUMENTS(search, SEARCH_FIELDS)

#define PRUNE_FIELDS(X)                  \
  RADIUS_FIELDS(X)                       \
  X(CONSTANT, int32_t, narrow_cells)     \
  X(VALUE, int32_t, atom_count)          \
  X(VALUE, int32_t, row_stride)          \
  X(VALUE, int32_t, prune_warps)         \
  X(READS, orr_box, box)                 \
  X(READS, orr_site, sites)              \
  X(READS, int32_t, slot_type)           \
  X(READS, orr_row, wide_rows)           \
  X(READS, orr_entry_bits, wide_entries) \
  X(WRITES, orr_row, rows)               \
  X(WRITES, orr_entry_bits, entries)     \
  X(WRITES, list_origin, list_origins)   \
  X(WRITES, risk_sums, risk)
ORR_ARGUMENTS(prune, PRUNE_FIELDS)

/* A chequerboard gives each pair of bricks, and each pair of clusters in one brick, to one side. */
ORR_FUNCTION bool takes_pair(int own, int other) {
  return own == other || ((own ^ other) & 1) == (own < other);
}

ORR_FUNCTION bool takes_slot(int cluster, int slot) {
  const int brick = cluster / (BRICK / ORR_CLUSTER);
  return slot / BRICK == brick ? takes_pair(cluster, slot / ORR_CLUSTER) : takes_pair(brick, slot / BRICK);
}

/* Consecutive indices that wrap around at `total`. */
typedef struct {
  int first, count, total;
} cyclic_run;

ORR_FUNCTION int run_member(cyclic_run run, int k) {
  return run.first + k < run.total ? run.first + k : run.first + k - run.total;
}

ORR_FUNCTION orr_real width_on(const orr_box *box, int axis) {
  return axis == 0 ? box->width.x : axis == 1 ? box->width.y : box->width.z;
}

/* The cells along one axis that come within `radius` of the bounds. */
ORR_FUNCTION cyclic_run cells_near(const orr_box *box, const bounds *own, int axis, orr_real radius, int cells) {
  const int64_t reach = own->half[axis] + (int64_t)(radius / width_on(box, axis) * ORR_R(4294967296.0 * 1.0001));
  const int low = (int)(((int64_t)own->centre[axis] - reach) * cells >> 32);
  const int high = (int)(((int64_t)own->centre[axis] + reach) * cells >> 32);
  const cyclic_run some = {low < 0 ? low + cells : low, high - low + 1, cells}, all = {0, cells, cells};
  return some.count < cells ? some : all;
}

/* The bricks of a column that hold any atom of the layers, counted from `*base`. */
ORR_FUNCTION cyclic_run bricks_in(const search_args *args, int column, cyclic_run layers, int *base) {
  const int32_t *start = args->cell_start + (int64_t)column * (args->layers + 1);
  const int last_layer = run_member(layers, layers.count - 1);
  *base = start[0] / BRICK;
  const int total = whole_bricks(start[args->layers]) / BRICK - *base, first = start[layers.first] / BRICK - *base;
  const int end = whole_bricks(start[last_layer + 1]) / BRICK - *base + (last_layer < layers.first ? total : 0);
  const cyclic_run run = {first, orr_min_int(end - first, total), total};
  return run;
}

/* False only if no images of points in the two bounds lie within `radius`. */
ORR_FUNCTION bool bounds_may_meet(const orr_box *box, const bounds *a, const bounds *b, orr_real radius) {
  const orr_real ticks = ORR_R(ORR_TICKS / 4294967296.0), fraction = ORR_R(1 / 4294967296.0);
  orr_real apart[3], extent[3];
  bool one_image = true;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    apart[axis] = (orr_real)(int32_t)(b->centre[axis] - a->centre[axis]);
    extent[axis] = (orr_real)a->half[axis] + (orr_real)b->half[axis];
    one_image &= (1 - (orr_abs(apart[axis]) + extent[axis]) * fraction) * width_on(box, axis) > radius;
  }
  const orr_triangle t = box->tick, spread = {t.ax, t.by, t.cz, orr_abs(t.bx), orr_abs(t.cx), orr_abs(t.cy)};
  if (ORR_TRICLINIC && !one_image && spread.bx + spread.cx + spread.cy > 0) return true;
  const orr_vec centre = orr_transform(t, orr_times(ticks, orr_vector(apart[0], apart[1], apart[2])));
  const orr_vec half = orr_transform(spread, orr_times(ticks, orr_vector(extent[0], extent[1], extent[2])));
  const orr_vec gap = orr_vector(orr_max(orr_abs(centre.x) - half.x, 0), orr_max(orr_abs(centre.y) - half.y, 0),
                                 orr_max(orr_abs(centre.z) - half.z, 0));
  return orr_dot(gap, gap) < radius * radius * ORR_R(1.0001);
}

/* The test for a cluster that fails orr_shares_images. In a skewed box less than twice the radius wide, the image that
 * subtraction picks need not be the nearest, so a pair that has another within reach is kept. */
ORR_FUNCTION bool sites_may_meet(const orr_box *box, orr_site a, orr_site b, orr_real radius) {
  const orr_vec ticks = orr_ticks_between(a, b), apart = orr_transform(box->tick, ticks);
  const orr_real fraction = ORR_R(1 / ORR_TICKS);
  const bool skewed = ORR_TRICLINIC && (box->tick.bx != 0 || box->tick.cx != 0 || box->tick.cy != 0);
  return orr_dot(apart, apart) < radius * radius ||
         (skewed && ((1 - orr_abs(ticks.x) * fraction) * box->width.x < radius ||
                     (1 - orr_abs(ticks.y) * fraction) * box->width.y < radius ||
                     (1 - orr_abs(ticks.z) * fraction) * box->width.z < radius));
}

ORR_FUNCTION bool prune_is_due(const prune_args *args) {
  return args->risk[args->launch.step & 1].of_list[TIGHT] > risk_limit(args->atom_count);
}

/* Once in each launch of `prune`, due or not. */
ORR_FUNCTION void check_lists(const prune_args *args) {
  const orr_vec width = args->box->width;
  const orr_real least = args->narrow_cells ? ORR_R(0.99999 / ORR_MAX_IMAGE_REACH) : ORR_R(1.99999);
  if (orr_min(width.x, orr_min(width.y, width.z)) < least * args->cutoff) orr_raise(args->launch, BOX_TOO_SMALL, -1, 0);
  if (args->risk[args->launch.step & 1].of_list[WIDE] > risk_limit(args->atom_count))
    orr_raise(args->launch, LIST_EXPIRED, -1, 0);
  note_origin(args->list_origins + WIDE, args->box, args->risk[args->launch.step & 1].of_list[WIDE] == JUST_MADE);
  note_origin(args->list_origins + TIGHT, args->box, prune_is_due(args));
  risk_sums *next = args->risk + ((args->launch.step + 1) & 1);
  next->of_list[WIDE] = next->of_list[TIGHT] = 0;
}
