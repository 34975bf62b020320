/* kernels.h: the operations, for the CPU and the GPU alike. Fields are bound by name to arrays and published numbers.
 */
#include <orrery/kernel.h>
#include <orrery/kernel/thermo.h>

#define CHOOSE_FIELDS(X)                                                      \
  X(READS, orr_sum, kinetic)                                                  \
  X(WRITES, orr_real, scale)                                                  \
  X(WRITES, double, work)                                                     \
  X(VALUE, double, share) /* of the way to the bath that one period covers */ \
  X(VALUE, double, bath_temperature)                                          \
  X(VALUE, double, degrees_of_freedom)
ORR_SCALAR_OP(choose_scale, CHOOSE_FIELDS) {
  const double energy = orr_sum_value(args->kinetic[ORR_KINETIC_ENERGY]);
  const double target = args->degrees_of_freedom * ORR_BOLTZMANN * args->bath_temperature / 2;
  *args->scale = energy > 0 ? ORR_R(sqrt(1 + args->share * (target / energy - 1))) : 1;
  *args->work += (double)(*args->scale * *args->scale - 1) * energy;
}

#define SCALE_FIELDS(X) X(READS, orr_real, scale)
ORR_ATOM_OP(scale_velocity, SCALE_FIELDS) {
  atom->velocity = orr_times(*args->scale, atom->velocity);
}
