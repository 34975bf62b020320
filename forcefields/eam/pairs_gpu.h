/* pairs_gpu.h: a pass over the pair list on a GPU. A warp takes a cluster; every lane holds its 8 atoms and takes one
 * entry a turn. No branch depends on the distance, so the look-ups of a turn overlap. */
#include <orrery/kernel/pair.h>

typedef struct {
  orr_vec x;
  orr_real slope; /* of its embedding energy */
  int element;
} eam_atom;

ORR_FUNCTION piece_lanes load_piece(const piece *table, int index) {
  const piece found = orr_load(table + (uint32_t)index);
  const piece_lanes same = {found.c0, found.c1, found.c2, found.c3};
  return same;
}

ORR_FUNCTION int element_in(const eam_args *args, int slot) {
  return args->element_count == 1 ? 0 : orr_max_int(orr_load(args->slot_type + slot), 0);
}

/* The two atoms' sums are forces; in the density pass, their x is a density. */
template <eam_pass pass>
ORR_FUNCTION void meet(const eam_args *args, eam_atom own, eam_atom other, bool counts, orr_vec *own_sum,
                       orr_vec *other_sum, orr_pair_sums *sums) {
  const orr_vec d = orr_minus(own.x, other.x);
  const orr_real r2 = orr_dot(d, d),
                 farthest = orr_min(args->cutoff * args->pieces_per_nm, (orr_real)(args->pieces - 1));
  const bool near = counts & (r2 < args->cutoff * args->cutoff);
  pair_place at;
  at.inverse_r = orr_rsqrt(r2);
  const orr_real place = orr_min(r2 * at.inverse_r * args->pieces_per_nm, farthest);
  const int index = (int)place, inward = TABLE_START(args, other.element, own.element) + index;
  at.t = place - (orr_real)index;
  at.to_own = at.to_other = load_piece(args->density_table, inward);
  if (args->element_count > 1)
    at.to_other = load_piece(args->density_table, TABLE_START(args, own.element, other.element) + index);
  if (pass == DENSITY_PASS) {
    own_sum->x += near ? VALUE_AT(at.to_own, at.t) : 0;
    other_sum->x += near ? VALUE_AT(at.to_other, at.t) : 0;
    return;
  }
  at.pair = load_piece(args->pair_table, inward);
  const pair_result pair = interact(args, &at, own.slope, other.slope);
  const orr_real scale = near ? pair.force_over_r : 0;
  *own_sum = orr_plus_times(*own_sum, scale, d);
  *other_sum = orr_plus_times(*other_sum, -scale, d);
  if (args->wants_energy) sums->term_energy += near ? pair.energy : 0;
  if (args->wants_virial) orr_add_outer(&sums->virial, d, orr_times(scale, d));
}

template <eam_pass pass> ORR_FUNCTION void hand_over(const eam_args *args, int slot, orr_vec sum) {
  if (pass == FORCE_PASS)
    orr_add_force(ORR_FORCES_OF(args), slot, sum);
  else
    orr_add_64(args->density + slot, (int64_t)sum.x);
}

/* One cluster's row. */
typedef struct {
  const orr_entry_bits *entries;
  int end, first_slot;
  orr_triangle tick;
} eam_row;

/* Past the row's end, the cluster's first slot stands in, which every atom passes over in image 0. */
ORR_FUNCTION int slot_at(const eam_row *row, int place) {
  return place < row->end ? (int)(__ldcs(row->entries + place) & ORR_SLOT_MASK) : row->first_slot;
}

/* The usual case. Loads run two turns ahead of the arithmetic for entries, and one turn ahead for their sites. */
template <eam_pass pass>
ORR_FUNCTION void meet_as_cluster(const eam_args *args, const eam_row *row, orr_site origin, eam_atom member,
                                  bool is_empty, int slot, orr_pair_sums *sums) {
  const orr_site *sites = sites_for(args, pass);
  int next_slot = slot_at(row, 32 + orr_lane()), element = element_in(args, slot);
  orr_site site = orr_load(sites + slot);
  eam_atom own[ORR_CLUSTER] = {};
  orr_vec own_sum[ORR_CLUSTER] = {};
  if (is_empty) member.x.x = ORR_NOWHERE;
  ORR_UNROLLED (int i = 0; i < ORR_CLUSTER; i++) {
    own[i].x = orr_vector(__shfl_sync(ORR_ALL_LANES, member.x.x, 4 * i), __shfl_sync(ORR_ALL_LANES, member.x.y, 4 * i),
                          __shfl_sync(ORR_ALL_LANES, member.x.z, 4 * i));
    if (pass == FORCE_PASS) own[i].slope = __shfl_sync(ORR_ALL_LANES, member.slope, 4 * i);
    if (args->element_count > 1) own[i].element = __shfl_sync(ORR_ALL_LANES, member.element, 4 * i);
  }
  ORR_ROLLED (int start = 0; start < row->end; start += 32) {
    const eam_atom other = {orr_separation(row->tick, site, origin), site.charge, element};
    const int other_slot = slot;
    slot = next_slot, site = orr_load(sites + slot), element = element_in(args, slot);
    next_slot = slot_at(row, start + 64 + orr_lane());
    orr_vec other_sum = {0, 0, 0};
    ORR_UNROLLED (int i = 0; i < ORR_CLUSTER; i++)
      meet<pass>(args, own[i], other, (uint32_t)(other_slot - row->first_slot) >= slots_passed_over(i, 0), &own_sum[i],
                 &other_sum, sums);
    if (other_sum.x != 0 || other_sum.y != 0 || other_sum.z != 0) hand_over<pass>(args, other_slot, other_sum);
  }
  const orr_vec total = orr_fold_forces(own_sum);
  if (orr_lane() % 4 == 0 && !is_empty) hand_over<pass>(args, row->first_slot + orr_lane() / 4, total);
}

/* For a cluster whose atoms see different images, as in a narrow cell. */
template <eam_pass pass>
ORR_FUNCTION void meet_atom_by_atom(const eam_args *args, const eam_row *row, orr_pair_sums *sums) {
  const orr_site *sites = sites_for(args, pass);
  const orr_images images = orr_images_within(args->box, args->cutoff);
  ORR_ROLLED (int i = 0; i < ORR_CLUSTER && args->slot_type[row->first_slot + i] >= 0; i++) {
    const orr_site origin = sites[row->first_slot + i];
    eam_atom own = {{0, 0, 0}, origin.charge, element_in(args, row->first_slot + i)};
    orr_vec own_sum = {0, 0, 0};
    ORR_ROLLED (int place = orr_lane(); place < row->end; place += 32) {
      const int slot = slot_at(row, place);
      const eam_atom other = {orr_separation(row->tick, sites[slot], origin), sites[slot].charge,
                              element_in(args, slot)};
      orr_vec other_sum = {0, 0, 0};
      ORR_ROLLED (int image = -images.last; image <= images.last; image++) {
        own.x = orr_image_shift(args->box, images, image);
        meet<pass>(args, own, other, (uint32_t)(slot - row->first_slot) >= slots_passed_over(i, image), &own_sum,
                   &other_sum, sums);
      }
      hand_over<pass>(args, slot, other_sum);
    }
    own_sum = orr_vector(orr_warp_sum(own_sum.x), orr_warp_sum(own_sum.y), orr_warp_sum(own_sum.z));
    if (orr_lane() == 0) hand_over<pass>(args, row->first_slot + i, own_sum);
  }
}

ORR_FUNCTION void add_sums(const eam_args *args, const orr_pair_sums *sums) {
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)sums->term_energy);
  if (args->wants_virial) orr_add_tensor(args->virial, sums->virial);
}

template <eam_pass pass> ORR_FUNCTION void walk_pairs(const eam_args *args) {
  const int cluster = orr_warp();
  if (cluster >= args->launch.count) return;
  const eam_row row = {args->entries + (int64_t)cluster * args->row_stride, orr_load(&args->rows[cluster].end),
                       cluster * ORR_CLUSTER, args->box->tick};
  const int member_slot = row.first_slot + orr_lane() / 4, type = orr_load(args->slot_type + member_slot);
  const orr_site *sites = sites_for(args, pass);
  const orr_site origin = orr_load(sites + row.first_slot), site = orr_load(sites + member_slot);
  const int first_entry = (int)(__ldcs(row.entries + orr_lane()) & ORR_SLOT_MASK);
  if (row.end == 0) return;
  const eam_atom member = {orr_separation(row.tick, site, origin), site.charge, orr_max_int(type, 0)};
  orr_pair_sums sums = {};
  if (__all_sync(ORR_ALL_LANES, type < 0 || orr_shares_images(args->box, site, origin, args->cutoff)))
    meet_as_cluster<pass>(args, &row, origin, member, type < 0, orr_lane() < row.end ? first_entry : row.first_slot,
                          &sums);
  else
    meet_atom_by_atom<pass>(args, &row, &sums);
  if (pass == FORCE_PASS) add_sums(args, &sums);
}

#define WALK_PAIRS(pass) walk_pairs<pass>(args)
