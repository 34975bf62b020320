/* domains.h: between a rank's own numbers of atoms and their ids, which count in input order. See orrery/domains.h. */
#ifndef ORRERY_KERNEL_DOMAINS_H
#define ORRERY_KERNEL_DOMAINS_H

#include <orrery/kernel/box.h>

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

#endif
