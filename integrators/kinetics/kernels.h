/* kernels.h: makes starting velocities, and measures the sums "kinetic" of kernel/thermo.h. */
#include <orrery/kernel.h>
#include <orrery/kernel/domains.h>
#include <orrery/kernel/group_loop.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

#define DRAW_FIELDS(X) ORR_DOMAIN_FIELDS(X) X(VALUE, orr_real, thermal_energy) X(VALUE, int64_t, seed)
ORR_ATOM_OP(draw_velocity, DRAW_FIELDS) {
  const orr_random random = orr_random_at(args->seed, ORR_RANDOM_VELOCITIES, args->launch.step);
  const orr_vec normal = orr_normal_vector(random, ORR_ID_OF(args, atom->index));
  atom->velocity = orr_times(orr_sqrt(args->thermal_energy * atom->inverse_mass), normal);
}

/* Turns time round, and proposes a step that way. */
#define REVERSE_FIELDS(X) X(VALUE, orr_real, timestep)
ORR_ATOM_OP(reverse, REVERSE_FIELDS) {
  atom->velocity = orr_times(-1, atom->velocity);
  atom->displacement = orr_times(args->timestep, atom->velocity);
}

ORR_ATOM_OP(undo_half_kick, REVERSE_FIELDS) {
  atom->velocity = orr_plus_times(atom->velocity, -args->timestep / 2 * atom->inverse_mass, atom->force);
}

/* `half_target` is half of the kinetic energy wanted, since one measurement adds half. */
#define SCALE_FIELDS(X) X(READS, orr_sum, kinetic) X(VALUE, double, half_target)
ORR_ATOM_OP(scale_velocity, SCALE_FIELDS) {
  const double measured = orr_sum_value(args->kinetic[ORR_KINETIC_ENERGY]);
  if (measured > 0) atom->velocity = orr_times(ORR_R(sqrt(args->half_target / measured)), atom->velocity);
}

#define KEEP_FIELDS(X) X(WRITES, orr_vec, kept_velocity)
ORR_ATOM_OP(keep_velocity, KEEP_FIELDS) {
  args->kept_velocity[atom->index] = atom->velocity;
}
ORR_ATOM_OP(restore_velocity, KEEP_FIELDS) {
  atom->velocity = args->kept_velocity[atom->index];
}

ORR_FUNCTION double half_energy(const orr_group *group) {
  return (double)(orr_kinetic_energy_of(group) / 2);
}

ORR_FUNCTION orr_tensor half_flux(const orr_group *group) {
  const orr_centre centre = orr_centre_of(group);
  orr_tensor flux = orr_zero_tensor();
  orr_add_outer(&flux, orr_times(centre.mass / 2, centre.velocity), centre.velocity);
  return flux;
}

ORR_FUNCTION orr_tensor half_flux_and_forces(const orr_group *group, const orr_box *box) {
  orr_tensor tensor = half_flux(group);
  orr_vec arm[ORR_GROUP_SIZE];
  orr_arms_of(group, box->tick, arm);
  ORR_EACH_ATOM (group, k) {
    const orr_vec half = orr_times(ORR_R(-0.5), group->atom[k].force); /* for the symmetric part: torques drop out */
    orr_add_outer(&tensor, arm[k], half);
    orr_add_outer(&tensor, half, arm[k]);
  }
  return tensor;
}

#define ENERGY_FIELDS(X) X(ADDS, orr_sum, kinetic)
#define TENSOR_FIELDS(X) X(ADDS, orr_sum, kinetic) X(READS, orr_box, box)

#if !ORR_GPU
#include "measure_cpu.h"
#else
ORR_GROUP_OP(measure_energy, ENERGY_FIELDS) {
  orr_add_to_sum(args->kinetic + ORR_KINETIC_ENERGY, half_energy(group));
}

ORR_GROUP_OP(measure_flux_and_forces, TENSOR_FIELDS) {
  orr_add_tensor(args->kinetic + ORR_GROUP_TENSOR, half_flux_and_forces(group, args->box));
}

ORR_GROUP_OP(measure_flux, ENERGY_FIELDS) {
  orr_add_tensor(args->kinetic + ORR_GROUP_TENSOR, half_flux(group));
}
#endif
