/* kernels.h: a trial change of the box, and its acceptance by the rule of Metropolis. */
#include "../coupling.h"
#include <orrery/kernel/domains.h>

/* The most that a trial changes the logarithm of an edge. Only a gas comes near it. */
#define LARGEST_STRAIN 0.03
#define WANTED_ACCEPTANCE 0.35

/* What is remembered of one way in which the box can change. Strains are drawn evenly within `reach` of zero. */
typedef struct {
  double reach, trials;
} move_size;

typedef struct {
  orr_box box; /* before the trial */
  double potential;
  int32_t mode, is_rejected;
} trial_record;

#define TRIAL_FIELDS(X)            \
  BATH_FIELDS(X)                   \
  X(READS, orr_sum, energy)        \
  X(VALUE, int32_t, energy_count)  \
  X(WRITES, orr_box, box)          \
  X(WRITES, move_size, move_sizes) \
  X(WRITES, trial_record, trial)

ORR_FUNCTION double potential_of(const orr_sum *energy, int count) {
  double total = 0;
  for (int k = 0; k < count; k++) total += orr_sum_value(energy[k]);
  return total;
}

/* x chooses the axes, y the strain, and z decides. */
#define TRIAL_BITS(args) orr_random_bits(orr_random_at((args)->seed, ORR_RANDOM_BAROSTAT, (args)->launch.step), 0)

#define PROPOSE_FIELDS(X) TRIAL_FIELDS(X) X(WRITES, box_scaling, scaling)
ORR_SCALAR_OP(propose_box, PROPOSE_FIELDS) {
  const orr_bits bits = TRIAL_BITS(args);
  const int mode = orr_cell_of(bits.x, args->coupling + 1);
  const trial_record trial = {*args->box, potential_of(args->energy, args->energy_count), mode, 0};
  *args->trial = trial;
  const double reach = fmin(args->move_sizes[mode].reach, LARGEST_STRAIN);
  stretch factors = {1, 1, 1};
  set_factor(&factors, axes_of(args->coupling, mode), exp(reach * (2 * (double)orr_uniform(bits.y) - 1)));
  *args->scaling = stretch_box(args->box, factors);
}

/* The changes die away, so that detailed balance holds in the long run. */
ORR_FUNCTION void adapt(move_size *size, bool is_accepted) {
  const double gain = 5 / (10 + size->trials++);
  size->reach = fmin(size->reach * exp(gain * ((is_accepted ? 1 : 0) - WANTED_ACCEPTANCE)), LARGEST_STRAIN);
}

#define JUDGE_FIELDS(X) TRIAL_FIELDS(X) X(VALUE, int32_t, body_count) X(WRITES, double, work)
ORR_SCALAR_OP(judge_box, JUDGE_FIELDS) {
  const orr_box *before = &args->trial->box, *after = args->box;
  const double change = potential_of(args->energy, args->energy_count) - args->trial->potential;
  const double expansion = (double)ORR_RAMP_NOW(args, bath->pressure) * (volume_of(after) - volume_of(before)) -
                           (double)ORR_RAMP_NOW(args, bath->surface_tension) * (area_of(after) - area_of(before));
  /* A factor V for each body, and one more since trials are even in ln V. */
  const double log_weight = (args->body_count + 1) * log(volume_of(after) / volume_of(before));
  const double thermal_energy = ORR_BOLTZMANN * (double)ORR_RAMP_NOW(args, bath->temperature);
  const bool is_accepted = change + expansion / ORR_BAR_PER_PRESSURE <
                           thermal_energy * (log_weight - log((double)orr_uniform(TRIAL_BITS(args).z)));
  adapt(args->move_sizes + args->trial->mode, is_accepted);
  args->trial->is_rejected = !is_accepted;
  if (is_accepted)
    *args->work += change;
  else
    *args->box = *before;
}

#define SAVE_FIELDS(X)         \
  X(READS, orr_site, position) \
  X(READS, int32_t, image) X(WRITES, orr_site, saved_position) X(WRITES, int32_t, saved_image)
ORR_ITEM_OP(save_atom, SAVE_FIELDS) {
  args->saved_position[item] = args->position[item];
  ORR_UNROLLED (int64_t k = 0; k < 3; k++)
    args->saved_image[3 * (int64_t)item + k] = args->image[3 * (int64_t)item + k];
}

#define SAVED_FIELDS(X) X(READS, orr_site, saved_position) X(READS, int32_t, saved_image)
#define SHAPE_FIELDS(X) X(READS, orr_box, box) X(READS, box_scaling, scaling)

/* Positions are fractions of the box and have grown with it. This takes that back within each group. */
ORR_GROUP_OP(keep_group_shape, SHAPE_FIELDS) {
  orr_vec arm[ORR_GROUP_SIZE];
  orr_arms_of(group, args->box->tick, arm);
  ORR_EACH_ATOM (group, k) group->atom[k].displacement = by_axis(args->scaling->shrinkage, arm[k]);
}

/* The `pivot` is the id of the atom that carries this one's net, or -1. `shift` counts the box vectors that bring the
 * two into one piece. */
typedef struct {
  int32_t pivot, shift[3];
} net_member;

ORR_FUNCTION orr_real ticks_apart(orr_unsigned to, orr_unsigned from, int32_t boxes) {
  return ORR_R((double)to - (double)from + ORR_TICKS * boxes);
}

#define NET_FIELDS(X) ORR_DOMAIN_FIELDS(X) SHAPE_FIELDS(X) SAVED_FIELDS(X) X(READS, net_member, net_members)
ORR_ATOM_OP(keep_net_shape, NET_FIELDS) {
  const net_member member = args->net_members[atom->index];
  if (member.pivot < 0) return;
  const int carrier = ORR_ATOM_OF(args, member.pivot);
  const orr_site pivot = args->saved_position[carrier];
  const int32_t *to = args->saved_image + (int64_t)3 * atom->index, *from = args->saved_image + (int64_t)3 * carrier;
  const orr_vec ticks = orr_vector(ticks_apart(atom->site.x, pivot.x, to[0] - from[0] + member.shift[0]),
                                   ticks_apart(atom->site.y, pivot.y, to[1] - from[1] + member.shift[1]),
                                   ticks_apart(atom->site.z, pivot.z, to[2] - from[2] + member.shift[2]));
  atom->displacement = by_axis(args->scaling->shrinkage, orr_transform(args->box->tick, ticks));
}

#define RESTORE_FIELDS(X) \
  SAVED_FIELDS(X) X(READS, trial_record, trial) X(WRITES, orr_site, position) X(WRITES, int32_t, image)
ORR_ATOM_OP(restore_atom, RESTORE_FIELDS) {
  if (!args->trial->is_rejected) return;
  args->position[atom->index] = atom->site = args->saved_position[atom->index];
  ORR_UNROLLED (int k = 0; k < 3; k++)
    args->image[(int64_t)3 * atom->index + k] = args->saved_image[(int64_t)3 * atom->index + k];
}
