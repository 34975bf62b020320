/* kernels.h: the leapfrog step before constraints. */
#include <orrery/kernel.h>

#define LEAP_FIELDS(X) X(VALUE, orr_real, timestep)
ORR_ATOM_OP(leap, LEAP_FIELDS) {
  atom->velocity = orr_plus_times(atom->velocity, args->timestep * atom->inverse_mass, atom->force);
  atom->displacement = orr_times(args->timestep, atom->velocity);
}
