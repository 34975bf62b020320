/* nets.h: the bodies that a trial moves without changing their shape: groups, and the nets that constraints make of
 * several groups. */
#ifndef MONTE_CARLO_NETS_H
#define MONTE_CARLO_NETS_H

#include <orrery/host.h>

typedef struct {
  int body_count;  /* groups outside nets, and nets; not virtual sites */
  int32_t *pivots; /* by atom: the atom near the middle of its net, or -1. NULL if there is no net */
} rigid_bodies;

/* Refuses a net that is joined to its own periodic image. */
orr_status find_rigid_bodies(orr_context *context, rigid_bodies *found);
/* Fills the array of kernels.h's net_member from the present positions. It stays true as the atoms move. */
void write_net_members(orr_context *context, const rigid_bodies *of, orr_array *members);

#endif
