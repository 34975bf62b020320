/* kernels.h: the operations, for the CPU and the GPU alike. The first `pair_count` groups are the constrained pairs. */
#include <orrery/kernel.h>

#define FIELDS(X) \
  X(READS, orr_box, box) X(READS, orr_real, lengths) X(VALUE, int32_t, pair_count) X(VALUE, orr_real, timestep)

/* Changes the velocity of b relative to a, and keeps their momentum. It adds what that does in `time` to their moves.
 */
ORR_FUNCTION void push_apart(orr_atom *a, orr_atom *b, orr_vec change, orr_real time) {
  const orr_real share = a->inverse_mass / (a->inverse_mass + b->inverse_mass);
  a->velocity = orr_plus_times(a->velocity, -share, change);
  b->velocity = orr_plus_times(b->velocity, 1 - share, change);
  a->displacement = orr_plus_times(a->displacement, -share * time, change);
  b->displacement = orr_plus_times(b->displacement, (1 - share) * time, change);
}

/* Solves |moved + x bond| = length for the smaller x. */
ORR_GROUP_OP(constrain_move, FIELDS) {
  if (group->index >= args->pair_count) return;
  orr_atom *a = &group->atom[0], *b = &group->atom[1];
  const orr_vec bond = orr_separation(args->box->tick, b->site, a->site);
  const orr_vec moved = orr_plus(bond, orr_minus(b->displacement, a->displacement));
  const orr_real length = args->lengths[group->index], along = orr_dot(moved, bond);
  const orr_real excess = orr_dot(moved, moved) - length * length,
                 square = along * along - orr_dot(bond, bond) * excess;
  if (!(square > 0 && along > 0))
    orr_raise(args->launch, 1, a->index, 0);
  else
    push_apart(a, b, orr_times(-excess / (along + orr_sqrt(square)) / args->timestep, bond), args->timestep);
}

ORR_GROUP_OP(constrain_velocity, FIELDS) {
  if (group->index >= args->pair_count) return;
  orr_atom *a = &group->atom[0], *b = &group->atom[1];
  const orr_vec bond = orr_separation(args->box->tick, b->site, a->site);
  push_apart(a, b, orr_times(-orr_dot(orr_minus(b->velocity, a->velocity), bond) / orr_dot(bond, bond), bond), 0);
}
