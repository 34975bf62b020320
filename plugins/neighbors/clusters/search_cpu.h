/* search_cpu.h: searching and pruning on a CPU. A cluster is tested against a vector of candidates at a time. */
#include <orrery/kernel/simd.h>
#include <string.h>

enum { PRUNE_BATCH = 1024, CACHE_LINE_ENTRIES = 16 };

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

/* A bit for each site that may lie within the radius of one of the cluster's atoms. */
ORR_FUNCTION unsigned reached(const probe *own, orr_sites others) {
  if (__builtin_expect(!own->shares_images, 0))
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

ORR_FUNCTION void add_exclusion(growing_row *row, int slot, int atom) {
  const int stored = orr_min_int(row->masked_end, row->room);
  int k = 0;
  while (k < stored && (int)(row->entries[k] & ORR_SLOT_MASK) != slot) k++;
  if (k == stored) row->entries[k] = (uint32_t)slot, row->masked_end++;
  row->entries[k] |= 1U << (ORR_SLOT_BITS + atom);
  row->masked_bricks |= (uint64_t)1 << slot / BRICK % 64;
}

/* Excluded partners are listed at any distance; pruning drops the far ones. */
ORR_FUNCTION void add_masked_entries(const search_args *args, int cluster, int atoms, growing_row *row) {
  for (int k = 0; k < atoms; k++) add_exclusion(row, cluster * ORR_CLUSTER + k, k);
  for (int k = 0; k < atoms; k++) {
    const int atom = args->atom_of_slot[cluster * ORR_CLUSTER + k];
    for (int next = args->exclusion_starts[atom]; next < args->exclusion_starts[atom + 1]; next++) {
      const int slot = args->slot_of_atom[args->exclusion_partners[next]];
      if (takes_slot(cluster, slot)) add_exclusion(row, slot, k);
    }
  }
  row->active_end = row->masked_end;
}

/* A bit for each slot of the brick that the cluster takes and has not listed yet. */
ORR_FUNCTION uint32_t open_slots(const growing_row *row, int cluster, int brick) {
  uint32_t open = UINT32_MAX;
  if (!(row->masked_bricks >> brick % 64 & 1)) return open; /* the cluster's own brick is never one of these */
  for (int first = 0; first < BRICK; first += ORR_CLUSTER)
    if (!takes_slot(cluster, brick * BRICK + first)) open &= ~(((1U << ORR_CLUSTER) - 1) << first);
  for (int k = 0; k < orr_min_int(row->masked_end, row->room); k++)
    open &= ~((uint32_t)((int)(row->entries[k] & ORR_SLOT_MASK) / BRICK == brick) << row->entries[k] % BRICK);
  return open;
}

/* Testing and listing are separate loops, here and in pruning: loads may have to wait for the addresses of earlier
 * stores, and those depend on the tests. */
ORR_FUNCTION void scan_bricks(const search_args *args, const probe *own, int cluster, const int *bricks, int count,
                              growing_row *row) {
  uint32_t in_order[ORR_LANES], active[SEARCH_QUEUE], plain[SEARCH_QUEUE];
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) in_order[k] = (uint32_t)(k * sizeof(orr_site));
  for (int k = 0; k < count; k++) {
    uint32_t near = 0, is_active = 0;
    __builtin_prefetch(row->entries + orr_min_int(row->active_end + k * CACHE_LINE_ENTRIES, row->room), 1);
    for (int first = 0; first < BRICK; first += ORR_LANES) {
      const int slot = bricks[k] * BRICK + first;
      const orr_ints types = orr_load_words(args->slot_type + slot);
      near |= (reached(own, orr_gather_sites(args->sites + slot, in_order)) & orr_bits_of(types >= 0)) << first;
      is_active |= orr_bits_of(types < args->active_types) << first;
    }
    near &= open_slots(row, cluster, bricks[k]);
    active[k] = near & is_active, plain[k] = near & ~is_active;
  }
  for (int k = 0; k < count; k++)
    for (int first = 0; first < BRICK; first += ORR_LANES) {
      const orr_words slots = __builtin_convertvector(orr_lane_numbers(), orr_words) + (bricks[k] * BRICK + first);
      row->active_end += orr_store_chosen(row->entries + orr_min_int(row->active_end, row->room), slots,
                                          active[k] >> first & ORR_EVERY_LANE);
      row->plain_count += orr_store_chosen(row->plain + orr_min_int(row->plain_count, row->room), slots,
                                           plain[k] >> first & ORR_EVERY_LANE);
    }
}

ORR_FUNCTION void scan_near_bricks(const search_args *args, const probe *own, const bounds *own_bounds, int cluster,
                                   int *bricks, int count, growing_row *row) {
  const orr_box box = *args->box;
  bool near[SEARCH_QUEUE];
  for (int k = 0; k < count; k++)
    near[k] = bounds_may_meet(&box, own_bounds, args->brick_bounds + bricks[k], own->radius);
  int kept = 0;
  for (int k = 0; k < count; k++) bricks[kept] = bricks[k], kept += near[k];
  scan_bricks(args, own, cluster, bricks, kept, row);
}

ORR_FUNCTION void scan_columns(const search_args *args, const probe *own, int cluster, growing_row *row) {
  const int first_slot = cluster * ORR_CLUSTER;
  const bounds own_bounds = bounds_of_slots(own->sites, args->slot_type + first_slot, ORR_CLUSTER);
  const cyclic_run along_a = cells_near(args->box, &own_bounds, 0, own->radius, args->columns_a);
  const cyclic_run along_b = cells_near(args->box, &own_bounds, 1, own->radius, args->columns_b);
  const cyclic_run layers = cells_near(args->box, &own_bounds, 2, own->radius, args->layers);
  int queue[SEARCH_QUEUE], queued = 0;
  for (int a = 0; a < along_a.count; a++)
    for (int b = 0; b < along_b.count; b++) {
      const int column = run_member(along_a, a) * args->columns_b + run_member(along_b, b);
      int base;
      const cyclic_run bricks = bricks_in(args, column, layers, &base);
      for (int k = 0; k < bricks.count; k++) {
        queue[queued] = base + run_member(bricks, k);
        queued += takes_pair(first_slot / BRICK, base + run_member(bricks, k));
        if (queued == SEARCH_QUEUE) scan_near_bricks(args, own, &own_bounds, cluster, queue, queued, row), queued = 0;
      }
    }
  scan_near_bricks(args, own, &own_bounds, cluster, queue, queued, row);
}

ORR_FUNCTION orr_row search_row(const search_args *args, int cluster, orr_entry_bits *scratch) {
  const ptrdiff_t first_slot = (ptrdiff_t)cluster * ORR_CLUSTER, start = (ptrdiff_t)cluster * args->row_stride;
  const int32_t *types = args->slot_type + first_slot;
  const probe own = make_probe(args->box, args->sites + first_slot, types, args->wide_radius);
  if (own.atoms == 0) return (orr_row){0};
  growing_row row = {.entries = args->wide_entries + start, .plain = scratch, .room = args->row_stride - ORR_LANES};
  add_masked_entries(args, cluster, own.atoms, &row);
  scan_columns(args, &own, cluster, &row);
  orr_row done = {row.masked_end, row.active_end, row.active_end + row.plain_count, 0};
  if (done.end > row.room) {
    orr_raise(args->launch, LIST_FULL, -1, done.end + ORR_LANES);
    return (orr_row){0};
  }
  memcpy(row.entries + row.active_end, row.plain, sizeof *row.plain * (size_t)row.plain_count);
  for (int k = 0; k < own.atoms; k++) done.active_atoms += types[k] < args->active_types;
  return done;
}

ORR_KERNEL_OP_ON(search, search, SEARCH_FIELDS) {
  orr_entry_bits *scratch = args->entries + (ptrdiff_t)begin * args->row_stride;
  for (int cluster = begin; cluster < end; cluster++) args->wide_rows[cluster] = search_row(args, cluster, scratch);
}

/* Sets a bit for each entry that is within reach, a word for each vector. */
ORR_FUNCTION void test_entries(const prune_args *args, const probe *own, const orr_entry_bits *entries, int count,
                               unsigned *near) {
  uint32_t offsets[PRUNE_BATCH];
  orr_find_offsets(entries, ORR_SLOT_MASK, offsets, count);
  for (int first = 0; first < count; first += ORR_LANES) {
    __builtin_prefetch(entries + args->row_stride + first);
    __builtin_prefetch(args->entries + (entries - args->wide_entries) + first, 1);
    const unsigned in_row = (1U << orr_min_int(count - first, ORR_LANES)) - 1;
    *near++ = reached(own, orr_gather_sites(args->sites, offsets + first)) & in_row;
  }
}

/* Where the entry at `index` of a wide row goes, if it lies in the vector at `first`; else `otherwise`. */
ORR_FUNCTION int pruned_index(int index, int first, int kept, unsigned near, int otherwise) {
  if ((unsigned)(index - first) >= ORR_LANES) return otherwise;
  return kept + __builtin_popcount(near & ((1U << (index - first)) - 1));
}

ORR_FUNCTION orr_row prune_row(const prune_args *args, int cluster) {
  const ptrdiff_t first_slot = (ptrdiff_t)cluster * ORR_CLUSTER, start = (ptrdiff_t)cluster * args->row_stride;
  const probe own = make_probe(args->box, args->sites + first_slot, args->slot_type + first_slot, args->tight_radius);
  const orr_entry_bits *from = args->wide_entries + start;
  const orr_row wide = args->wide_rows[cluster];
  int kept = 0, masked_end = wide.end, active_end = wide.end;
  for (int batch = 0; batch < wide.end; batch += PRUNE_BATCH) {
    const int count = orr_min_int(wide.end - batch, PRUNE_BATCH);
    unsigned near[PRUNE_BATCH / ORR_LANES];
    test_entries(args, &own, from + batch, count, near);
    for (int k = 0, first = batch; first < batch + count; k++, first += ORR_LANES) {
      masked_end = pruned_index(wide.masked_end, first, kept, near[k], masked_end);
      active_end = pruned_index(wide.active_end, first, kept, near[k], active_end);
      kept += orr_store_chosen(args->entries + start + kept, *(const orr_words *)(from + first), near[k]);
    }
  }
  return (orr_row){orr_min_int(masked_end, kept), orr_min_int(active_end, kept), kept, wide.active_atoms};
}

ORR_KERNEL_OP_ON(prune, prune, PRUNE_FIELDS) {
  if (begin == 0) check_lists(args);
  if (!prune_is_due(args)) return;
  for (int cluster = begin; cluster < end; cluster++) args->rows[cluster] = prune_row(args, cluster);
}
