/* kernels.h: the operations, for the CPU and the GPU alike. Anchors are fractions of the box, so they follow it. */
#include <orrery/kernel.h>

#define PULL_FIELDS(X)            \
  ORR_FORCE_FIELDS(X)             \
  ORR_ENERGY_FIELDS(X)            \
  X(READS, orr_box, box)          \
  X(READS, orr_site, position)    \
  X(READS, orr_site, anchor)      \
  X(READS, int32_t, slot_of_atom) \
  X(VALUE, int32_t, energy_index) \
  X(VALUE, orr_real, stiffness)

/* The items are this rank's own atoms. */
ORR_ITEM_OP(pull, PULL_FIELDS) {
  const orr_vec d = orr_separation(args->box->tick, args->position[item], args->anchor[item]);
  const orr_vec force = orr_times(-args->stiffness, d);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[item], force);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)(-orr_dot(d, force) / 2));
  orr_tensor virial = orr_zero_tensor();
  orr_add_outer(&virial, d, force);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}
