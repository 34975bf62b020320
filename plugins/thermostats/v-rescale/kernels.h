/* kernels.h: the stochastic velocity rescaling of Bussi, Donadio and Parrinello (2007). */
#include <orrery/kernel.h>
#include <orrery/kernel/ramp.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* Draws the kinetic energy one period later, exactly, as if each of the momenta had followed a Langevin equation.
 * Take one of them to lie along the present velocities; the others then start from zero. */
#define CHOOSE_FIELDS(X)                                                        \
  X(READS, orr_sum, kinetic)                                                    \
  X(WRITES, orr_real, velocity_scale)                                           \
  X(VALUE, double, memory) /* the share of kinetic energy kept over a period */ \
  X(VALUE, orr_ramp, bath_temperature)                                          \
  X(VALUE, int64_t, first_step) X(VALUE, double, degrees_of_freedom) X(VALUE, int64_t, seed)
ORR_SCALAR_OP(choose_scale, CHOOSE_FIELDS) {
  const orr_random random = orr_random_at(args->seed, ORR_RANDOM_THERMOSTAT, args->launch.step);
  const double energy = orr_sum_value(args->kinetic[ORR_KINETIC_ENERGY]);
  const double gain = (1 - args->memory) * ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, bath_temperature) / 2;
  const double along = sqrt(args->memory * energy) + sqrt(gain) * (double)orr_normal_vector(random, 0).x;
  const double drawn = along * along + gain * orr_chi_squared(random, 1, args->degrees_of_freedom - 1);
  *args->velocity_scale = energy > 0 ? ORR_R(sqrt(drawn / energy)) : 1;
}

/* The displacement stays, since a scaled one would break the constraints. */
#define RESCALE_FIELDS(X) X(READS, orr_real, velocity_scale)
ORR_ATOM_OP(rescale, RESCALE_FIELDS) {
  atom->velocity = orr_times(*args->velocity_scale, atom->velocity);
}
