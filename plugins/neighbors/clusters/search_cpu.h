/* search_cpu.h: searching and pruning on a CPU. A cluster is tested against a vector of candidates at a time. */
#include <orrery/kernel/simd.h>
#include <string.h>

enum { PRUNE_BATCH = 1024, CACHE_LINE_ENTRIES = 16, HINTS = 128, ROWS_AHEAD = 3, BRICK_CLUSTERS = BRICK / ORR_CLUSTER };

/* A cluster's atoms, ready for testing. |x - y|^2 = (|x|^2 - 2 x.y) + |y|^2 costs three FMAs an atom. */
typedef struct {
  orr_vec doubled_back[ORR_CLUSTER]; /* -2 x, from the first atom, which also stands in for empty slots */
  orr_real squared[ORR_CLUSTER];
  orr_site origin;
  orr_triangle tick;
  orr_real radius;
  const orr_box *box;
  const orr_site *sites;
  int atoms;
  bool shares_images;
} probe;

ORR_FUNCTION probe make_probe(const orr_box *box, const orr_site *sites, const int32_t *types, orr_real radius) {
  probe own = {
      .origin = *sites, .tick = box->tick, .radius = radius, .box = box, .sites = sites, .shares_images = true};
  for (; own.atoms < ORR_CLUSTER && types[own.atoms] >= 0; own.atoms++) {
    const orr_vec x = orr_separation(own.tick, sites[own.atoms], own.origin);
    own.doubled_back[own.atoms] = orr_times(-2, x);
    own.squared[own.atoms] = orr_dot(x, x);
    own.shares_images &= orr_shares_images(box, sites[own.atoms], own.origin, radius);
  }
  return own;
}

typedef struct {
  orr_int_lanes x, y, z, near;
} candidates;

ORR_FUNCTION void test_candidate(const orr_box *box, orr_site own, orr_real radius, candidates *others, int k) {
  const orr_site site = {(orr_unsigned)others->x.lane[k], (orr_unsigned)others->y.lane[k],
                         (orr_unsigned)others->z.lane[k], 0};
  others->near.lane[k] = sites_may_meet(box, own, site, radius) ? -1 : others->near.lane[k];
}

static __attribute__((noinline)) unsigned reached_pair_by_pair(const orr_box *given_box, const orr_site *sites,
                                                               int atoms, orr_real radius, orr_ints x, orr_ints y,
                                                               orr_ints z) {
  const orr_box box = *given_box;
  candidates others = {{x}, {y}, {z}, {{0}}};
  for (int atom = 0; atom < atoms; atom++) {
    const orr_site own = sites[atom];
    ORR_EACH_LANE(k) test_candidate(&box, own, radius, &others, k);
  }
  return orr_bits_of(others.near.all);
}

/* A bit for each site that may lie within the radius of one of the cluster's atoms. `shares_images` is the
 * probe's, as a constant: a call within a loop would keep the probe out of registers. */
ORR_FUNCTION unsigned reached(const probe *own, bool shares_images, orr_sites others) {
  if (!shares_images)
    return reached_pair_by_pair(own->box, own->sites, own->atoms, own->radius, (orr_ints)others.x, (orr_ints)others.y,
                                (orr_ints)others.z);
  const orr_vecs y = orr_separations(own->tick, others, own->origin);
  orr_reals nearest = {0};
  ORR_UNROLLED (int atom = 1; atom < ORR_CLUSTER; atom++) {
    const orr_vec back = own->doubled_back[atom];
    nearest = orr_min_lanes(nearest, own->squared[atom] + back.x * y.x + back.y * y.y + back.z * y.z);
  }
  return orr_bits_of(nearest + y.x * y.x + y.y * y.y + y.z * y.z < own->radius * own->radius);
}

/* Masked and active entries go straight to the wide row, and the rest wait in `plain`. The counts go on when the room
 * has run out. */
typedef struct {
  orr_entry_bits *entries, *plain;
  int room; /* the last index at which a whole vector fits */
  int masked_end, active_end, plain_count;
  uint64_t masked_bricks; /* a bit for each brick with a masked entry, modulo 64 */
} growing_row;

/* `hints` holds, by slot modulo HINTS, 1 more than the index of the last such entry, or 0. */
ORR_FUNCTION void add_exclusion(growing_row *row, int *hints, int slot, int atom) {
  const int stored = orr_min_int(row->masked_end, row->room);
  int k = orr_min_int(hints[slot % HINTS], stored) - 1;
  while (k >= 0 && (int)(row->entries[k] & ORR_SLOT_MASK) != slot) k--;
  if (k < 0) k = stored, row->entries[k] = (uint32_t)slot, hints[slot % HINTS] = ++row->masked_end;
  row->entries[k] |= 1U << (ORR_SLOT_BITS + atom);
  row->masked_bricks |= (uint64_t)1 << slot / BRICK % 64;
}

/* Excluded partners are listed at any distance; pruning drops the far ones. */
ORR_FUNCTION void add_masked_entries(const search_args *args, int cluster, int atoms, growing_row *row) {
  int hints[HINTS] = {0};
  for (int k = 0; k < atoms && args->zone == OWN_ZONE; k++) add_exclusion(row, hints, cluster * ORR_CLUSTER + k, k);
  for (int k = 0; k < atoms; k++) {
    const int id = ORR_ID_OF(args, args->atom_of_slot[cluster * ORR_CLUSTER + k]);
    for (int next = args->exclusion_starts[id]; next < args->exclusion_starts[id + 1]; next++) {
      const int slot = slot_of_id(args, args->exclusion_partners[next]);
      if (takes_slot(args, cluster, slot)) add_exclusion(row, hints, slot, k);
    }
  }
  row->active_end = row->masked_end;
}

/* A bit for each slot of the brick that the cluster takes and has not listed yet. */
ORR_FUNCTION uint32_t open_slots(const search_args *args, const growing_row *row, int cluster, int brick) {
  uint32_t open = UINT32_MAX;
  if (!(row->masked_bricks >> brick % 64 & 1)) return open; /* the cluster's own brick is never one of these */
  for (int first = 0; first < BRICK; first += ORR_CLUSTER)
    if (!takes_slot(args, cluster, brick * BRICK + first)) open &= ~(((1U << ORR_CLUSTER) - 1) << first);
  for (int k = 0; k < orr_min_int(row->masked_end, row->room); k++)
    open &= ~((uint32_t)((int)(row->entries[k] & ORR_SLOT_MASK) / BRICK == brick) << row->entries[k] % BRICK);
  return open;
}

/* Sets a bit for each slot of each brick that is within reach. */
ORR_FUNCTION void test_bricks(const search_args *args, const probe *own, bool shares_images, const int *bricks,
                              int count, uint32_t *near) {
  for (int k = 0; k < count; k++) {
    uint32_t bits = 0;
    for (int first = 0; first < BRICK; first += ORR_LANES)
      bits |= reached(own, shares_images, orr_load_sites(args->sites + (bricks[k] * BRICK + first))) << first;
    near[k] = bits;
  }
}

/* Bricks that may be near one brick, and so are offered to each of its clusters. */
typedef struct ORR_ALIGNED(64) {
  uint32_t centre[3][SEARCH_QUEUE], half[3][SEARCH_QUEUE];
  uint32_t filled[SEARCH_QUEUE], active[SEARCH_QUEUE]; /* a bit for each slot */
  int brick[SEARCH_QUEUE], count;
} brick_queue;

ORR_FUNCTION void describe_bricks(const search_args *args, brick_queue *queue) {
  for (int k = 0; k < queue->count; k++) {
    const bounds *given = args->brick_bounds + queue->brick[k];
    ORR_UNROLLED (int axis = 0; axis < 3; axis++)
      queue->centre[axis][k] = given->centre[axis], queue->half[axis][k] = given->half[axis];
    uint32_t filled = 0, active = 0;
    for (int first = 0; first < BRICK; first += ORR_LANES) {
      const orr_ints types = orr_load_words(args->slot_type + (queue->brick[k] * BRICK + first));
      filled |= orr_bits_of(types >= 0) << first, active |= orr_bits_of(types < args->active_types) << first;
    }
    queue->filled[k] = filled, queue->active[k] = active;
  }
}

ORR_FUNCTION bool is_near(const orr_box *box, const bounds *own, const brick_queue *queue, int k, orr_real radius) {
  bounds other;
  ORR_UNROLLED (int axis = 0; axis < 3; axis++)
    other.centre[axis] = queue->centre[axis][k], other.half[axis] = queue->half[axis][k];
  return bounds_may_meet(box, own, &other, radius);
}

/* Returns the number of places in the queue whose bounds come near the cluster's. */
ORR_FUNCTION int choose_bricks(const probe *own, bounds own_bounds, const brick_queue *queue, uint32_t *places) {
  const orr_box box = *own->box;
  const orr_real radius = own->radius;
  int chosen = 0;
  for (int first = 0; first < queue->count; first += ORR_LANES) {
    orr_int_lanes near;
    ORR_EACH_LANE(k) near.lane[k] = is_near(&box, &own_bounds, queue, first + k, radius) ? -1 : 0;
    const orr_ints place = orr_lane_numbers() + first;
    chosen += orr_store_chosen(places + chosen, __builtin_convertvector(place, orr_words),
                               orr_bits_of(near.all & (place < queue->count)));
  }
  return chosen;
}

typedef struct {
  probe own;
  bounds own_bounds;
  growing_row row;
} seeker;

/* Testing and listing are separate loops, here and in pruning: loads may have to wait for the addresses of earlier
 * stores, and those depend on the tests. */
ORR_FUNCTION void scan_bricks(const search_args *args, int cluster, seeker *state, const brick_queue *queue) {
  const probe own = state->own;
  growing_row row = state->row;
  uint32_t places[SEARCH_QUEUE], near[SEARCH_QUEUE];
  int bricks[SEARCH_QUEUE];
  const int count = choose_bricks(&own, state->own_bounds, queue, places);
  for (int k = 0; k < count; k++) {
    bricks[k] = queue->brick[places[k]];
    __builtin_prefetch(row.entries + orr_min_int(row.active_end + k * CACHE_LINE_ENTRIES, row.room), 1);
  }
  if (own.shares_images)
    test_bricks(args, &own, true, bricks, count, near);
  else
    test_bricks(args, &own, false, bricks, count, near);
  for (int k = 0; k < count; k++) near[k] &= queue->filled[places[k]] & open_slots(args, &row, cluster, bricks[k]);
  for (int k = 0; k < count; k++) {
    const uint32_t active = near[k] & queue->active[places[k]], plain = near[k] & ~active;
    for (int first = 0; first < BRICK; first += ORR_LANES) {
      const orr_words slots = __builtin_convertvector(orr_lane_numbers(), orr_words) + (bricks[k] * BRICK + first);
      row.active_end += orr_store_chosen(row.entries + orr_min_int(row.active_end, row.room), slots,
                                         active >> first & ORR_EVERY_LANE);
      row.plain_count +=
          orr_store_chosen(row.plain + orr_min_int(row.plain_count, row.room), slots, plain >> first & ORR_EVERY_LANE);
    }
  }
  state->row = row;
}

static __attribute__((noinline)) void empty_queue(const search_args *args, int brick, seeker *seekers,
                                                  brick_queue *queue) {
  describe_bricks(args, queue);
  for (int k = 0; k < BRICK_CLUSTERS; k++)
    if (seekers[k].own.atoms) scan_bricks(args, brick * BRICK_CLUSTERS + k, seekers + k, queue);
  queue->count = 0;
}

ORR_FUNCTION void scan_columns(const search_args *args, int brick, seeker *seekers, brick_queue *queue) {
  const bounds *own_bounds = args->brick_bounds + brick;
  const cyclic_run along_a = cells_near(args, own_bounds, 0);
  const cyclic_run along_b = cells_near(args, own_bounds, 1);
  const cyclic_run layers = cells_near(args, own_bounds, 2);
  for (int a = 0; a < along_a.count; a++)
    for (int b = 0; b < along_b.count; b++) {
      const int column = column_at(args, run_member(along_a, a), run_member(along_b, b));
      int base;
      const cyclic_run bricks = bricks_in(args, column, layers, &base);
      for (int k = 0; k < bricks.count; k++) {
        queue->brick[queue->count] = base + run_member(bricks, k);
        queue->count += takes_brick(args, brick, base + run_member(bricks, k));
        if (queue->count == SEARCH_QUEUE) empty_queue(args, brick, seekers, queue);
      }
    }
  empty_queue(args, brick, seekers, queue);
}

ORR_FUNCTION void begin_row(const search_args *args, int cluster, orr_entry_bits *scratch, seeker *state) {
  const orr_site *sites = args->sites + (ptrdiff_t)cluster * ORR_CLUSTER;
  const int32_t *types = args->slot_type + (ptrdiff_t)cluster * ORR_CLUSTER;
  state->own = make_probe(args->box, sites, types, args->wide_radius);
  const grid_axes axes = AXES_OF(args, OWN_ZONE);
  state->own_bounds = bounds_of_slots(&axes, sites, types, ORR_CLUSTER);
  state->row = (growing_row){.entries = args->wide_entries + (ptrdiff_t)cluster * args->row_stride,
                             .plain = scratch,
                             .room = args->row_stride - ORR_LANES};
  add_masked_entries(args, cluster, state->own.atoms, &state->row);
}

ORR_FUNCTION orr_row finish_row(const search_args *args, int cluster, const seeker *state) {
  const growing_row *row = &state->row;
  orr_row done = {row->masked_end, row->active_end, row->active_end + row->plain_count, 0};
  if (done.end > row->room) {
    orr_raise(args->launch, LIST_FULL, -1, done.end + ORR_LANES);
    return (orr_row){0};
  }
  memcpy(row->entries + row->active_end, row->plain, sizeof *row->plain * (size_t)row->plain_count);
  for (int k = 0; k < state->own.atoms; k++)
    done.active_atoms += args->slot_type[cluster * ORR_CLUSTER + k] < args->active_types;
  count_load(args, done.end, state->own.atoms);
  return done;
}

/* Exclusions are kept in input order, so those of a brick are scattered. */
ORR_FUNCTION void request_exclusions(const search_args *args, int brick) {
  for (int slot = brick * BRICK; slot < (brick + 1) * BRICK; slot++)
    __builtin_prefetch(args->exclusion_partners +
                       args->exclusion_starts[ORR_ID_OF(args, orr_max_int(args->atom_of_slot[slot], 0))]);
}

/* Tasks begin and end at whole bricks. */
ORR_KERNEL_OP_ON(search, search, SEARCH_FIELDS) {
  brick_queue queue = {.count = 0};
  for (int first = begin; first < end; first += BRICK_CLUSTERS) {
    seeker seekers[BRICK_CLUSTERS];
    int atoms = 0;
    request_exclusions(args, first / BRICK_CLUSTERS);
    for (int k = 0; k < BRICK_CLUSTERS; k++) {
      begin_row(args, first + k, args->entries + (ptrdiff_t)(begin + k) * args->row_stride, seekers + k);
      atoms += seekers[k].own.atoms;
    }
    if (atoms) scan_columns(args, first / BRICK_CLUSTERS, seekers, &queue);
    for (int k = 0; k < BRICK_CLUSTERS; k++) args->wide_rows[first + k] = finish_row(args, first + k, seekers + k);
  }
}

/* Sets a bit for each entry that is within reach, a word for each vector. */
ORR_FUNCTION void test_entries(const prune_args *args, const probe *own, bool shares_images,
                               const orr_entry_bits *entries, int count, unsigned *near) {
  uint32_t offsets[PRUNE_BATCH];
  orr_find_offsets(entries, ORR_SLOT_MASK, offsets, count);
  for (int first = 0; first < count; first += ORR_LANES) {
    __builtin_prefetch(entries + (ptrdiff_t)ROWS_AHEAD * args->row_stride + first);
    __builtin_prefetch(args->entries + (entries - args->wide_entries) + args->row_stride + first, 1);
    const unsigned in_row = (1U << orr_min_int(count - first, ORR_LANES)) - 1;
    *near++ = reached(own, shares_images, orr_gather_sites(args->sites, offsets + first)) & in_row;
  }
}

/* How many of a batch's `count` entries are near and come before `end`, which may lie outside the batch. */
ORR_FUNCTION int near_before(const unsigned *near, int count, int end) {
  end = orr_min_int(end, count);
  int sum = 0;
  for (; end >= ORR_LANES; end -= ORR_LANES) sum += __builtin_popcount(*near++);
  return end > 0 ? sum + __builtin_popcount(*near & ((1U << end) - 1)) : sum;
}

ORR_FUNCTION orr_row prune_row(const prune_args *args, int cluster) {
  const ptrdiff_t first_slot = (ptrdiff_t)cluster * ORR_CLUSTER, start = (ptrdiff_t)cluster * args->row_stride;
  const orr_row wide = args->wide_rows[cluster];
  if (!wide.end) return wide;
  const probe own = make_probe(args->box, args->sites + first_slot, args->slot_type + first_slot, args->tight_radius);
  const orr_entry_bits *from = args->wide_entries + start;
  orr_row tight = {0, 0, 0, wide.active_atoms};
  for (int batch = 0; batch < wide.end; batch += PRUNE_BATCH) {
    const int count = orr_min_int(wide.end - batch, PRUNE_BATCH);
    unsigned near[PRUNE_BATCH / ORR_LANES];
    if (own.shares_images)
      test_entries(args, &own, true, from + batch, count, near);
    else
      test_entries(args, &own, false, from + batch, count, near);
    for (int k = 0, first = batch; first < batch + count; k++, first += ORR_LANES)
      tight.end += orr_store_chosen(args->entries + start + tight.end, *(const orr_words *)(from + first), near[k]);
    tight.masked_end += near_before(near, count, wide.masked_end - batch);
    tight.active_end += near_before(near, count, wide.active_end - batch);
  }
  return tight;
}

ORR_KERNEL_OP_ON(prune, prune, PRUNE_FIELDS) {
  if (begin == 0) check_lists(args);
  if (!prune_is_due(args)) return;
  for (int cluster = begin; cluster < end; cluster++) args->rows[cluster] = prune_row(args, cluster);
}
