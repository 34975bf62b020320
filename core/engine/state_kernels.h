/* state_kernels.h: the core's operations, which carry groups between the state arrays and a pass. */
#include <orrery/kernel.h>
#include <orrery/kernel/group_loop.h>

#include "domains/layout.h"

#include "domains/message_kernels.h"
#include "domains/selection_kernels.h"

#include "domains/partition_kernels.h"

typedef struct ORR_ALIGNED(16) {
  orr_vec velocity;
  orr_real inverse_mass;
} stored_velocity;

/* No step of a sound run moves an atom this far (nm). */
#define LONGEST_MOVE ORR_R(1)

#define LOAD_FIELDS(X)                \
  X(CONSTANT, int32_t, is_divided)    \
  X(READS, int32_t, group_atoms)      \
  X(READS, orr_site, position)        \
  X(READS, stored_velocity, velocity) \
  X(READS, int32_t, slot_of_atom)
ORR_ARGUMENTS(load_group, LOAD_FIELDS)

/* See upload_groups. */
ORR_FUNCTION const int32_t *members_of(const load_group_args *args, int index) {
  return args->group_atoms + (args->is_divided ? (int64_t)GROUP_ROW * index : index);
}

ORR_FUNCTION int64_t member_stride(const load_group_args *args) {
  return args->is_divided ? 1 : args->launch.count;
}

ORR_FUNCTION int number_of_group(const load_group_args *args, int index) {
  return args->is_divided ? members_of(args, index)[GROUP_ROW - 1] : index;
}

#if ORR_GPU
ORR_FUNCTION void load_group_at(const load_group_args *args, orr_group *group, int index) {
  group->index = number_of_group(args, index);
  group->size = 0;
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) {
    orr_atom *atom = &group->atom[k];
    const int member = members_of(args, index)[k * member_stride(args)];
    group->size += member >= 0;
    atom->index = k == 0 || member >= 0 ? member : group->atom[0].index;
    const stored_velocity stored = args->velocity[atom->index];
    atom->site = args->position[atom->index];
    atom->slot = args->slot_of_atom[atom->index];
    atom->velocity = stored.velocity;
    atom->inverse_mass = stored.inverse_mass;
    atom->force = atom->displacement = orr_vector(0, 0, 0);
  }
}
ORR_FUNCTION void load_group(const load_group_args *args, orr_group *group) {
  load_group_at(args, group, group->index);
}
#else
typedef orr_real real_quad __attribute__((vector_size(4 * sizeof(orr_real)), aligned(sizeof(orr_real)), may_alias));
enum { LOAD_AHEAD = 128 }; /* atoms; a block is too short for the processor to see the pattern */

/* It writes whole quads: velocity, force and displacement are consecutive. */
ORR_FUNCTION void load_atom(const load_group_args *args, orr_atom *atom, int index) {
  const real_quad stored = *(const real_quad *)(args->velocity + index), zero = {0, 0, 0, 0};
  real_quad *motion = (real_quad *)&atom->velocity;
  atom->site = args->position[index];
  motion[0] = __builtin_shufflevector(stored, zero, 0, 1, 2, 7), motion[1] = zero;
  atom->displacement.z = 0, atom->inverse_mass = stored[3];
  atom->index = index, atom->slot = args->slot_of_atom[index];
}

/* Copies are made afterwards, since reading back an atom that has just been written would stall. */
ORR_FUNCTION void load_block(const load_group_args *args, orr_group *groups, int begin, int end) {
  const int64_t stride = member_stride(args);
  for (int index = begin; index < end; index++) {
    const int32_t *member = members_of(args, index);
    __builtin_prefetch(args->position + *member + LOAD_AHEAD),
        __builtin_prefetch(args->velocity + *member + LOAD_AHEAD);
    orr_group *group = groups + (index - begin);
    int size = 0;
    for (; size < ORR_GROUP_SIZE && member[size * stride] >= 0; size++)
      load_atom(args, group->atom + size, member[size * stride]);
    group->index = number_of_group(args, index), group->size = size;
  }
  for (orr_group *group = groups; group < groups + (end - begin); group++)
    ORR_UNROLLED (int k = 1; k < ORR_GROUP_SIZE; k++)
      if (k >= group->size) group->atom[k] = group->atom[0];
}
#endif
ORR_REGISTER(load_group, load_group, LOAD_FIELDS, ORR_GROUP_SHAPE, NULL, load_block(args, groups, begin, end))

#define TAKE_FIELDS(X)            \
  X(WRITES, orr_fixed, force)     \
  X(WRITES, int64_t, force_spill) \
  X(VALUE, int32_t, slot_count)   \
  X(CONSTANT, int32_t, clears)
ORR_ARGUMENTS(take_forces, TAKE_FIELDS)
#if !ORR_GPU
/* Slots are scattered, so a block's are all requested first. */
ORR_FUNCTION void take_block(const take_forces_args *args, void (*take)(const take_forces_args *, orr_group *),
                             orr_group *groups, int count) {
  for (const orr_group *group = groups; group < groups + count; group++)
    ORR_EACH_ATOM (group, k) __builtin_prefetch(args->force + orr_force_index(0, group->atom[k].slot, 0));
  for (orr_group *group = groups; group < groups + count; group++) take(args, group);
}
#endif
ORR_GROUP_OP_THROUGH(take_block, take_forces, take_forces, TAKE_FIELDS) {
  const bool spilled = args->launch.status->spilled;
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) {
    if (!ORR_GPU && k >= group->size) break;
    const int slot = group->atom[k].slot;
    const orr_vec counts = orr_vector((orr_real)args->force[orr_force_index(args->slot_count, slot, 0)],
                                      (orr_real)args->force[orr_force_index(args->slot_count, slot, 1)],
                                      (orr_real)args->force[orr_force_index(args->slot_count, slot, 2)]);
    group->atom[k].force = orr_times(1 / ORR_FORCE_SCALE, counts);
  }
  ORR_EACH_ATOM (group, k) {
    ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
      if (args->clears) args->force[orr_force_index(args->slot_count, group->atom[k].slot, axis)] = 0;
    }
  }
  if (!spilled) return;
  ORR_EACH_ATOM (group, k) {
    int64_t *spill = args->force_spill + (int64_t)3 * group->atom[k].slot;
    const orr_vec counts = orr_vector((orr_real)spill[0], (orr_real)spill[1], (orr_real)spill[2]);
    group->atom[k].force = orr_plus_times(group->atom[k].force, ORR_R(1 / ORR_SPILL_SCALE), counts);
    spill[0] = spill[1] = spill[2] = 0;
  }
}

typedef struct ORR_ALIGNED(16) {
  orr_fixed word[4];
} force_quad;

#define CLEAR_FORCE_FIELDS(X) X(WRITES, force_quad, force)
ORR_ITEM_OP(clear_forces, CLEAR_FORCE_FIELDS) {
  const force_quad zero = {{0, 0, 0, 0}};
  args->force[item] = zero;
}

#define SUSPEND_FIELDS(X) X(WRITES, orr_pending, pending)
ORR_ATOM_OP(suspend, SUSPEND_FIELDS) {
  const orr_pending kept = {atom->velocity, atom->force, atom->displacement};
  args->pending[atom->index] = kept;
}

#define RESUME_FIELDS(X) X(READS, orr_pending, pending)
ORR_GROUP_OP(resume, RESUME_FIELDS) {
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) {
    if (!ORR_GPU && k >= group->size) break;
    orr_atom *atom = &group->atom[k];
    const orr_pending kept = args->pending[atom->index];
    atom->velocity = kept.velocity, atom->force = kept.force, atom->displacement = kept.displacement;
  }
}

#define STORE_FIELDS(X) X(WRITES, stored_velocity, velocity)
ORR_ATOM_OP(store_velocity, STORE_FIELDS) {
  const stored_velocity stored = {atom->velocity, atom->inverse_mass};
  if (atom->inverse_mass > 0) args->velocity[atom->index] = stored;
}

#define MOVE_FIELDS(X) X(READS, orr_box, box) X(WRITES, orr_site, position) X(WRITES, int32_t, image)
ORR_GROUP_OP(move, MOVE_FIELDS) {
  const orr_triangle inverse = args->box->inverse;
  ORR_EACH_ATOM (group, k) {
    orr_atom *atom = &group->atom[k];
    const orr_vec ticks = orr_transform(inverse, atom->displacement);
    /* A copy stays in a CPU's registers, where reading back a site that was written word by word would stall. */
    orr_site site = {atom->site.x, atom->site.y, atom->site.z, atom->site.charge};
    orr_shift_site(&site, orr_round(ticks.x), orr_round(ticks.y), orr_round(ticks.z), atom->index, args->position,
                   args->image);
    atom->site = site;
    if (!(orr_dot(atom->displacement, atom->displacement) < LONGEST_MOVE * LONGEST_MOVE))
      orr_raise(args->launch, ORR_FAULT_SPEED, atom->index, 0);
  }
}

#define SWAP_FIELDS(X)                 \
  X(READS, orr_real, velocity_factor)  \
  X(WRITES, orr_box, box)              \
  X(WRITES, orr_box, other_box)        \
  X(WRITES, orr_site, position)        \
  X(WRITES, orr_site, other_position)  \
  X(WRITES, int32_t, image)            \
  X(WRITES, int32_t, other_image)      \
  X(WRITES, stored_velocity, velocity) \
  X(WRITES, stored_velocity, other_velocity)
/* Each simulation keeps its charges and masses, and its frozen atoms stay at rest. */
ORR_ITEM_OP(swap_states, SWAP_FIELDS) {
  const orr_site own = args->position[item], other = args->other_position[item];
  const orr_site comes = {other.x, other.y, other.z, own.charge}, goes = {own.x, own.y, own.z, other.charge};
  args->position[item] = comes, args->other_position[item] = goes;
  for (int64_t k = (int64_t)3 * item; k < (int64_t)3 * item + 3; k++) {
    const int32_t image = args->image[k];
    args->image[k] = args->other_image[k], args->other_image[k] = image;
  }
  const stored_velocity mine = args->velocity[item], theirs = args->other_velocity[item];
  args->velocity[item].velocity = orr_times(mine.inverse_mass > 0 ? 1 / *args->velocity_factor : 0, theirs.velocity);
  args->other_velocity[item].velocity = orr_times(theirs.inverse_mass > 0 ? *args->velocity_factor : 0, mine.velocity);
  if (item > 0) return;
  const orr_box box = *args->box;
  *args->box = *args->other_box, *args->other_box = box;
}

#define SCALE_FIELDS(X) X(READS, orr_real, velocity_factor) X(WRITES, stored_velocity, velocity)
ORR_ITEM_OP(scale_velocities, SCALE_FIELDS) {
  args->velocity[item].velocity = orr_times(*args->velocity_factor, args->velocity[item].velocity);
}

#define CLEAR_FIELDS(X) X(WRITES, int64_t, words)
ORR_ITEM_OP(clear_sums, CLEAR_FIELDS) {
  args->words[item] = 0;
}

#define BOX_FIELDS(X) X(WRITES, orr_box, box)
ORR_SCALAR_OP(refresh_box, BOX_FIELDS) {
  orr_refresh_box(args->box);
}
