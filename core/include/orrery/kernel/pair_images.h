/* pair_images.h: the pair loop for a cell narrower than twice the cutoff; included by pair.h. It is plain code for both
 * devices, and meets every image of each listed pair. An exclusion holds for the nearest image alone. */
#ifndef ORRERY_KERNEL_PAIR_IMAGES_H
#define ORRERY_KERNEL_PAIR_IMAGES_H

#include <orrery/kernel/images.h>

/* There are this many items for each slot, and they share its cluster's row. */
#define ORR_ITEMS_PER_SLOT (ORR_GPU ? 32 : 1)

typedef struct {
  double term_energy, coulomb_energy;
  orr_tensor virial;
} orr_image_sums;

/* Returns the force on the atom in `slot`. Pairs within a cluster are met from both sides, and so have half the weight.
 */
ORR_FUNCTION orr_vec orr_meet_images(const orr_pair_args *args, orr_pair_model model, orr_images images, int slot,
                                     orr_entry_bits entry, orr_real weight, orr_image_sums *sums) {
  const int other = (int)(entry & ORR_SLOT_MASK),
            row = args->slot_type[slot] * args->type_count + args->slot_type[other];
  const orr_vec nearest = orr_separation(args->box->tick, args->sites[slot], args->sites[other]);
  const orr_real charges = args->coulomb_scale * args->sites[slot].charge * args->sites[other].charge;
  orr_vec force = orr_vector(0, 0, 0);
  ORR_ROLLED (int image = -images.last; image <= images.last; image++) {
    const orr_vec d = orr_plus(nearest, orr_image_shift(args->box, images, image));
    const orr_real r2 = orr_dot(d, d);
    if (!(r2 < args->pair_cutoff * args->pair_cutoff)) continue;
    const bool excluded = !image && entry >> (ORR_SLOT_BITS + slot % ORR_CLUSTER) & 1;
    const orr_interaction pair = orr_interact(args, model, r2, orr_rsqrt(r2), charges, excluded, true,
                                              args->pair_parameters + (int64_t)row * model.columns);
    force = orr_plus_times(force, pair.force_over_r, d);
    sums->term_energy += (double)(weight * pair.term_energy);
    sums->coulomb_energy += (double)(weight * pair.coulomb_energy);
    orr_add_outer(&sums->virial, d, orr_times(weight * pair.force_over_r, d));
  }
  return force;
}

ORR_FUNCTION void orr_pair_image_loop(const orr_pair_args *args, orr_pair_model model, int item) {
  const int slot = item / ORR_ITEMS_PER_SLOT, cluster = slot / ORR_CLUSTER;
  if (args->slot_type[slot] < 0) return;
  const orr_images images = orr_images_within(args->box, args->pair_cutoff);
  const int end = orr_needed_part(args, args->rows[cluster]).end;
  orr_image_sums sums = {0, 0, orr_zero_tensor()};
  orr_vec own_force = orr_vector(0, 0, 0);
  for (int place = item % ORR_ITEMS_PER_SLOT; place < end; place += ORR_ITEMS_PER_SLOT) {
    const orr_entry_bits entry = args->entries[(int64_t)cluster * args->row_stride + place];
    const int other = (int)(entry & ORR_SLOT_MASK);
    const bool is_inside = other / ORR_CLUSTER == cluster;
    const orr_vec force = orr_meet_images(args, model, images, slot, entry, is_inside ? ORR_R(0.5) : 1, &sums);
    own_force = orr_plus(own_force, force);
    if (!is_inside && orr_dot(force, force) != 0) orr_add_force(ORR_FORCES_OF(args), other, orr_times(-1, force));
  }
  orr_add_force(ORR_FORCES_OF(args), slot, own_force);
  if (args->wants_energy) {
    orr_add_to_sum(args->energy + args->energy_index, sums.term_energy);
    orr_add_to_sum(args->energy + args->coulomb_index, sums.coulomb_energy);
  }
  if (args->wants_virial) orr_add_tensor(args->virial, sums.virial);
}

#define ORR_PAIR_IMAGE_OPERATION                                                                    \
  ORR_ITEM_OP_ON(term_in_images, orr_pair, ORR_PAIR_FIELDS) {                                       \
    const orr_pair_model model = {term_either, args->has_wide_rows ? ORR_WIDE_ROW : ORR_NARROW_ROW, \
                                  args->coulomb_terms};                                             \
    orr_pair_image_loop(args, model, item);                                                         \
  }

#endif
