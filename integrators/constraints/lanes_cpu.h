/* lanes_cpu.h: a CPU solves a group in each lane of a vector. */
#ifndef CONSTRAINTS_LANES_CPU_H
#define CONSTRAINTS_LANES_CPU_H

#include <orrery/kernel/simd.h>

enum { ATOM_QUADS = sizeof(orr_atom) / sizeof(orr_quad) };
_Static_assert(sizeof(orr_atom) % sizeof(orr_quad) == 0, "atoms are read a quad at a time");

/* The words of one atom of each group. */
typedef struct {
  orr_int_lanes site[4];
  orr_real_lanes word[4 * (ATOM_QUADS - 1)];
} atom_lanes;

#define LANES_OF(atom, member) ((atom)->word + (offsetof(orr_atom, member) - sizeof(orr_site)) / sizeof(orr_real))

typedef struct {
  atom_lanes atom[ORR_GROUP_SIZE];
  orr_int_lanes unsolved;
} group_lanes;

/* Lanes past `count` repeat the last group. */
ORR_FUNCTION void load_lanes(const orr_group *groups, int count, int size, group_lanes *lanes) {
  uint32_t offsets[ORR_LANES];
  for (int lane = 0; lane < ORR_LANES; lane++)
    offsets[lane] = (uint32_t)(orr_min_int(lane, count - 1) * sizeof *groups);
  for (int k = 0; k < size; k++) {
    atom_lanes *atom = lanes->atom + k;
    const orr_sites site = orr_gather_sites(&groups->atom[k].site, offsets);
    atom->site[0].all = (orr_ints)site.x, atom->site[1].all = (orr_ints)site.y, atom->site[2].all = (orr_ints)site.z;
    ORR_UNROLLED (ptrdiff_t quad = 1; quad < ATOM_QUADS; quad++) {
      const orr_sites words = orr_gather_sites(&groups->atom[k].site + quad, offsets);
      orr_real_lanes *to = atom->word + 4 * (quad - 1);
      to[0].all = (orr_reals)words.x, to[1].all = (orr_reals)words.y, to[2].all = (orr_reals)words.z;
      to[3].all = words.charge;
    }
  }
}

ORR_FUNCTION orr_vec vector_in(const orr_real_lanes *axes, int lane) {
  return orr_vector(axes[0].lane[lane], axes[1].lane[lane], axes[2].lane[lane]);
}

ORR_FUNCTION void put_vector(orr_real_lanes *axes, int lane, orr_vec v) {
  axes[0].lane[lane] = v.x, axes[1].lane[lane] = v.y, axes[2].lane[lane] = v.z;
}

/* Only what solvers read. Atoms past `size` repeat the first. */
ORR_FUNCTION void take_lane(const group_lanes *lanes, int lane, int size, orr_group *group) {
  group->size = size;
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) {
    const atom_lanes *from = lanes->atom + (k < size ? k : 0);
    orr_atom *atom = &group->atom[k];
    atom->site.x = (orr_unsigned)from->site[0].lane[lane];
    atom->site.y = (orr_unsigned)from->site[1].lane[lane];
    atom->site.z = (orr_unsigned)from->site[2].lane[lane];
    atom->site.charge = 0;
    atom->velocity = vector_in(LANES_OF(from, velocity), lane);
    atom->displacement = vector_in(LANES_OF(from, displacement), lane);
    atom->inverse_mass = LANES_OF(from, inverse_mass)->lane[lane];
  }
}

ORR_FUNCTION void put_lane(group_lanes *lanes, int lane, int size, const orr_group *group) {
  lanes->unsolved.lane[lane] = IS_UNSOLVED(group) ? -1 : 0;
  ORR_UNROLLED (int k = 0; k < size; k++) {
    put_vector(LANES_OF(lanes->atom + k, velocity), lane, group->atom[k].velocity);
    put_vector(LANES_OF(lanes->atom + k, displacement), lane, group->atom[k].displacement);
  }
}

ORR_FUNCTION void store_lane(const group_lanes *lanes, int lane, int size, orr_group *group) {
  ORR_UNROLLED (int k = 0; k < size; k++) {
    group->atom[k].velocity = vector_in(LANES_OF(lanes->atom + k, velocity), lane);
    group->atom[k].displacement = vector_in(LANES_OF(lanes->atom + k, displacement), lane);
  }
}

/* Cuts a block of groups down to those from `first` up to `end`, and returns their number. */
ORR_FUNCTION int clip_block(orr_group **groups, int count, int first, int end) {
  if ((*groups)->index >= end || (*groups)[count - 1].index < first) return 0;
  while ((*groups)[count - 1].index >= end) count--;
  while (count > 0 && (*groups)->index < first) ++*groups, count--;
  return count;
}

#endif
