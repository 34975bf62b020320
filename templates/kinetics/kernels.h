/* kernels.h: the operations, for the CPU and the GPU alike. */
#include <orrery/kernel.h>
#include <orrery/kernel/domains.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* With the id as the key, an atom gets the same numbers on any rank. */
#define DRAW_FIELDS(X) ORR_DOMAIN_FIELDS(X) X(VALUE, orr_real, thermal_energy) X(VALUE, int64_t, seed)
ORR_ATOM_OP(draw, DRAW_FIELDS) {
  const orr_vec normal =
      orr_normal_vector(orr_random_at(args->seed, ORR_RANDOM_VELOCITIES, 0), ORR_ID_OF(args, atom->index));
  atom->velocity = orr_times(orr_sqrt(args->thermal_energy * atom->inverse_mass), normal);
}

/* A step measures twice, half a step before and after, and each adds half. */
#define MEASURE_FIELDS(X) X(ADDS, orr_sum, kinetic)
ORR_ATOM_OP(measure, MEASURE_FIELDS) {
  const orr_real energy = orr_mass(atom) * orr_dot(atom->velocity, atom->velocity) / 2;
  orr_add_to_sum(args->kinetic + ORR_KINETIC_ENERGY, (double)(energy / 2));
}
