/* common.h: what the solvers share. */
#ifndef CONSTRAINTS_COMMON_H
#define CONSTRAINTS_COMMON_H

#include "layout.h"
#include <orrery/kernel.h>
#include <orrery/kernel/group_loop.h>

/* Each operation serves the groups from `first` up to `end`. */
#define RANGE_FIELDS(X) X(READS, orr_box, box) X(VALUE, int32_t, first) X(VALUE, int32_t, end)
#define IN_RANGE(args, group) ((group)->index >= (args)->first && (group)->index < (args)->end)

/* A vector lane cannot raise a fault, so on a CPU the solver marks its copy of the group, and the loop raises it. */
#if ORR_GPU
#define LEAVE_UNSOLVED(args, group) orr_raise((args)->launch, FAULT_UNSOLVED, (group)->atom[0].index, 0)
#else
#define LEAVE_UNSOLVED(args, group) ((group)->size = 0)
#define IS_UNSOLVED(group) ((group)->size == 0)
#endif

/* The displacement follows from the rounded change of velocity, so that the two cannot disagree steadily. */
ORR_FUNCTION void push(orr_atom *atom, orr_vec impulse, orr_real timestep, bool moves) {
  const orr_vec change = orr_times(atom->inverse_mass, impulse);
  atom->velocity = orr_plus(atom->velocity, change);
  if (moves) atom->displacement = orr_plus_times(atom->displacement, timestep, change);
}

/* Half of |bond + change|^2 - length^2, without the rounding of bond + change. */
ORR_FUNCTION orr_real excess(orr_vec bond, orr_vec change, orr_real length_squared) {
  return ORR_R(0.5) * (orr_dot(bond, bond) - length_squared) +
         orr_dot(orr_plus_times(bond, ORR_R(0.5), change), change);
}

/* False for a bond so far from its length that the coordinates cannot belong to this topology. */
ORR_FUNCTION bool is_plausible(orr_vec bond, orr_real length_squared) {
  const orr_real squared = orr_dot(bond, bond);
  return squared > ORR_R(1e-4) * length_squared && squared < 16 * length_squared;
}

/* Scales `bond` to `length`, and tells whether it was plausible. */
ORR_FUNCTION bool resize(orr_vec *bond, orr_real length) {
  const bool was_plausible = is_plausible(*bond, length * length);
  *bond = orr_times(length / orr_sqrt(orr_dot(*bond, *bond)), *bond);
  return was_plausible;
}

#endif
