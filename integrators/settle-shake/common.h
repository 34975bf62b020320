/* common.h: what the two solvers share. */
#ifndef SETTLE_SHAKE_COMMON_H
#define SETTLE_SHAKE_COMMON_H

#include "faults.h"
#include <orrery/kernel.h>

/* Each operation serves the groups from `first` up to `end`. */
#define RANGE_FIELDS(X) X(READS, orr_box, box) X(VALUE, int32_t, first) X(VALUE, int32_t, end)
#define IN_RANGE(args, group) ((group)->index >= (args)->first && (group)->index < (args)->end)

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

/* Scales `bond` to `length`. False if it is so far off that the coordinates cannot belong to this topology. */
ORR_FUNCTION bool resize(orr_vec *bond, orr_real length) {
  const orr_real ratio = orr_sqrt(orr_dot(*bond, *bond)) / length;
  *bond = orr_times(1 / ratio, *bond);
  return ratio > ORR_R(0.01) && ratio < 4;
}

#endif
