/* kernels.h: keeps the slots' copies of the positions current. */
#include <orrery/kernel.h>

#define FILL_FIELDS(X)            \
  X(READS, orr_site, position)    \
  X(READS, int32_t, atom_of_slot) \
  X(WRITES, orr_site, sites)

ORR_ITEM_OP(fill_sites, FILL_FIELDS) {
  const int atom = args->atom_of_slot[item];
  if (atom >= 0) args->sites[item] = args->position[atom];
}

#define FOLLOW_FIELDS(X) X(WRITES, orr_site, sites)

ORR_ATOM_OP(follow_atom, FOLLOW_FIELDS) {
  args->sites[atom->slot] = atom->site;
}
