/* kernels.h: the operations, for the CPU and the GPU alike. The core adds `displacement` to the position. */
#include <orrery/kernel.h>

#define ADVANCE_FIELDS(X) X(VALUE, orr_real, timestep) X(VALUE, orr_real, speed_limit)
ORR_ATOM_OP(advance, ADVANCE_FIELDS) {
  const orr_vec velocity = orr_plus_times(atom->velocity, args->timestep * atom->inverse_mass, atom->force);
  const orr_real speed = orr_sqrt(orr_dot(velocity, velocity));
  atom->velocity = speed > args->speed_limit ? orr_times(args->speed_limit / speed, velocity) : velocity;
  atom->displacement = orr_times(args->timestep, atom->velocity);
}
