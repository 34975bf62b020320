/* thermo.h: centres of mass of groups, and temperature and pressure from the sums "kinetic".
 * Host code may include this after defining ORR_DOUBLE as 1. */
#ifndef ORRERY_KERNEL_THERMO_H
#define ORRERY_KERNEL_THERMO_H

#include <orrery/kernel/group.h>
#include <orrery/kernel/sum.h>

/* The sums "kinetic" (kJ/mol), which the kinetics plugin fills on steps with ORR_KINETIC. Each half step adds half. */
enum {
  ORR_KINETIC_ENERGY, /* of the motion that constraints leave free */
  /* With ORR_VIRIAL too, what turns the sums "virial" into pressure times volume, in the same order:
   * M V V of each group, less (r - R) F of each atom. Constraint forces within a group drop out, and those between
   * groups are in the virial. */
  ORR_GROUP_TENSOR,
  ORR_KINETIC_SUMS = ORR_GROUP_TENSOR + 6
};

/* In bar, from the traces (kJ/mol) of the virial and of the group tensor. */
ORR_FUNCTION double orr_pressure(double virial_trace, double group_trace, double volume) {
  return ORR_BAR_PER_PRESSURE * (virial_trace + group_trace) / (3 * volume);
}

ORR_FUNCTION orr_real orr_mass(const orr_atom *atom) {
  return atom->inverse_mass > 0 ? 1 / atom->inverse_mass : 0;
}

ORR_FUNCTION orr_real orr_kinetic_energy_of(const orr_group *group) {
  orr_real twice = 0;
  ORR_EACH_ATOM (group, k)
    twice += orr_mass(&group->atom[k]) * orr_dot(group->atom[k].velocity, group->atom[k].velocity);
  return twice / 2;
}

/* (1 - exp(-x)) / x, which is the mean of exp(-t) from 0 to x, with no loss of digits for small x. */
ORR_FUNCTION double orr_mean_decay(double x) {
  if (fabs(x) > 0.1) return (1 - exp(-x)) / x;
  double mean = 1;
  ORR_UNROLLED (int order = 10; order > 1; order--) mean = 1 - x * (1.0 / order) * mean;
  return mean;
}

/* A group's mass, and the motion of its centre of mass. */
typedef struct {
  orr_real mass;
  orr_vec velocity, displacement;
} orr_centre;

ORR_FUNCTION orr_centre orr_centre_of(const orr_group *group) {
  orr_centre centre = {0, {0, 0, 0}, {0, 0, 0}};
  ORR_EACH_ATOM (group, k) {
    const orr_real mass = orr_mass(&group->atom[k]);
    centre.mass += mass;
    centre.velocity = orr_plus_times(centre.velocity, mass, group->atom[k].velocity);
    centre.displacement = orr_plus_times(centre.displacement, mass, group->atom[k].displacement);
  }
  const orr_real share = centre.mass > 0 ? 1 / centre.mass : 0;
  centre.velocity = orr_times(share, centre.velocity);
  centre.displacement = orr_times(share, centre.displacement);
  return centre;
}

/* Each atom's position relative to its group's centre of mass. */
ORR_FUNCTION void orr_arms_of(const orr_group *group, orr_triangle tick, orr_vec arm[ORR_GROUP_SIZE]) {
#if !ORR_GPU
  if (group->size == 1) {
    ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) arm[k] = orr_vector(0, 0, 0);
    return;
  }
#endif
  orr_real total = 0;
  orr_vec moment = orr_vector(0, 0, 0);
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) {
    const orr_real mass = k < group->size ? orr_mass(&group->atom[k]) : 0;
    arm[k] = orr_separation(tick, group->atom[k].site, group->atom[0].site);
    moment = orr_plus_times(moment, mass, arm[k]);
    total += mass;
  }
  const orr_real share = total > 0 ? 1 / total : 0;
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) arm[k] = orr_plus_times(arm[k], -share, moment);
}

#endif
