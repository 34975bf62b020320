/* kernels.h: the stochastic cell rescaling of Bernetti and Bussi (2020), applied to the centres of groups. */
#include "../coupling.h"

/* The most that the logarithm of an edge changes at once. Only a system far from its pressure comes near it. */
#define LARGEST_STRAIN 0.01

#define RESIZE_FIELDS(X)          \
  BATH_FIELDS(X)                  \
  X(READS, orr_sum, kinetic)      \
  X(READS, orr_sum, virial)       \
  X(WRITES, orr_box, box)         \
  X(WRITES, box_scaling, scaling) \
  X(WRITES, double, work)         \
  X(VALUE, double, response) /* compressibility x period / tau, in /bar */
ORR_ARGUMENTS(resize_box, RESIZE_FIELDS)

/* The sum of the axes' pressures, times the volume (kJ/mol): what the energy falls by, per unit of their strain. */
ORR_FUNCTION double push_along(const resize_box_args *args, axis_range axes) {
  double sum = 0;
  for (int axis = axes.first; axis < axes.end; axis++)
    sum += orr_sum_value(args->virial[axis]) + orr_sum_value(args->kinetic[ORR_GROUP_TENSOR + axis]);
  return sum;
}

/* The change in the logarithm of each of the axes, which follow the mean of their pressures. */
ORR_FUNCTION double strain_along(const resize_box_args *args, axis_range axes, orr_real normal) {
  const int count = axes.end - axes.first;
  const double volume = volume_of(args->box),
               pressure = ORR_BAR_PER_PRESSURE * push_along(args, axes) / (count * volume);
  const double tension = axes.end < 3 ? (double)ORR_RAMP_NOW(args, bath->surface_tension) : 0;
  const double wanted = (double)ORR_RAMP_NOW(args, bath->pressure) - tension / args->box->edges[2];
  const double thermal_pressure =
      ORR_BAR_PER_PRESSURE * ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, bath->temperature) / volume;
  const double strain = args->response / 3 * (pressure - wanted) +
                        sqrt(2 * args->response * thermal_pressure / (3 * count)) * (double)normal;
  return fmax(-LARGEST_STRAIN, fmin(strain, LARGEST_STRAIN));
}

ORR_SCALAR_OP_ON(resize_box, resize_box, RESIZE_FIELDS) {
  const orr_vec normal = orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_BAROSTAT, args->launch.step), 0);
  stretch factors = {1, 1, 1};
  for (int mode = 0; mode <= args->coupling; mode++) {
    const axis_range axes = axes_of(args->coupling, mode);
    const double strain = strain_along(args, axes, axes.first == 0 ? normal.x : axes.first == 1 ? normal.y : normal.z);
    set_factor(&factors, axes, exp(strain));
    *args->work -= push_along(args, axes) * strain;
  }
  *args->scaling = stretch_box(args->box, factors);
}

/* Positions are fractions of the box and have grown with it. This takes that back within each group. */
#define FOLLOW_FIELDS(X) X(READS, orr_box, box) X(READS, box_scaling, scaling)
ORR_GROUP_OP(follow_box, FOLLOW_FIELDS) {
  const box_scaling scaling = *args->scaling;
  const orr_centre centre = orr_centre_of(group);
  orr_vec arm[ORR_GROUP_SIZE];
  orr_arms_of(group, args->box->tick, arm);
  ORR_EACH_ATOM (group, k) {
    orr_atom *atom = &group->atom[k];
    const orr_vec shift = orr_plus(by_axis(scaling.shrinkage, arm[k]), by_axis(scaling.growth, centre.displacement));
    atom->displacement = orr_plus(atom->displacement, shift);
    atom->velocity = orr_plus(atom->velocity, by_axis(scaling.shrinkage, centre.velocity));
  }
}
