/* ranks.h: this process as one of those that mpirun or srun has started. */
#ifndef CORE_NETWORK_RANKS_H
#define CORE_NETWORK_RANKS_H

#include "config/workspace.h"

#include <orrery/network.h>

/* Loads MPI, unless the process is alone. All the ranks must have been given these `words`. */
orr_status ranks_join(workspace *work, int count, char **words);
/* In the place of ranks_join, for a command that acts once: whether this is the process to act. */
bool ranks_choose_one(void);
/* NULL for a process that is alone, or has not joined. */
const orr_network *ranks_network(void);
/* Of those that this process may run on. A core that several ranks may use is split among them. 0 if it is alone. */
int ranks_share_of_cores(void);

/* Like orr_network.await, but a long wait leaves the core to others. */
void ranks_await_patiently(void);
/* Collective: gives every rank the failure of the lowest that has one, and from then on returns that at once. If the
 * others do not come within seconds, a rank that has failed prints its message and ends them all. */
orr_status ranks_agree(workspace *work);
/* Collective, and the last call: agrees, and prints the one error. Returns the exit status. */
int ranks_leave(workspace *work);

#endif
