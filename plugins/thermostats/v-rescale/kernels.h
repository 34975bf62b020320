/* kernels.h: the stochastic velocity rescaling of Bussi, Donadio and Parrinello (2007). */
#include "../rescaling.h"
#include <orrery/kernel/random.h>

enum { DRAWS_PER_BATH = 1 << 16 };

/* Draws the kinetic energy one period later, exactly, as if each of the momenta had followed a Langevin equation.
 * Take one of them to lie along the present velocities; the others then start from zero. */
#define CHOOSE_FIELDS(X) BATH_FIELDS(X) X(VALUE, int64_t, seed)
ORR_SCALAR_OP(choose_scale, CHOOSE_FIELDS) {
  const orr_random random = orr_random_at(args->seed, ORR_RANDOM_THERMOSTAT, args->launch.step);
  const int first_draw = args->bath * DRAWS_PER_BATH;
  const double energy = KINETIC_OF(args), memory = exp(-PERIOD_OF(args) / args->tau);
  const double gain = (1 - memory) * THERMAL_ENERGY_OF(args) / 2;
  const double along = sqrt(memory * energy) + sqrt(gain) * (double)orr_normal_vector(random, first_draw).x;
  const double drawn = along * along + gain * orr_chi_squared(random, first_draw + 1, args->degrees - 1);
  settle_on_scale(energy > 0 ? ORR_R(sqrt(drawn / energy)) : 1, energy, args->velocity_scale + args->bath, args->work);
}
