/* kernels.h: the operations, for the CPU and the GPU alike. */
#include <orrery/kernel.h>
#include <orrery/kernel/thermo.h>

#define SCALE_FIELDS(X)          \
  X(READS, orr_sum, kinetic)     \
  X(READS, orr_sum, virial)      \
  X(WRITES, orr_box, box)        \
  X(WRITES, orr_real, shrinkage) \
  X(VALUE, double, pressure)     \
  X(VALUE, double, response) /* the change of ln V for each bar */
ORR_SCALAR_OP(scale_box, SCALE_FIELDS) {
  double *edges = args->box->edges, trace = 0;
  for (int axis = 0; axis < 3; axis++)
    trace += orr_sum_value(args->virial[axis]) + orr_sum_value(args->kinetic[ORR_GROUP_TENSOR + axis]);
  const double pressure = ORR_BAR_PER_PRESSURE * trace / (3 * edges[0] * edges[1] * edges[2]);
  const double scale = exp(fmax(-0.01, fmin(args->response * (pressure - args->pressure) / 3, 0.01)));
  for (int k = 0; k < 6; k++) edges[k] *= scale;
  orr_refresh_box(args->box);
  *args->shrinkage = ORR_R(1 / scale - 1);
}

/* Positions are fractions of the box, and have grown with it. This takes that back within each constrained group. */
#define RIGID_FIELDS(X) X(READS, orr_box, box) X(READS, orr_real, shrinkage)
ORR_GROUP_OP(keep_groups_rigid, RIGID_FIELDS) {
  const orr_real shrinkage = *args->shrinkage;
  const orr_vec common = orr_times(-shrinkage, orr_centre_of(group).displacement);
  orr_vec arm[ORR_GROUP_SIZE];
  orr_arms_of(group, args->box->tick, arm);
  ORR_EACH_ATOM (group, k)
    group->atom[k].displacement = orr_plus_times(orr_plus(group->atom[k].displacement, common), shrinkage, arm[k]);
}
