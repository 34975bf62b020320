/* pairs_cpu.h: a pass over the pair list on a CPU. Only a quarter of a row is within the cutoff of any one atom, and
 * look-ups are dear. So each atom first picks its neighbors from the row, and then meets those a vector at a time. */

enum { BATCH_ENTRIES = 256, BATCH_VECTORS = BATCH_ENTRIES / ORR_LANES, SUMS = 7 };

/* Where lanes past a row's end are put, nm. */
#define NOWHERE ORR_R(1e15)

/* A part of a row, as seen from one atom of its cluster. Slots are known by their offsets, for orr_quad_at. */
typedef struct {
  int vectors;
  ORR_ALIGNED(64) uint32_t offsets[BATCH_ENTRIES];
  orr_vecs apart[BATCH_VECTORS];
  orr_ints in_cluster[BATCH_VECTORS]; /* each slot's place in the cluster, or ORR_CLUSTER */
} row_batch;

/* One atom at one of its images, and its neighbors there. The offsets are valid to the end of their last vector. */
typedef struct {
  int slot, count;
  orr_vec shift;
  ORR_ALIGNED(64) uint32_t offsets[BATCH_ENTRIES + ORR_LANES];
} neighbors;

/* The energy, then the virial. */
typedef struct {
  double of[SUMS];
} pair_sums;

ORR_FUNCTION uint32_t slot_of(uint32_t offset) {
  return offset / (uint32_t)sizeof(orr_quad);
}

ORR_FUNCTION void load_batch(const eam_args *args, eam_pass pass, int cluster, int first, orr_site origin,
                             row_batch *batch) {
  const orr_entry_bits *entries = args->entries + (ptrdiff_t)cluster * args->row_stride + first;
  const int count = orr_min_int(args->rows[cluster].end - first, BATCH_ENTRIES);
  const orr_triangle tick = args->box->tick;
  batch->vectors = (count + ORR_LANES - 1) / ORR_LANES;
  orr_find_offsets(entries, ORR_SLOT_MASK, batch->offsets, count);
  for (ptrdiff_t v = 0; v < batch->vectors; v++) {
    __builtin_prefetch(entries + v * ORR_LANES + 2 * (ptrdiff_t)args->row_stride);
    orr_vecs apart =
        orr_separations(tick, orr_gather_sites(sites_for(args, pass), batch->offsets + v * ORR_LANES), origin);
    apart.x = orr_select(orr_lane_numbers() < (orr_fixed)(count - v * ORR_LANES), apart.x, orr_broadcast(NOWHERE));
    batch->apart[v] = apart;
    const orr_ints place = (orr_load_words(entries + v * ORR_LANES) & ORR_SLOT_MASK) - (orr_fixed)cluster * ORR_CLUSTER;
    const orr_ints is_inside = (place & -ORR_CLUSTER) == 0;
    batch->in_cluster[v] = (place & is_inside) | (ORR_CLUSTER & ~is_inside);
  }
}

/* `at` is the atom's image, from the batch's origin. */
ORR_FUNCTION void pick_neighbors(const eam_args *args, const row_batch *batch, orr_vec at, int image, neighbors *near) {
  const orr_fixed passed_over = (orr_fixed)slots_passed_over(near->slot % ORR_CLUSTER, image);
  int count = 0;
  for (ptrdiff_t v = 0; v < batch->vectors; v++) {
    const orr_vecs d = {batch->apart[v].x - at.x, batch->apart[v].y - at.y, batch->apart[v].z - at.z};
    const unsigned chosen = orr_bits_of(d.x * d.x + d.y * d.y + d.z * d.z < args->cutoff * args->cutoff) &
                            orr_bits_of(batch->in_cluster[v] >= passed_over);
    count += orr_store_chosen(near->offsets + count, *(const orr_words *)(batch->offsets + v * ORR_LANES), chosen);
  }
  /* Adding zeros to different slots is quicker than to one. */
  *(orr_words *)(near->offsets + count) = *(const orr_words *)batch->offsets;
  near->count = count;
}

ORR_FUNCTION piece_lanes load_pieces(const piece *table, orr_words index) {
  ORR_ALIGNED(64) uint32_t offsets[ORR_LANES];
  *(orr_words *)offsets = index * (int32_t)sizeof(piece);
  const orr_sites found = orr_gather_sites((const orr_site *)table, offsets);
  return (piece_lanes){(lanes)found.x, (lanes)found.y, (lanes)found.z, found.charge};
}

ORR_FUNCTION pair_place look_up(const eam_args *args, eam_pass pass, bool is_alloy, int own_slot,
                                const uint32_t *offsets, lanes r2) {
  pair_place at = {.inverse_r = orr_rsqrt_lanes(r2)};
  const lanes place =
      orr_min_lanes(r2 * at.inverse_r * args->pieces_per_nm, orr_broadcast((orr_real)(args->pieces - 1)));
  const orr_words index = __builtin_convertvector(place, orr_words);
  at.t = place - __builtin_convertvector(index, lanes);
  orr_words inward = index;
  if (is_alloy) {
    orr_words others = {0};
    ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) others[k] = args->slot_type[slot_of(offsets[k])];
    others &= others > 0;
    inward += TABLE_START(args, others, args->slot_type[own_slot]);
    at.to_other = load_pieces(args->density_table, TABLE_START(args, args->slot_type[own_slot], others) + index);
  }
  at.to_own = load_pieces(args->density_table, inward);
  if (!is_alloy) at.to_other = at.to_own;
  if (pass == FORCE_PASS) at.pair = load_pieces(args->pair_table, inward);
  return at;
}

ORR_RARE_FUNCTION void add_large_forces(orr_forces forces, const uint32_t *offsets, lanes x, lanes y, lanes z) {
  for (int k = 0; k < ORR_LANES; k++) orr_add_force(forces, (int)slot_of(offsets[k]), orr_vector(x[k], y[k], z[k]));
}

ORR_FUNCTION void push_neighbors(const eam_args *args, const uint32_t *offsets, orr_vecs f) {
  if (!orr_add_small_forces(args->force, offsets, f)) add_large_forces(ORR_FORCES_OF(args), offsets, f.x, f.y, f.z);
}

ORR_FUNCTION void measure(pair_sums *sums, lanes energy, orr_vecs d, orr_vecs f) {
  const lanes terms[SUMS] = {energy, d.x * f.x, d.y * f.y, d.z * f.z, d.x * f.y, d.x * f.z, d.y * f.z};
  ORR_UNROLLED (int k = 0; k < SUMS; k++) sums->of[k] += (double)orr_sum_lanes(terms[k]);
}

ORR_FUNCTION void meet_neighbors(const eam_args *args, eam_pass pass, bool is_alloy, const neighbors *near,
                                 pair_sums *sums) {
  const orr_site *sites = sites_for(args, pass), own = sites[near->slot];
  const orr_triangle tick = args->box->tick;
  orr_vecs own_sum = {{0}, {0}, {0}};
  for (int first = 0; first < near->count; first += ORR_LANES) {
    const uint32_t *offsets = near->offsets + first;
    const orr_sites others = orr_gather_sites(sites, offsets);
    const orr_vecs apart = orr_separations(tick, others, own);
    const orr_vecs d = {apart.x - near->shift.x, apart.y - near->shift.y, apart.z - near->shift.z};
    const orr_ints is_live = orr_lane_numbers() < (orr_fixed)(near->count - first);
    const lanes r2 = orr_select(is_live, d.x * d.x + d.y * d.y + d.z * d.z, orr_broadcast(1));
    const pair_place at = look_up(args, pass, is_alloy, near->slot, offsets, r2);
    if (pass == DENSITY_PASS) {
      own_sum.x += orr_keep(is_live, VALUE_AT(at.to_own, at.t));
      const orr_real_lanes given = {orr_keep(is_live, VALUE_AT(at.to_other, at.t))};
      int64_t whole[ORR_LANES];
      ORR_EACH_LANE(k) whole[k] = (int64_t)given.lane[k];
      ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) orr_add_64(args->density + slot_of(offsets[k]), whole[k]);
      continue;
    }
    const pair_result pair = interact(args, &at, orr_broadcast(own.charge), others.charge);
    const lanes scale = orr_keep(is_live, pair.force_over_r);
    const orr_vecs f = {scale * d.x, scale * d.y, scale * d.z};
    own_sum.x -= f.x, own_sum.y -= f.y, own_sum.z -= f.z;
    push_neighbors(args, offsets, f);
    if (args->wants_energy || args->wants_virial) measure(sums, orr_keep(is_live, pair.energy), d, f);
  }
  if (pass == DENSITY_PASS)
    orr_add_64(args->density + near->slot, (int64_t)orr_sum_lanes(own_sum.x));
  else
    orr_add_force(ORR_FORCES_OF(args), near->slot,
                  orr_vector(orr_sum_lanes(own_sum.x), orr_sum_lanes(own_sum.y), orr_sum_lanes(own_sum.z)));
}

/* Takes the atoms of a cluster from slot `first` on that see the same images as that one. Returns the next slot. */
ORR_FUNCTION int meet_row(const eam_args *args, eam_pass pass, orr_images images, int first, pair_sums *sums) {
  const orr_site *sites = sites_for(args, pass), origin = sites[first];
  const int cluster = first / ORR_CLUSTER;
  int end = first + 1;
  while (end % ORR_CLUSTER && args->slot_type[end] >= 0 &&
         orr_shares_images(args->box, sites[end], origin, args->cutoff))
    end++;
  row_batch batch;
  neighbors near[ORR_CLUSTER];
  for (int entry = 0; entry < args->rows[cluster].end; entry += BATCH_ENTRIES) {
    load_batch(args, pass, cluster, entry, origin, &batch);
    for (int image = -images.last; image <= images.last; image++) {
      const orr_vec shift = image ? orr_image_shift(args->box, images, image) : orr_vector(0, 0, 0);
      for (int k = 0; k < end - first; k++) {
        near[k].slot = first + k, near[k].shift = shift;
        pick_neighbors(args, &batch, orr_plus(orr_separation(args->box->tick, sites[first + k], origin), shift), image,
                       &near[k]);
      }
      for (int k = 0; k < end - first; k++)
        if (args->element_count > 1)
          meet_neighbors(args, pass, true, &near[k], sums);
        else
          meet_neighbors(args, pass, false, &near[k], sums);
    }
  }
  return end;
}

ORR_FUNCTION void walk_pairs(const eam_args *args, eam_pass pass, int begin, int end) {
  const orr_images images = orr_images_within(args->box, args->cutoff);
  pair_sums sums = {{0}};
  for (int cluster = begin; cluster < end; cluster++)
    for (int slot = cluster * ORR_CLUSTER; slot < (cluster + 1) * ORR_CLUSTER && args->slot_type[slot] >= 0;)
      slot = meet_row(args, pass, images, slot, &sums);
  if (pass == DENSITY_PASS) return;
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, sums.of[0]);
  for (int k = 0; args->wants_virial && k < 6; k++) orr_add_to_sum(args->virial + k, sums.of[1 + k]);
}

#define WALK_PAIRS(pass) walk_pairs(args, pass, begin, end)
