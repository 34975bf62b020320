/* domains.h: between a rank's own numbers of atoms and their ids, which count in input order. See orrery/domains.h. */
#ifndef ORRERY_KERNEL_DOMAINS_H
#define ORRERY_KERNEL_DOMAINS_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/sum.h>

#define ORR_DOMAIN_FIELDS(X) \
  X(CONSTANT, int32_t, is_divided) X(READS, int32_t, id_of_atom) X(READS, int32_t, atom_of_id)

/* Random numbers are keyed by this, so that they do not depend on the division. */
#define ORR_ID_OF(args, atom) ((args)->is_divided ? (args)->id_of_atom[atom] : (atom))
/* -1 if the atom is neither own nor in the halo. */
#define ORR_ATOM_OF(args, id) ((args)->is_divided ? (args)->atom_of_id[id] : (id))

/* The array "domain_frame". Own atoms lie in the region, or as near it as their groups allow. The counts are those of
 * orr_domain. */
typedef struct {
  uint32_t low[3], extent[3]; /* as in orr_region; UINT32_MAX for the whole of an axis */
  int32_t own_atoms, paired_atoms, halo_atoms;
} orr_domain_frame;

/* The coarse coordinate half a box from the region's middle. Counted from there, own atoms straddle no face. */
ORR_FUNCTION uint32_t orr_far_side(const orr_domain_frame *frame, int axis) {
  return frame->low[axis] - ~frame->extent[axis] / 2;
}

/* Six words of *reaches* say how far own atoms lie below and above the region's middle on each axis, in pairs of coarse
 * ticks from the far side. They start at zero. */
enum { ORR_ATOMS_PER_REACH = 64 };

ORR_FUNCTION int orr_reach_items(int own_room) {
  return own_room / ORR_ATOMS_PER_REACH + 1;
}

ORR_FUNCTION void orr_widen_reaches(int32_t *reaches, const orr_domain_frame *frame, const orr_site *position,
                                    int item) {
  const uint32_t far_side[3] = {orr_far_side(frame, 0), orr_far_side(frame, 1), orr_far_side(frame, 2)};
  const int end = orr_min_int((item + 1) * ORR_ATOMS_PER_REACH, frame->own_atoms);
  int own[6] = {0, 0, 0, 0, 0, 0};
  for (int atom = item * ORR_ATOMS_PER_REACH; atom < end; atom++) {
    const orr_site site = position[atom];
    const uint32_t coarse[3] = {orr_coarse(site.x), orr_coarse(site.y), orr_coarse(site.z)};
    ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
      const uint32_t above = coarse[axis] - far_side[axis];
      own[axis] = orr_max_int(own[axis], (int)(~above / 2));
      own[3 + axis] = orr_max_int(own[3 + axis], (int)(above / 2));
    }
  }
  ORR_UNROLLED (int k = 0; k < 6; k++)
    if (own[k] > reaches[k]) orr_atomic_max(reaches + k, own[k]);
}

/* One axis of an orr_region. */
typedef struct {
  uint32_t low, extent;
} orr_interval;

/* It holds all own atoms, and is zeros if there are none. */
ORR_FUNCTION orr_interval orr_reached(const int32_t *reaches, const orr_domain_frame *frame, int axis) {
  const uint32_t least = ~(2 * (uint32_t)reaches[axis] + 1), most = 2 * (uint32_t)reaches[3 + axis] + 1;
  const orr_interval none = {0, 0}, reached = {orr_far_side(frame, axis) + least, most - least};
  return frame->own_atoms ? reached : none;
}

#endif
