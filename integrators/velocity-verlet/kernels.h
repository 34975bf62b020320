/* kernels.h: the two half kicks of velocity Verlet that use one evaluation of the forces. */
#include <orrery/kernel.h>

#define KICK_FIELDS(X) X(VALUE, orr_real, timestep)
ORR_ATOM_OP(half_kick, KICK_FIELDS) {
  atom->velocity = orr_plus_times(atom->velocity, args->timestep / 2 * atom->inverse_mass, atom->force);
}

ORR_ATOM_OP(drift, KICK_FIELDS) {
  atom->displacement = orr_times(args->timestep, atom->velocity);
}

#define SHOW_FIELDS(X) X(WRITES, orr_vec, shown_velocity)
ORR_ATOM_OP(show_velocity, SHOW_FIELDS) {
  args->shown_velocity[atom->index] = atom->velocity;
}
