/* kernels.h: the operations, for the CPU and the GPU alike. */
#include <orrery/kernel/atom_lists.h>

ORR_ATOM_LIST_OPERATIONS

#define COHERE_FIELDS(X)          \
  ORR_ATOM_LIST_FIELDS(X)         \
  ORR_FORCE_FIELDS(X)             \
  ORR_ENERGY_FIELDS(X)            \
  X(VALUE, int32_t, energy_index) \
  X(VALUE, orr_real, strength)    \
  X(VALUE, orr_real, range)

/* The items are slots. Each adds the forces of its own energy, to itself and to its neighbors. */
ORR_ITEM_OP(cohere, COHERE_FIELDS) {
  const int count = args->neighbor_count[item];
  orr_real density = 0;
  for (int k = 0; k < count; k++) {
    const orr_vec d = ORR_TO_NEIGHBOR(args, item, k);
    const orr_real overlap = 1 - orr_sqrt(orr_dot(d, d)) / args->range;
    density += overlap * overlap * overlap;
  }
  if (!(density > 0)) return;
  const orr_real energy = -args->strength * orr_sqrt(density), slope = energy / (2 * density);
  orr_vec own_force = orr_vector(0, 0, 0);
  orr_tensor virial = orr_zero_tensor();
  for (int k = 0; k < count; k++) {
    const orr_vec d = ORR_TO_NEIGHBOR(args, item, k);
    const orr_real r = orr_sqrt(orr_dot(d, d)), overlap = 1 - r / args->range;
    const orr_vec force = orr_times(slope * 3 * overlap * overlap / (args->range * r), d);
    orr_add_force(ORR_FORCES_OF(args), ORR_NEIGHBOR(args, item, k), force);
    own_force = orr_plus_times(own_force, -1, force);
    orr_add_outer(&virial, d, force);
  }
  orr_add_force(ORR_FORCES_OF(args), item, own_force);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)energy);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}
