/* pair_list.h: the pair list, format 1. A neighbor plugin keeps these arrays true for ORR_SLOT_FORCES.
 *
 * Atoms stand in slots, and each 8 slots form a cluster; empty slots come last in theirs.
 *   slot_of_atom, atom_of_slot   the mapping; -1 for an empty slot
 *   sites, slot_type             by slot: position and charge, and "pair_type"; charge 0 and type -1 if empty
 *   rows                         an orr_row for each cluster
 *   entries                      "row_stride" for each cluster, a multiple of 32; every one names a slot that exists
 *
 * An entry pairs one slot with all atoms of the row's cluster. Each pair of atoms in different clusters is in one row.
 * A cluster also lists its own atoms, each masked against itself, so those pairs are met from both sides.
 * In a divided system those pair own atoms, whose slots come first. halo_rows and halo_entries have the same form, and
 * pair the same clusters with the halo. Only types below "active_types" feel the pair term. Their atoms come first in a
 * cluster. */
#ifndef ORRERY_KERNEL_PAIR_LIST_H
#define ORRERY_KERNEL_PAIR_LIST_H

#include <orrery/kernel/box.h>

enum { ORR_CLUSTER = 8, ORR_SLOT_BITS = 24, ORR_SLOT_MASK = (1 << ORR_SLOT_BITS) - 1 };

/* A slot in the low bits; above them a bit for each atom of the cluster that it is excluded from. */
typedef uint32_t orr_entry_bits;

typedef struct ORR_ALIGNED(16) {
  int32_t masked_end;   /* no later entry has a mask */
  int32_t active_end;   /* no later entry has an active type; at least masked_end */
  int32_t end;          /* 0 for an empty cluster */
  int32_t active_atoms; /* in the cluster itself */
} orr_row;

#define ORR_PAIR_LIST_FIELDS(X)     \
  X(READS, orr_box, box)            \
  X(READS, orr_site, sites)         \
  X(READS, int32_t, slot_type)      \
  X(READS, orr_row, rows)           \
  X(READS, orr_entry_bits, entries) \
  X(VALUE, int32_t, row_stride)

/* Beyond this distance from a cluster's origin (nm), single precision would blur separations. */
#define ORR_CLUSTER_REACH ORR_R(2)

/* Whether everything within `radius` of `site` has the same image seen from `origin`. If that holds for all of a
 * cluster, a loop can convert each neighbor once, relative to the origin; if not, it must subtract pair by pair. */
ORR_FUNCTION bool orr_shares_images(const orr_box *box, orr_site site, orr_site origin, orr_real radius) {
  const orr_vec ticks = orr_ticks_between(site, origin), offset = orr_transform(box->tick, ticks);
  const orr_real half = ORR_R(0.4999), fraction = ORR_R(1 / ORR_TICKS);
  return (half - orr_abs(ticks.x) * fraction) * box->width.x > radius &&
         (half - orr_abs(ticks.y) * fraction) * box->width.y > radius &&
         (half - orr_abs(ticks.z) * fraction) * box->width.z > radius &&
         orr_dot(offset, offset) < ORR_CLUSTER_REACH * ORR_CLUSTER_REACH;
}

#endif
