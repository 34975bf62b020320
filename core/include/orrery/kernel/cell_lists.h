/* cell_lists.h: reading the full neighbor lists of orrery/cell_lists.h.
 *
 * Atoms have places, in spatial order. A box that is less than twice the lists' radius wide is repeated, a power of two
 * times along each vector, until it is wide enough for subtraction to pick the image. So each place has 2^copy_bits
 * sites, of which the first is the atom's own. An entry is the index of a site, and a list holds every site within the
 * cutoff but the atom's own, and some beyond it.
 *
 * In a divided system own atoms have the first places, and the halo the next. The list of a halo atom reaches only to
 * the "halo_list_cutoff", and is empty unless it has an own atom. */
#ifndef ORRERY_KERNEL_CELL_LISTS_H
#define ORRERY_KERNEL_CELL_LISTS_H

#include <orrery/kernel/domains.h>
#include <orrery/kernel/force.h>
#include <orrery/kernel/lanes.h>

/* The array "list_frame". */
typedef struct ORR_ALIGNED(16) {
  orr_triangle tick; /* of the repeated box */
  int32_t copy_bits;
  int32_t generation; /* changes whenever the places and lists do */
} orr_list_frame;

/* An operation on the halo too is called for "atom_room" places, and passes over the vacant ones. */
#define ORR_PLACE_FIELDS(X) \
  X(CONSTANT, int32_t, is_divided) X(VALUE, int32_t, atom_count) X(READS, orr_domain_frame, domain_frame)
#define ORR_OWN_PLACES(args) ((args)->is_divided ? (args)->domain_frame->own_atoms : (args)->atom_count)
#define ORR_PLACES(args) (ORR_OWN_PLACES(args) + ((args)->is_divided ? (args)->domain_frame->halo_atoms : 0))
#define ORR_IS_OWN(args, place) (!(args)->is_divided || (place) < ORR_OWN_PLACES(args))
#define ORR_IS_VACANT(args, place) ((args)->is_divided && (place) >= ORR_PLACES(args))

#define ORR_LIST_ROOM_FIELDS(X) ORR_PLACE_FIELDS(X) X(VALUE, int32_t, list_room) X(VALUE, int32_t, halo_list_room)
/* Where the list of a place begins in "list_entries". */
#define ORR_ROW_START(args, place)                                                                          \
  (ORR_IS_OWN(args, place) ? (int64_t)(place) * (args)->list_room                                           \
                           : (int64_t)ORR_OWN_PLACES(args) * ((args)->list_room - (args)->halo_list_room) + \
                                 (int64_t)(place) * (args)->halo_list_room)

/* In `list_sites`, the word for the charge holds the atom's "pair_type". */
#define ORR_CELL_LIST_FIELDS(X)        \
  X(READS, orr_list_frame, list_frame) \
  X(READS, orr_site, list_sites)       \
  X(READS, int32_t, list_lengths)      \
  X(READS, int32_t, list_entries)      \
  ORR_LIST_ROOM_FIELDS(X)

/* What an atom needs to look at its neighbors. */
typedef struct {
  orr_list_frame frame;
  const orr_site *sites;
  orr_site own;
  const int32_t *entries;
  int length;
} orr_atom_row;

ORR_FUNCTION orr_atom_row orr_make_atom_row(const orr_list_frame *frame, const orr_site *sites, int place,
                                            const int32_t *entries, int length) {
  const orr_atom_row row = {*frame, sites, sites[place << frame->copy_bits], entries, length};
  return row;
}

/* The list of the atom at `place`, in an operation with ORR_CELL_LIST_FIELDS. */
#define ORR_ROW_OF(args, place)                                                                                       \
  orr_make_atom_row((args)->list_frame, (args)->list_sites, place, (args)->list_entries + ORR_ROW_START(args, place), \
                    (args)->list_lengths[place])

ORR_FUNCTION int orr_type_of(orr_site site) {
  return (int)site.charge;
}

/* From the row's atom to an entry, in nm. */
ORR_FUNCTION orr_vec orr_to_entry(const orr_atom_row *row, int entry) {
  return orr_separation(row->frame.tick, row->sites[entry], row->own);
}

/* The squared distance in a lane that holds no neighbor, in nm^2. No list reaches so far. */
#define ORR_NOT_NEAR ORR_R(1e4)

typedef struct {
  orr_int_lanes entry, place, type;
  orr_vec_lanes to;
  orr_real_lanes squared;
} orr_neighbor_lanes;

/* Only the first `count` lanes count, but all must hold valid entries. */
ORR_FUNCTION orr_neighbor_lanes orr_meet_entries(const orr_atom_row *row, orr_int_lanes entry, int count) {
  orr_neighbor_lanes met;
  met.entry = entry;
#if ORR_GPU
  const orr_site site = orr_load(row->sites + entry.lane[0]);
  const orr_vec to = orr_separation(row->frame.tick, site, row->own);
  met.place = {{entry.lane[0] >> row->frame.copy_bits}}, met.type = {{orr_type_of(site)}};
  met.to = {{{to.x}}, {{to.y}}, {{to.z}}};
  met.squared = {{orr_lane() < count ? orr_dot(to, to) : ORR_NOT_NEAR}};
#else
  ORR_ALIGNED(64) uint32_t offsets[ORR_LANES];
  *(orr_words *)offsets = __builtin_convertvector(entry.all, orr_words) * (int32_t)sizeof(orr_site);
  __asm__("" : "+m"(offsets)); /* loads are cheaper than taking the lanes out one by one */
  const orr_sites sites = orr_gather_sites(row->sites, offsets);
  const orr_vecs to = orr_separations(row->frame.tick, sites, row->own);
  met.place.all = entry.all >> row->frame.copy_bits, met.type.all = __builtin_convertvector(sites.charge, orr_ints);
  met.to.x.all = to.x, met.to.y.all = to.y, met.to.z.all = to.z;
  met.squared.all =
      orr_select(orr_lane_numbers() < count, to.x * to.x + to.y * to.y + to.z * to.z, orr_broadcast(ORR_NOT_NEAR));
#endif
  return met;
}

/* The row's neighbors from `first`, a multiple of ORR_ROW_STEP. */
ORR_FUNCTION orr_neighbor_lanes orr_meet(const orr_atom_row *row, int first) {
  return orr_meet_entries(row, orr_load_indices(row->entries + first), row->length - first);
}

/* As ORR_ENERGY_FIELDS, for kernels whose energy costs too little to be worth compiling them twice. */
#define ORR_CHEAP_ENERGY_FIELDS(X) \
  X(ADDS, orr_sum, energy)         \
  X(ADDS, orr_sum, virial)         \
  X(VALUE, int32_t, wants_energy)  \
  X(VALUE, int32_t, wants_virial)

/* Sums over a row. The virial is kept as its diagonal, and as xy, xz and yz. */
typedef struct {
  orr_real_lanes energy;
  orr_vec_lanes force, diagonal, shear;
} orr_row_sums;

ORR_FUNCTION orr_row_sums orr_zero_row_sums(void) {
  const orr_row_sums zero = {orr_zero_lanes(), orr_zero_vec_lanes(), orr_zero_vec_lanes(), orr_zero_vec_lanes()};
  return zero;
}

/* Adds, in lane k, an energy and its gradient by the vector `to` a neighbor. */
ORR_FUNCTION void orr_add_to_row(orr_row_sums *sums, int k, orr_real energy, orr_vec to, orr_vec gradient) {
  sums->energy.lane[k] += energy;
  orr_add_in(&sums->force, k, gradient);
  orr_add_in(&sums->diagonal, k, orr_vector(to.x * gradient.x, to.y * gradient.y, to.z * gradient.z));
  orr_add_in(&sums->shear, k, orr_vector(to.x * gradient.y, to.x * gradient.z, to.y * gradient.z));
}

/* Hands a row's sums over. `share` of the energy and virial counts: a half, if both atoms of a pair add it.
 * `energy` and `virial` are NULL where they are not wanted. */
ORR_FUNCTION void orr_end_row(const orr_row_sums *sums, orr_real share, orr_forces forces, int slot, orr_sum *energy,
                              orr_sum *virial) {
  const orr_vec force = orr_total_vec(sums->force);
  if (orr_is_leader()) orr_add_force(forces, slot, force);
  if (energy) {
    const orr_real total = orr_total(sums->energy);
    if (orr_is_leader()) orr_add_to_sum(energy, (double)(share * total));
  }
  if (virial) {
    const orr_vec diagonal = orr_times(-share, orr_total_vec(sums->diagonal));
    const orr_vec shear = orr_times(-share, orr_total_vec(sums->shear));
    const orr_tensor total = {diagonal.x, diagonal.y, diagonal.z, shear.x, shear.y, shear.z};
    if (orr_is_leader()) orr_add_tensor(virial, total);
  }
}

/* For an operation with ORR_FORCE_FIELDS and energy fields. */
#define ORR_END_ROW(args, sums, share, slot, energy_index)                                                        \
  orr_end_row(sums, share, ORR_FORCES_OF(args), slot, (args)->wants_energy ? (args)->energy + (energy_index) : 0, \
              (args)->wants_virial ? (args)->virial : 0)

#endif
