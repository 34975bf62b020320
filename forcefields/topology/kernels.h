/* kernels.h: adds the dispersion correction at the present volume. */
#include <orrery/kernel.h>

#define TAIL_FIELDS(X)          \
  ORR_ENERGY_FIELDS(X)          \
  X(READS, orr_box, box)        \
  X(VALUE, double, tail_energy) \
  X(VALUE, double, tail_virial) \
  X(VALUE, int32_t, energy_index)

ORR_SCALAR_OP(add_tail, TAIL_FIELDS) {
  const double volume = args->box->edges[0] * args->box->edges[1] * args->box->edges[2];
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, args->tail_energy / volume);
  if (args->wants_virial)
    for (int axis = 0; axis < 3; axis++) orr_add_to_sum(args->virial + axis, args->tail_virial / volume);
}
