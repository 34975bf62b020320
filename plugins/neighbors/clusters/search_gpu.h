/* search_gpu.h: searching and pruning on a GPU. A warp takes a cluster, and each lane one candidate at a time. */

/* A cluster's atoms as every lane holds them. |x - y|^2 = (|x|^2 - 2 x.y) + |y|^2 costs three FMAs an atom. */
typedef struct {
  orr_vec doubled_back[ORR_CLUSTER]; /* -2 x, from the origin */
  orr_real squared[ORR_CLUSTER];
  orr_site origin;
  orr_triangle tick;
  const orr_site *sites;
  int atoms;
  bool shares_images;
} probe;

/* The middle of the lanes' sites that are `present`. From there a cluster shares images in a smaller box. */
ORR_FUNCTION orr_site centre_of_cluster(orr_site first, orr_site site, bool present) {
  const auto middle = [&](orr_unsigned origin, orr_unsigned ticks) {
    const int offset = present ? (int)(orr_coarse(ticks) - orr_coarse(origin)) : 0;
    return origin + ((orr_unsigned)(orr_warp_min(offset) / 2 + orr_warp_max(offset) / 2) << (ORR_FIXED_BITS - 32));
  };
  const orr_site centre = {middle(first.x, site.x), middle(first.y, site.y), middle(first.z, site.z), 0};
  return centre;
}

ORR_FUNCTION probe make_probe(const orr_box *box, const orr_site *sites, orr_site site, int type, orr_real radius) {
  probe own;
  own.sites = sites;
  own.origin = centre_of_cluster(orr_load(sites), site, type >= 0);
  own.tick = box->tick;
  own.atoms = __popc(__ballot_sync(ORR_ALL_LANES, type >= 0)) / (32 / ORR_CLUSTER);
  own.shares_images = __all_sync(ORR_ALL_LANES, type < 0 || orr_shares_images(box, site, own.origin, radius));
  const orr_vec x = orr_separation(own.tick, type < 0 ? orr_load(sites) : site, own.origin);
  const orr_vec back = orr_times(-2, x);
  const orr_real squared = orr_dot(x, x);
  ORR_UNROLLED (int i = 0; i < ORR_CLUSTER; i++) {
    own.doubled_back[i] = orr_vector(__shfl_sync(ORR_ALL_LANES, back.x, i), __shfl_sync(ORR_ALL_LANES, back.y, i),
                                     __shfl_sync(ORR_ALL_LANES, back.z, i));
    own.squared[i] = __shfl_sync(ORR_ALL_LANES, squared, i);
  }
  return own;
}

template <bool shares_images>
ORR_FUNCTION bool probe_reaches(const probe *own, const orr_box *box, orr_site site, orr_real radius) {
  if (!shares_images) {
    bool near = false;
#pragma unroll 4
    for (int i = 0; i < ORR_CLUSTER; i++) near |= sites_may_meet(box, own->sites[i < own->atoms ? i : 0], site, radius);
    return near;
  }
  const orr_vec y = orr_separation(own->tick, site, own->origin);
  orr_real nearest = 0;
  ORR_UNROLLED (int i = 0; i < ORR_CLUSTER; i++) {
    const orr_vec back = own->doubled_back[i];
    const orr_real partial = own->squared[i] + back.x * y.x + back.y * y.y + back.z * y.z;
    nearest = i ? orr_min(nearest, partial) : partial;
  }
  return nearest + y.x * y.x + y.y * y.y + y.z * y.z < radius * radius;
}

/* A warp's shared memory. */
typedef struct {
  int32_t queue[SEARCH_QUEUE];
  uint32_t excluded_bricks[BRICK]; /* a bit for each brick with exclusions, modulo 1024 */
  uint32_t masks[BRICK];
  int32_t exclusion_count, unused[3];
  orr_entry_bits exclusions[1]; /* cluster_exclusions of them, each with one bit of a mask */
} search_memory;

/* The scratch row holds masked entries at its start, active ones from `active_start`, and the rest from its end down.
 */
typedef struct {
  orr_entry_bits *scratch;
  int active_start, masked, active, plain;
} growing_row;

ORR_FUNCTION void note_exclusions(const search_args *args, search_memory *memory, int cluster) {
  const int lane = orr_lane(), i = lane % ORR_CLUSTER, atom = args->atom_of_slot[cluster * ORR_CLUSTER + i];
  memory->excluded_bricks[lane] = memory->masks[lane] = 0;
  if (lane == 0) memory->exclusion_count = 0;
  __syncwarp();
  const int id = atom < 0 ? -1 : ORR_ID_OF(args, atom);
  const int first = atom < 0 ? 1 : args->exclusion_starts[id], last = atom < 0 ? 0 : args->exclusion_starts[id + 1];
  for (int k = first + lane / ORR_CLUSTER; k <= last; k += 32 / ORR_CLUSTER) {
    const int slot = slot_of_id(args, k < last ? args->exclusion_partners[k] : id), brick = slot / BRICK;
    if (!takes_slot(args, cluster, slot)) continue;
    memory->exclusions[atomicAdd(&memory->exclusion_count, 1)] = (uint32_t)slot | 1U << (ORR_SLOT_BITS + i);
    atomicOr(&memory->excluded_bricks[brick / 32 % BRICK], 1U << brick % 32);
  }
  __syncwarp();
}

/* The mask bits of this lane's slot in the brick. */
ORR_FUNCTION uint32_t mask_in_brick(search_memory *memory, int brick) {
  for (int k = orr_lane(); k < memory->exclusion_count; k += 32) {
    const orr_entry_bits entry = memory->exclusions[k];
    if ((int)(entry & ORR_SLOT_MASK) / BRICK == brick) atomicOr(&memory->masks[entry % BRICK], entry & ~ORR_SLOT_MASK);
  }
  __syncwarp();
  const uint32_t mask = memory->masks[orr_lane()];
  memory->masks[orr_lane()] = 0;
  __syncwarp();
  return mask;
}

template <bool shares_images>
ORR_FUNCTION void scan_bricks(const search_args *args, search_memory *memory, int queued, int cluster, const probe *own,
                              growing_row *row) {
  enum { AHEAD = 4 };
  ORR_ROLLED (int first = 0; first < queued; first += AHEAD) {
    int slots[AHEAD], types[AHEAD];
    orr_site sites[AHEAD];
    ORR_UNROLLED (int k = 0; k < AHEAD; k++) {
      slots[k] = memory->queue[orr_min_int(first + k, queued - 1)] * BRICK + orr_lane();
      sites[k] = orr_load(args->sites + slots[k]);
      types[k] = orr_load(args->slot_type + slots[k]);
    }
    ORR_UNROLLED (int k = 0; k < AHEAD; k++) {
      if (first + k >= queued) break;
      const int brick = slots[k] / BRICK;
      bool near = types[k] >= 0 && probe_reaches<shares_images>(own, args->box, sites[k], args->wide_radius);
      if (memory->excluded_bricks[brick / 32 % BRICK] >> brick % 32 & 1) { /* the cluster's own brick is one of these */
        const uint32_t mask = mask_in_brick(memory, brick);
        near &= takes_slot(args, cluster, slots[k]);
        const unsigned masked = __ballot_sync(ORR_ALL_LANES, near && mask);
        const int place = row->masked + orr_votes_below(masked);
        if (near && mask && place < args->row_stride) row->scratch[place] = (uint32_t)slots[k] | mask;
        row->masked += __popc(masked);
        near &= !mask;
      }
      const bool is_active = types[k] < args->active_types;
      const unsigned active = __ballot_sync(ORR_ALL_LANES, near && is_active);
      const unsigned plain = __ballot_sync(ORR_ALL_LANES, near && !is_active);
      const int below = orr_votes_below(is_active ? active : plain);
      const int place = is_active ? row->active_start + row->active + below : args->row_stride - 1 - row->plain - below;
      if (near && (unsigned)place < (unsigned)args->row_stride) row->scratch[place] = (uint32_t)slots[k];
      row->active += __popc(active);
      row->plain += __popc(plain);
    }
  }
  __syncwarp();
}

ORR_FUNCTION void finish_row(const search_args *args, int cluster, const growing_row *row, int atoms,
                             int active_atoms) {
  const int needed = row->active_start + row->active + row->plain;
  orr_row done = {row->masked, row->masked + row->active, row->masked + row->active + row->plain, active_atoms};
  if (needed > args->row_stride) {
    if (orr_lane() == 0) orr_raise(args->launch, LIST_FULL, -1, needed);
    done.masked_end = done.active_end = done.end = 0;
  }
  orr_entry_bits *entries = args->wide_entries + (int64_t)cluster * args->row_stride;
#pragma unroll 4
  for (int k = orr_lane(); k < done.end; k += 32)
    entries[k] = row->scratch[k < done.masked_end   ? k
                              : k < done.active_end ? row->active_start + k - done.masked_end
                                                    : args->row_stride - 1 - (k - done.active_end)];
  if (orr_lane() == 0) args->wide_rows[cluster] = done, count_load(args, done.end, atoms);
}

ORR_KERNEL_OP_ON(search, search, SEARCH_FIELDS) {
  const int cluster = orr_warp(), lane = orr_lane(), first_slot = cluster * ORR_CLUSTER;
  search_memory *memory =
      (search_memory *)((int32_t *)orr_shared_memory() + threadIdx.x / 32 * (SEARCH_WORDS + args->cluster_exclusions));
  const orr_site site = args->sites[first_slot + lane % ORR_CLUSTER];
  const int type = args->slot_type[first_slot + lane % ORR_CLUSTER];
  const probe own = make_probe(args->box, args->sites + first_slot, site, type, args->wide_radius);
  const grid_axes axes = AXES_OF(args, OWN_ZONE);
  const bounds own_bounds = warp_bounds(&axes, site, type >= 0);
  note_exclusions(args, memory, cluster);
  growing_row row = {args->entries + (int64_t)cluster * args->row_stride, memory->exclusion_count, 0, 0, 0};

  const cyclic_run along_a = cells_near(args, &own_bounds, 0);
  const cyclic_run along_b = cells_near(args, &own_bounds, 1);
  const cyclic_run layers = cells_near(args, &own_bounds, 2);
  const int columns = own.atoms ? along_a.count * along_b.count : 0;
  /* Two lanes share a column, and walk up it. */
  for (int first = 0, queued = 0; first < columns; first += 16) {
    const int nth = orr_min_int(first + lane / 2, columns - 1);
    const int column =
        column_at(args, run_member(along_a, nth / along_b.count), run_member(along_b, nth % along_b.count));
    int base;
    const cyclic_run bricks = bricks_in(args, column, layers, &base);
    const int count = first + lane / 2 < columns ? bricks.count : 0, longest = orr_warp_max(count);
    for (int k = 0; k == 0 || k < longest; k += 2) {
      const int brick = base + run_member(bricks, k + lane % 2);
      bool wanted = k + lane % 2 < count && takes_brick(args, first_slot / BRICK, brick);
      if (wanted) {
        const bounds other = orr_load(args->brick_bounds + brick);
        wanted = bounds_may_meet(args->box, &own_bounds, &other, args->wide_radius);
      }
      const unsigned votes = __ballot_sync(ORR_ALL_LANES, wanted);
      if (wanted) memory->queue[queued + orr_votes_below(votes)] = brick;
      queued += __popc(votes);
      if (queued <= SEARCH_QUEUE - 32 && (first + 16 < columns || k + 2 < longest)) continue;
      __syncwarp();
      if (own.shares_images)
        scan_bricks<true>(args, memory, queued, cluster, &own, &row);
      else
        scan_bricks<false>(args, memory, queued, cluster, &own, &row);
      queued = 0;
    }
  }
  const unsigned active = __ballot_sync(ORR_ALL_LANES, type >= 0 && type < args->active_types);
  finish_row(args, cluster, &row, own.atoms, __popc(active) / (32 / ORR_CLUSTER));
}

enum { PRUNE_AHEAD = 4 }; /* entries in flight for each lane */

template <bool shares_images>
ORR_FUNCTION orr_row prune_row(const prune_args *args, const probe *own, orr_row wide, const orr_entry_bits *from,
                               orr_entry_bits (&next)[PRUNE_AHEAD], orr_entry_bits *to) {
  int kept = 0, masked_end = wide.end, active_end = wide.end;
  ORR_ROLLED (int first = 0; first < wide.end; first += 32 * PRUNE_AHEAD) {
    orr_entry_bits entries[PRUNE_AHEAD];
    orr_site sites[PRUNE_AHEAD];
    ORR_UNROLLED (int k = 0; k < PRUNE_AHEAD; k++) {
      entries[k] = next[k];
      sites[k] = orr_load(args->sites + (entries[k] & ORR_SLOT_MASK));
    }
    ORR_UNROLLED (int k = 0; k < PRUNE_AHEAD; k++) next[k] = __ldcs(from + first + 32 * (PRUNE_AHEAD + k));
    ORR_UNROLLED (int k = 0; k < PRUNE_AHEAD; k++) {
      const int index = first + 32 * k + orr_lane();
      const bool near = index < wide.end && probe_reaches<shares_images>(own, args->box, sites[k], args->tight_radius);
      const unsigned votes = __ballot_sync(ORR_ALL_LANES, near);
      const int place = kept + orr_votes_below(votes);
      if (near) to[place] = entries[k];
      if (index == wide.masked_end) masked_end = place;
      if (index == wide.active_end) active_end = place;
      kept += __popc(votes);
    }
  }
  const orr_row tight = {orr_min_int(orr_warp_min(masked_end), kept), orr_min_int(orr_warp_min(active_end), kept), kept,
                         wide.active_atoms};
  return tight;
}

ORR_FUNCTION void prune_cluster(const prune_args *args, int cluster) {
  const int lane = orr_lane(), slot = cluster * ORR_CLUSTER + lane % ORR_CLUSTER;
  if (args->zone == HALO_ZONE && !args->wide_rows[cluster].end) { /* as for most clusters */
    if (lane == 0) args->rows[cluster] = args->wide_rows[cluster];
    return;
  }
  const int64_t start = (int64_t)cluster * args->row_stride;
  const orr_entry_bits *from = args->wide_entries + start + lane;
  orr_entry_bits next[PRUNE_AHEAD];
  ORR_UNROLLED (int k = 0; k < PRUNE_AHEAD; k++) next[k] = __ldcs(from + 32 * k);
  const orr_row wide = orr_load(args->wide_rows + cluster);
  const orr_site site = orr_load(args->sites + slot);
  const probe own = make_probe(args->box, args->sites + cluster * ORR_CLUSTER, site, orr_load(args->slot_type + slot),
                               args->tight_radius);
  const orr_row tight = own.shares_images ? prune_row<true>(args, &own, wide, from, next, args->entries + start)
                                          : prune_row<false>(args, &own, wide, from, next, args->entries + start);
  if (lane == 0) args->rows[cluster] = tight;
}

/* Most launches find nothing to do, so a large system gets few warps, with several clusters each. */
ORR_KERNEL_OP_ON(prune, prune, PRUNE_FIELDS) {
  const bool due = prune_is_due(args);
  if (blockIdx.x == 0 && threadIdx.x == 0) check_lists(args);
  if (!due) return;
  ORR_ROLLED (int cluster = orr_warp(); cluster < args->launch.count; cluster += args->prune_warps)
    prune_cluster(args, cluster);
}
