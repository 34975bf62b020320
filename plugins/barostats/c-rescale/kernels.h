/* kernels.h: the stochastic cell rescaling of Bernetti and Bussi (2020), applied to the centres of groups. */
#include <orrery/kernel.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* The most that the logarithm of an edge changes at once. Only a system far from its pressure comes near it. */
#define LARGEST_STRAIN 0.01

/* With mu the factors on x, y and z: mu - 1 and 1 / mu - 1. */
typedef struct {
  orr_vec growth, shrinkage;
} box_scaling;

#define RESIZE_FIELDS(X)                                                   \
  X(READS, orr_sum, kinetic)                                               \
  X(READS, orr_sum, virial)                                                \
  X(WRITES, orr_box, box)                                                  \
  X(WRITES, box_scaling, scaling)                                          \
  X(VALUE, int32_t, semi_isotropic)                                        \
  X(VALUE, double, pressure)                                               \
  X(VALUE, double, response) /* compressibility x period / tau, in /bar */ \
  X(VALUE, double, bath_temperature)                                       \
  X(VALUE, int64_t, seed)
ORR_ARGUMENTS(resize_box, RESIZE_FIELDS)

/* The factor on the axes from `first` up to `end`, which follow the mean of their pressures. */
ORR_FUNCTION double common_scale(const resize_box_args *args, int first, int end, double volume, orr_real normal) {
  const int axes = end - first;
  double trace = 0;
  for (int axis = first; axis < end; axis++)
    trace += orr_sum_value(args->virial[axis]) + orr_sum_value(args->kinetic[ORR_GROUP_TENSOR + axis]);
  const double pressure = ORR_BAR_PER_PRESSURE * trace / (axes * volume);
  const double thermal_pressure = ORR_BAR_PER_PRESSURE * ORR_BOLTZMANN * args->bath_temperature / volume;
  const double strain = args->response / 3 * (pressure - args->pressure) +
                        sqrt(2 * args->response * thermal_pressure / (3 * axes)) * (double)normal;
  return exp(fmax(-LARGEST_STRAIN, fmin(strain, LARGEST_STRAIN)));
}

ORR_SCALAR_OP_ON(resize_box, resize_box, RESIZE_FIELDS) {
  double *edges = args->box->edges;
  const double volume = edges[0] * edges[1] * edges[2];
  const orr_vec normal = orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_BAROSTAT, args->launch.step), 0);
  const double lateral = common_scale(args, 0, args->semi_isotropic ? 2 : 3, volume, normal.x);
  const double vertical = args->semi_isotropic ? common_scale(args, 2, 3, volume, normal.z) : lateral;
  ORR_UNROLLED (int k = 0; k < 6; k++) edges[k] *= k == 2 ? vertical : lateral; /* only cz is a z component */
  orr_refresh_box(args->box);
  const box_scaling scaling = {{ORR_R(lateral - 1), ORR_R(lateral - 1), ORR_R(vertical - 1)},
                               {ORR_R(1 / lateral - 1), ORR_R(1 / lateral - 1), ORR_R(1 / vertical - 1)}};
  *args->scaling = scaling;
}

ORR_FUNCTION orr_vec by_axis(orr_vec factors, orr_vec v) {
  return orr_vector(factors.x * v.x, factors.y * v.y, factors.z * v.z);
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
