/* plain_lists.h: the device's side of a neighbor plugin that is built on orrery/plain_lists.h. */
#ifndef ORRERY_KERNEL_PLAIN_LISTS_H
#define ORRERY_KERNEL_PLAIN_LISTS_H

#include <orrery/kernel/box.h>
#include <orrery/kernel/sum.h>

#define ORR_FOLLOW_ATOMS_FIELDS(X)    \
  X(READS, orr_box, box)              \
  X(READS, orr_box, listed_box)       \
  X(READS, orr_site, position)        \
  X(READS, orr_site, listed_position) \
  X(READS, int32_t, slot_of_atom)     \
  X(WRITES, orr_site, sites)          \
  X(READS, orr_real, skin)            \
  X(VALUE, orr_real, cutoff)
ORR_ARGUMENTS(orr_follow_atoms, ORR_FOLLOW_ATOMS_FIELDS)

/* Copies an atom to its slot. The list expires when two atoms that moved as far, helped by the strain of the box, could
 * have crossed the skin. */
ORR_FUNCTION void orr_follow_atoms(const orr_follow_atoms_args *args, int item) {
  const orr_box *box = args->box;
  args->sites[args->slot_of_atom[item]] = args->position[item];
  orr_real change = 0;
  ORR_UNROLLED (int k = 0; k < 6; k++) change += orr_abs((orr_real)(box->edges[k] - args->listed_box->edges[k]));
  const orr_real strain = change / orr_min(box->width.x, orr_min(box->width.y, box->width.z));
  const orr_vec moved = orr_separation(box->tick, args->position[item], args->listed_position[item]);
  if (2 * orr_sqrt(orr_dot(moved, moved)) + strain * (args->cutoff + *args->skin) > *args->skin)
    orr_raise(args->launch, 1, -1, 0);
}

/* The plugin's kernel file says this once. */
#define ORR_PLAIN_LIST_OPERATIONS                                           \
  ORR_ITEM_OP_ON(follow_atoms, orr_follow_atoms, ORR_FOLLOW_ATOMS_FIELDS) { \
    orr_follow_atoms(args, item);                                           \
  }

#endif
