/* sort.h: gives atoms their slots. The box is cut into columns along c, and a column's atoms are sorted by height with
 * a counting sort. Each run of 32, a brick, is then halved along a and along b into four clusters. Every column starts
 * a new brick. The result depends only on the positions, not on the order in which threads arrive. */

#define GRID_FIELDS(X) X(VALUE, int32_t, columns_a) X(VALUE, int32_t, columns_b) X(VALUE, int32_t, layers)

/* Cells are numbered column by column, with one spare after each column's layers to hold its end. */
#define COLUMN_OF(args, site)                                                 \
  (orr_cell_of(orr_coarse((site).x), (args)->columns_a) * (args)->columns_b + \
   orr_cell_of(orr_coarse((site).y), (args)->columns_b))
#define CELL_OF(args, site) \
  (COLUMN_OF(args, site) * ((args)->layers + 1) + orr_cell_of(orr_coarse((site).z), (args)->layers))

ORR_FUNCTION int whole_bricks(int slots) {
  return (slots + BRICK - 1) / BRICK * BRICK;
}

#define COUNT_FIELDS(X)          \
  GRID_FIELDS(X)                 \
  X(READS, orr_site, position)   \
  X(WRITES, int32_t, cell_count) \
  X(ADDS, int32_t, column_count) \
  X(WRITES, int32_t, arrival)
ORR_ITEM_OP(count_atoms, COUNT_FIELDS) {
  const orr_site site = args->position[item];
  orr_add_32(args->column_count + COLUMN_OF(args, site), 1);
  args->arrival[item] = orr_atomic_add(args->cell_count + CELL_OF(args, site), 1);
}

/* The units are columns; on a GPU, a warp each. */
#define START_FIELDS(X)           \
  X(VALUE, int32_t, layers)       \
  X(READS, int32_t, column_count) \
  X(WRITES, int32_t, cell_count)  \
  X(WRITES, int32_t, cell_start)
ORR_KERNEL_OP(find_cell_starts, START_FIELDS) {
  const int cells = args->layers + 1;
#if ORR_GPU
  const int column = orr_warp();
  if (column >= args->launch.count) return;
  int slot = 0;
  for (int earlier = orr_lane(); earlier < column; earlier += 32) slot += whole_bricks(args->column_count[earlier]);
  slot = orr_warp_sum(slot);
  for (int first = 0; first < cells; first += 32) {
    const int cell = column * cells + first + orr_lane();
    const bool exists = first + orr_lane() < cells;
    const int count = exists ? args->cell_count[cell] : 0, end = slot + orr_warp_scan(count);
    if (exists) args->cell_start[cell] = end - count, args->cell_count[cell] = 0;
    slot = __shfl_sync(ORR_ALL_LANES, end, 31);
  }
#else
  int slot = 0;
  for (int earlier = 0; earlier < begin; earlier++) slot += whole_bricks(args->column_count[earlier]);
  for (int column = begin; column < end; column++, slot = whole_bricks(slot))
    for (int cell = column * cells; cell < (column + 1) * cells; cell++) {
      args->cell_start[cell] = slot;
      slot += args->cell_count[cell];
      args->cell_count[cell] = 0;
    }
#endif
}

ORR_FUNCTION uint64_t height_key(orr_site site, int atom) {
  return (uint64_t)orr_coarse(site.z) << 32 | (uint32_t)atom;
}

#define SCATTER_FIELDS(X)        \
  GRID_FIELDS(X)                 \
  X(READS, orr_site, position)   \
  X(READS, int32_t, cell_start)  \
  X(READS, int32_t, arrival)     \
  X(WRITES, uint64_t, cell_keys) \
  X(WRITES, int32_t, column_count)
ORR_ITEM_OP(scatter_atoms, SCATTER_FIELDS) {
  const orr_site site = args->position[item];
  args->cell_keys[args->cell_start[CELL_OF(args, site)] + args->arrival[item]] = height_key(site, item);
  if (item < args->columns_a * args->columns_b) args->column_count[item] = 0; /* there are no more columns than atoms */
}

/* `by_height` holds atom + 1, or 0 for an empty slot. */
#define RANK_FIELDS(X)          \
  GRID_FIELDS(X)                \
  X(READS, orr_site, position)  \
  X(READS, int32_t, cell_start) \
  X(READS, uint64_t, cell_keys) \
  X(WRITES, int32_t, by_height)
ORR_ITEM_OP(rank_atoms, RANK_FIELDS) {
  const orr_site site = args->position[item];
  const int cell = CELL_OF(args, site), first = args->cell_start[cell], last = args->cell_start[cell + 1];
  int slot = first;
  for (int other = first; other < last; other++) slot += args->cell_keys[other] < height_key(site, item);
  args->by_height[slot] = item + 1;
}

/* A box with faces parallel to the cell's, in coarse ticks. */
typedef struct ORR_ALIGNED(16) {
  uint32_t centre[3], half[3];
  int32_t unused[2];
} bounds;

ORR_FUNCTION void set_bounds(bounds *box, int axis, uint32_t low, uint32_t high) {
  box->half[axis] = (high - low) / 2 + 1;
  box->centre[axis] = low + (high - low) / 2;
}

ORR_FUNCTION uint32_t coarse_on(orr_site site, int axis) {
  return orr_coarse(axis == 0 ? site.x : axis == 1 ? site.y : site.z);
}

/* An atom's place in its brick takes three rounds of ranking, each within the parts that the last one made. */
typedef struct {
  orr_site site;
  int atom, type, place;
} brick_member;

#define BRICK_FIELDS(X)            \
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

ORR_FUNCTION uint32_t brick_key(const shape_bricks_args *args, const brick_member *member, int round, int arrival) {
  const uint32_t part = (uint32_t)member->place >> (5 - round), empty = member->atom < 0;
  const uint32_t value = round < 2 ? coarse_on(member->site, round) >> 8 : member->type >= args->active_types;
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
/* The bounds of the lanes' sites that are `present`. They must not straddle a face of the box. */
ORR_FUNCTION bounds warp_bounds(orr_site site, bool present) {
  bounds box = {};
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    const int halved = (int)(coarse_on(site, axis) >> 1);
    set_bounds(&box, axis, (uint32_t)orr_warp_min(present ? halved : 0x7FFFFFFF) << 1,
               (uint32_t)orr_warp_max(present ? halved : 0) << 1 | 1);
  }
  return box;
}

/* A block is one warp, for one brick. */
ORR_KERNEL_OP_ON(shape_bricks, shape_bricks, BRICK_FIELDS) {
  __shared__ ORR_ALIGNED(16) uint32_t keys[3][BRICK];
  const int brick = (int)blockIdx.x, lane = orr_lane();
  brick_member member = take_member(args, brick * BRICK + lane);
  ORR_UNROLLED (int round = 0; round < 3; round++) {
    const uint32_t key = keys[round][lane] = brick_key(args, &member, round, lane);
    __syncwarp();
    member.place = rank_in_brick(keys[round], key);
  }
  seat_member(args, brick, &member);
  const bounds box = warp_bounds(member.site, member.atom >= 0);
  if (lane == 0) args->brick_bounds[brick] = box;
}
#else
/* The bounds of the sites in `count` slots. They must not straddle a face of the box. */
ORR_FUNCTION bounds bounds_of_slots(const orr_site *sites, const int32_t *slot_type, int count) {
  bounds box = {{0}, {0}, {0}};
  for (int axis = 0; axis < 3; axis++) {
    uint32_t low = UINT32_MAX, high = 0;
    for (int k = 0; k < count && slot_type[k] >= 0; k++) {
      const uint32_t coarse = coarse_on(sites[k], axis);
      low = coarse < low ? coarse : low, high = coarse > high ? coarse : high;
    }
    set_bounds(&box, axis, low, high);
  }
  return box;
}

ORR_KERNEL_OP_ON(shape_bricks, shape_bricks, BRICK_FIELDS) {
  for (int brick = begin; brick < end; brick++) {
    const int first = brick * BRICK;
    brick_member members[BRICK];
    uint32_t keys[BRICK];
    for (int k = 0; k < BRICK; k++) members[k] = take_member(args, first + k);
    for (int round = 0; round < 3; round++) {
      for (int k = 0; k < BRICK; k++) keys[k] = brick_key(args, &members[k], round, k);
      for (int k = 0; k < BRICK; k++) members[k].place = rank_in_brick(keys, keys[k]);
    }
    for (int k = 0; k < BRICK; k++) seat_member(args, brick, &members[k]);
    args->brick_bounds[brick] = bounds_of_slots(args->sites + first, args->slot_type + first, BRICK);
  }
}
#endif
