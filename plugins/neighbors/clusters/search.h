/* search.h: the rules of searching and pruning, which both devices' loops follow.
 *
 * `search` fills a cluster's wide row from the bricks near it; it may use the cluster's row of `entries` as scratch. A
 * row that does not fit is left empty, and LIST_FULL is raised with the room that it needs. `prune` copies the entries
 * still within the tight radius, in order. Both lists have the format of pair_list.h. Each runs once for each `zone`.
 */
#include <orrery/kernel/image_reach.h>

#define SEARCH_FIELDS(X)                                                                                \
  GRID_FIELDS(X)                                                                                        \
  RADIUS_FIELDS(X)                                                                                      \
  X(CONSTANT, int32_t, zone)                                                                            \
  X(VALUE, int32_t, own_slot_count)                                                                     \
  X(VALUE, int32_t, sorted_slot_count)                                                                  \
  X(READS, int32_t, id_of_atom)                                                                         \
  X(READS, int32_t, atom_of_id)                                                                         \
  X(ADDS, int64_t, domain_load)                                                                         \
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
  X(CONSTANT, int32_t, zone)             \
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
  X(READS, risk_sums, present_risk)      \
  X(WRITES, list_origin, list_origins)   \
  X(WRITES, risk_sums, risk)
ORR_ARGUMENTS(prune, PRUNE_FIELDS)

/* A chequerboard gives each pair of bricks, and each pair of clusters in one brick, to one side. */
ORR_FUNCTION bool takes_pair(int own, int other) {
  return own == other || ((own ^ other) & 1) == (own < other);
}

/* `other` is one of the zone's. */
ORR_FUNCTION bool takes_brick(const search_args *args, int own, int other) {
  return args->zone == HALO_ZONE || takes_pair(own, other);
}

/* `slot` is any, or -1. */
ORR_FUNCTION bool takes_slot(const search_args *args, int cluster, int slot) {
  const int brick = cluster / (BRICK / ORR_CLUSTER);
  if (args->zone == HALO_ZONE) return slot >= args->own_slot_count && slot < args->sorted_slot_count;
  if (args->is_divided && (slot < 0 || slot >= args->own_slot_count)) return false;
  return slot / BRICK == brick ? takes_pair(cluster, slot / ORR_CLUSTER) : takes_pair(brick, slot / BRICK);
}

/* Exclusions go by ids. -1 if this rank does not have the atom. */
ORR_FUNCTION int slot_of_id(const search_args *args, int id) {
  const int atom = ORR_ATOM_OF(args, id);
  return args->is_divided && atom < 0 ? -1 : args->slot_of_atom[atom];
}

/* The other work on an atom takes about as long as this many wide entries. */
enum { LOAD_OF_ATOM = 30 };

ORR_FUNCTION void count_load(const search_args *args, int entries, int atoms) {
  if (args->is_divided && entries)
    orr_add_64(args->domain_load, entries + (args->zone == OWN_ZONE ? LOAD_OF_ATOM * atoms : 0));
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

/* The cells along one axis that come within the wide radius of the bounds. */
ORR_FUNCTION cyclic_run cells_near(const search_args *args, const bounds *own, int axis) {
  const grid_axis grid = AXES_OF(args, args->zone).along[axis];
  const int64_t centre = own->centre[axis] - grid.origin;
  const int64_t reach =
      own->half[axis] + (int64_t)(args->wide_radius / width_on(args->box, axis) * ORR_R(4294967296.0 * 1.0001));
  const int low = cell_along(grid, centre - reach), high = cell_along(grid, centre + reach), cells = grid.cells;
  const cyclic_run some = {low < 0 ? low + cells : low, high - low + 1, cells}, all = {0, cells, cells};
  return some.count < cells ? some : all;
}

ORR_FUNCTION int column_at(const search_args *args, int a, int b) {
  return (args->zone * args->columns_a + a) * args->columns_b + b;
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
  return args->present_risk[args->launch.step & 1].of_list[TIGHT] > risk_limit(args->atom_count);
}

/* Once in each launch of `prune`, due or not. */
ORR_FUNCTION void check_lists(const prune_args *args) {
  if (args->zone != OWN_ZONE) return;
  const orr_vec width = args->box->width;
  const orr_real least = args->narrow_cells ? ORR_R(0.99999 / ORR_MAX_IMAGE_REACH) : ORR_R(1.99999);
  if (orr_min(width.x, orr_min(width.y, width.z)) < least * args->cutoff) orr_raise(args->launch, BOX_TOO_SMALL, -1, 0);
  if (args->present_risk[args->launch.step & 1].of_list[WIDE] > risk_limit(args->atom_count))
    orr_raise(args->launch, LIST_EXPIRED, -1, 0);
  note_origin(args->list_origins + WIDE, args->box,
              args->present_risk[args->launch.step & 1].of_list[WIDE] <= JUST_MADE);
  note_origin(args->list_origins + TIGHT, args->box, prune_is_due(args));
  risk_sums *next = args->risk + ((args->launch.step + 1) & 1);
  next->of_list[WIDE] = next->of_list[TIGHT] = 0;
}
