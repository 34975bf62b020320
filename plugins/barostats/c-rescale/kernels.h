/* kernels.h: the stochastic cell rescaling of Bernetti and Bussi (2020), applied to the centres of groups. */
#include <orrery/kernel.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* The most that ln V changes at once: 1 % of each edge. Only a system far from its pressure comes near it. */
#define LARGEST_STRAIN 0.03

/* With mu the factor on lengths: mu - 1 and 1 / mu - 1. */
typedef struct {
  orr_real growth, shrinkage;
} box_scaling;

#define RESIZE_FIELDS(X)                                                   \
  X(READS, orr_sum, kinetic)                                               \
  X(READS, orr_sum, virial)                                                \
  X(WRITES, orr_box, box)                                                  \
  X(WRITES, box_scaling, scaling)                                          \
  X(VALUE, double, pressure)                                               \
  X(VALUE, double, response) /* compressibility x period / tau, in /bar */ \
  X(VALUE, double, bath_temperature)                                       \
  X(VALUE, int64_t, seed)
ORR_SCALAR_OP(resize_box, RESIZE_FIELDS) {
  double *edges = args->box->edges;
  const double volume = edges[0] * edges[1] * edges[2];
  const double pressure =
      orr_pressure(orr_trace_of_sums(args->virial), orr_trace_of_sums(args->kinetic + ORR_GROUP_TENSOR), volume);
  const double thermal_pressure = ORR_BAR_PER_PRESSURE * ORR_BOLTZMANN * args->bath_temperature / volume;
  const double normal =
      (double)orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_BAROSTAT, args->launch.step), 0).x;
  const double strain =
      args->response * (pressure - args->pressure) + sqrt(2 * args->response * thermal_pressure) * normal;

  const double scale = exp(fmax(-LARGEST_STRAIN, fmin(strain, LARGEST_STRAIN)) / 3);
  ORR_UNROLLED (int k = 0; k < 6; k++) edges[k] *= scale;
  orr_refresh_box(args->box);
  const box_scaling scaling = {ORR_R(scale - 1), ORR_R(1 / scale - 1)};
  *args->scaling = scaling;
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
    const orr_vec shift = orr_plus_times(orr_times(scaling.shrinkage, arm[k]), scaling.growth, centre.displacement);
    atom->displacement = orr_plus(atom->displacement, shift);
    atom->velocity = orr_plus_times(atom->velocity, scaling.shrinkage, centre.velocity);
  }
}
