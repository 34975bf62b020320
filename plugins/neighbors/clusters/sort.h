/* sort.h: gives atoms their slots. The box is cut into columns along c, and a column's atoms are sorted by height with
 * a counting sort. Each run of 32, a brick, is then halved along a and along b into four clusters. Every column starts
 * a new brick. The result depends only on the positions, not on the order in which threads arrive. */

#define ATOM_FIELDS(X) \
  GRID_FIELDS(X) X(READS, orr_site, position) X(READS, orr_domain_frame, domain_frame) X(VALUE, int32_t, own_room)

typedef struct {
  int column, cell;
  uint64_t key;
} sort_place;

ORR_FUNCTION sort_place place_in_grid(grid_axes axes, int first_column, int columns_b, int layers, orr_site site,
                                      int atom) {
  const uint32_t height = from_origin(&axes, site, 2);
  const int column = first_column + cell_along(axes.along[0], from_origin(&axes, site, 0)) * columns_b +
                     cell_along(axes.along[1], from_origin(&axes, site, 1));
  const sort_place place = {column, column * (layers + 1) + cell_along(axes.along[2], height),
                            (uint64_t)height << 32 | (uint32_t)atom};
  return place;
}

/* The items are the room for atoms. */
#define ZONE_OF(args, atom) ((args)->is_divided && (atom) >= (args)->own_room)
#define IS_SORTED(args, atom)                                                                                   \
  (!(args)->is_divided || (ZONE_OF(args, atom) ? (atom) - (args)->own_room < (args)->domain_frame->paired_atoms \
                                               : (atom) < (args)->domain_frame->own_atoms))
#define PLACE_OF(args, atom)                                                                                     \
  place_in_grid(AXES_OF(args, ZONE_OF(args, atom)), ZONE_OF(args, atom) * (args)->columns_a * (args)->columns_b, \
                (args)->columns_b, (args)->layers, (args)->position[atom], atom)

ORR_FUNCTION int whole_bricks(int slots) {
  return (slots + BRICK - 1) / BRICK * BRICK;
}

/* "cell_count" and "by_height" must be zeros as a sort begins. They are shared, so that the host clears them if a fault
 * elsewhere breaks it off. */
#define COUNT_FIELDS(X)          \
  ATOM_FIELDS(X)                 \
  X(SHARES, int32_t, cell_count) \
  X(ADDS, int32_t, column_count) \
  X(WRITES, int32_t, arrival)
ORR_ITEM_OP(count_atoms, COUNT_FIELDS) {
  if (!IS_SORTED(args, item)) return;
  const sort_place place = PLACE_OF(args, item);
  orr_add_32(args->column_count + place.column, 1);
  args->arrival[item] = orr_atomic_add(args->cell_count + place.cell, 1);
}

/* The units are columns; on a GPU, a warp each. */
#define START_FIELDS(X)             \
  GRID_FIELDS(X)                    \
  X(VALUE, int32_t, own_slot_count) \
  X(READS, int32_t, column_count)   \
  X(WRITES, int32_t, cell_count)    \
  X(WRITES, int32_t, cell_start)    \
  X(WRITES, int32_t, slots_used)
ORR_ARGUMENTS(find_cell_starts, START_FIELDS)

ORR_FUNCTION void note_own_slots(const find_cell_starts_args *args, int column, int end) {
  if (args->is_divided && column == args->columns_a * args->columns_b - 1)
    args->slots_used[0] = whole_bricks(end), args->slots_used[1] = whole_bricks(end) / ORR_CLUSTER;
}

ORR_KERNEL_OP_ON(find_cell_starts, find_cell_starts, START_FIELDS) {
  const int cells = args->layers + 1, own_columns = args->columns_a * args->columns_b;
#if ORR_GPU
  const int column = orr_warp(), zone = args->is_divided && column >= own_columns;
  if (column >= args->launch.count) return;
  int slot = 0;
  for (int earlier = zone * own_columns + orr_lane(); earlier < column; earlier += 32)
    slot += whole_bricks(args->column_count[earlier]);
  slot = zone * args->own_slot_count + orr_warp_sum(slot);
  for (int first = 0; first < cells; first += 32) {
    const int cell = column * cells + first + orr_lane();
    const bool exists = first + orr_lane() < cells;
    const int count = exists ? args->cell_count[cell] : 0, end = slot + orr_warp_scan(count);
    if (exists) args->cell_start[cell] = end - count, args->cell_count[cell] = 0;
    slot = __shfl_sync(ORR_ALL_LANES, end, 31);
  }
  if (orr_lane() == 0) note_own_slots(args, column, slot);
#else
  for (int column = 0, slot = 0; column < end; column++) {
    slot = column == own_columns ? args->own_slot_count : whole_bricks(slot);
    if (column < begin) {
      slot += args->column_count[column];
      continue;
    }
    for (int cell = column * cells; cell < (column + 1) * cells; cell++) {
      args->cell_start[cell] = slot;
      slot += args->cell_count[cell];
      args->cell_count[cell] = 0;
    }
    note_own_slots(args, column, slot);
  }
#endif
}

#define SCATTER_FIELDS(X)        \
  ATOM_FIELDS(X)                 \
  X(READS, int32_t, cell_start)  \
  X(READS, int32_t, arrival)     \
  X(WRITES, uint64_t, cell_keys) \
  X(WRITES, int32_t, column_count)
ORR_ITEM_OP(scatter_atoms, SCATTER_FIELDS) {
  if (!IS_SORTED(args, item)) return;
  const sort_place place = PLACE_OF(args, item);
  args->cell_keys[args->cell_start[place.cell] + args->arrival[item]] = place.key;
  if (item < args->columns_a * args->columns_b) args->column_count[item] = 0; /* there are no more columns than atoms */
}

/* `by_height` holds atom + 1, or 0 for an empty slot. */
#define RANK_FIELDS(X)          \
  ATOM_FIELDS(X)                \
  X(READS, int32_t, cell_start) \
  X(READS, uint64_t, cell_keys) \
  X(SHARES, int32_t, by_height)
ORR_ITEM_OP(rank_atoms, RANK_FIELDS) {
  if (!IS_SORTED(args, item)) return;
  const sort_place place = PLACE_OF(args, item);
  const int first = args->cell_start[place.cell], last = args->cell_start[place.cell + 1];
  int slot = first;
  for (int other = first; other < last; other++) slot += args->cell_keys[other] < place.key;
  args->by_height[slot] = item + 1;
}

/* By atom of the halo. Those that are not paired are in no list, and take the slots after the sorted ones. */
#define UNPAIRED_FIELDS(X)             \
  ATOM_FIELDS(X)                       \
  X(VALUE, int32_t, sorted_slot_count) \
  X(WRITES, int32_t, atom_of_slot)     \
  X(WRITES, int32_t, slot_of_atom)     \
  X(WRITES, orr_site, sites)
ORR_ITEM_OP(seat_unpaired, UNPAIRED_FIELDS) {
  const int atom = args->own_room + item, slot = args->sorted_slot_count + item;
  if (IS_SORTED(args, atom)) return;
  args->atom_of_slot[slot] = atom, args->slot_of_atom[atom] = slot, args->sites[slot] = args->position[atom];
}

/* A box with faces parallel to the cell's, in coarse ticks. */
typedef struct ORR_ALIGNED(16) {
  uint32_t centre[3], half[3];
  int32_t unused[2];
} bounds;

/* `low` and `high` count from the axes' origin. */
ORR_FUNCTION void set_bounds(bounds *box, const grid_axes *axes, int axis, uint32_t low, uint32_t high) {
  box->half[axis] = (high - low) / 2 + 1;
  box->centre[axis] = axes->along[axis].origin + low + (high - low) / 2;
}

/* An atom's place in its brick takes three rounds of ranking, each within the parts that the last one made. */
typedef struct {
  orr_site site;
  int atom, type, place;
} brick_member;

#define BRICK_FIELDS(X)            \
  GRID_FIELDS(X)                   \
  X(VALUE, int32_t, active_types)  \
  X(READS, orr_site, position)     \
  X(READS, int32_t, pair_type)     \
  X(WRITES, int32_t, by_height)    \
  X(WRITES, int32_t, atom_of_slot) \
  X(WRITES, int32_t, slot_of_atom) \
  X(WRITES, orr_site, sites)       \
  X(WRITES, int32_t, slot_type)    \
  X(WRITES, bounds, brick_bounds)
ORR_ARGUMENTS(shape_bricks, BRICK_FIELDS)

ORR_FUNCTION brick_member take_member(const shape_bricks_args *args, int slot) {
  brick_member member = {{0, 0, 0, 0}, args->by_height[slot] - 1, -1, 0};
  args->by_height[slot] = 0;
  if (member.atom >= 0) member.site = args->position[member.atom], member.type = args->pair_type[member.atom];
  return member;
}

ORR_FUNCTION uint32_t brick_key(const shape_bricks_args *args, const grid_axes *axes, const brick_member *member,
                                int round, int arrival) {
  const uint32_t part = (uint32_t)member->place >> (5 - round), empty = member->atom < 0;
  const uint32_t value = round < 2 ? from_origin(axes, member->site, round) >> 8 : member->type >= args->active_types;
  return part << 30 | empty << 29 | value << 5 | (uint32_t)arrival;
}

ORR_FUNCTION int rank_in_brick(const uint32_t *keys, uint32_t key) {
  int rank = 0;
  for (int other = 0; other < BRICK; other++) rank += keys[other] < key;
  return rank;
}

ORR_FUNCTION void seat_member(const shape_bricks_args *args, int brick, const brick_member *member) {
  const int slot = brick * BRICK + member->place;
  args->atom_of_slot[slot] = member->atom;
  args->slot_type[slot] = member->type;
  args->sites[slot] = member->site;
  if (member->atom >= 0) args->slot_of_atom[member->atom] = slot;
}

#if ORR_GPU
/* The bounds of the lanes' sites that are `present`. They must not straddle the axes' origin. */
ORR_FUNCTION bounds warp_bounds(const grid_axes *axes, orr_site site, bool present) {
  bounds box = {};
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    const int halved = (int)(from_origin(axes, site, axis) >> 1);
    set_bounds(&box, axes, axis, (uint32_t)orr_warp_min(present ? halved : 0x7FFFFFFF) << 1,
               (uint32_t)orr_warp_max(present ? halved : 0) << 1 | 1);
  }
  return box;
}

/* A block is one warp, for one brick. */
ORR_KERNEL_OP_ON(shape_bricks, shape_bricks, BRICK_FIELDS) {
  __shared__ ORR_ALIGNED(16) uint32_t keys[3][BRICK];
  const int brick = (int)blockIdx.x, lane = orr_lane();
  const grid_axes axes = AXES_OF(args, OWN_ZONE);
  brick_member member = take_member(args, brick * BRICK + lane);
  ORR_UNROLLED (int round = 0; round < 3; round++) {
    const uint32_t key = keys[round][lane] = brick_key(args, &axes, &member, round, lane);
    __syncwarp();
    member.place = rank_in_brick(keys[round], key);
  }
  seat_member(args, brick, &member);
  const bounds box = warp_bounds(&axes, member.site, member.atom >= 0);
  if (lane == 0) args->brick_bounds[brick] = box;
}
#else
/* The bounds of the sites in `count` slots. They must not straddle the axes' origin. */
ORR_FUNCTION bounds bounds_of_slots(const grid_axes *axes, const orr_site *sites, const int32_t *slot_type, int count) {
  bounds box = {{0}, {0}, {0}};
  for (int axis = 0; axis < 3; axis++) {
    uint32_t low = UINT32_MAX, high = 0;
    for (int k = 0; k < count && slot_type[k] >= 0; k++) {
      const uint32_t coarse = from_origin(axes, sites[k], axis);
      low = coarse < low ? coarse : low, high = coarse > high ? coarse : high;
    }
    set_bounds(&box, axes, axis, low, high);
  }
  return box;
}

ORR_KERNEL_OP_ON(shape_bricks, shape_bricks, BRICK_FIELDS) {
  const grid_axes axes = AXES_OF(args, OWN_ZONE);
  for (int brick = begin; brick < end; brick++) {
    const int first = brick * BRICK;
    if (!args->by_height[first] && args->slot_type[first] < 0) continue; /* it stays empty */
    brick_member members[BRICK];
    uint32_t keys[BRICK];
    for (int k = 0; k < BRICK; k++) members[k] = take_member(args, first + k);
    for (int round = 0; round < 3; round++) {
      for (int k = 0; k < BRICK; k++) keys[k] = brick_key(args, &axes, &members[k], round, k);
      for (int k = 0; k < BRICK; k++) members[k].place = rank_in_brick(keys, keys[k]);
    }
    for (int k = 0; k < BRICK; k++) seat_member(args, brick, &members[k]);
    args->brick_bounds[brick] = bounds_of_slots(&axes, args->sites + first, args->slot_type + first, BRICK);
  }
}
#endif
