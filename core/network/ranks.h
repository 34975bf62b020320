/* ranks.h: this process as one of those that mpirun or srun has started. */
#ifndef CORE_NETWORK_RANKS_H
#define CORE_NETWORK_RANKS_H

#include "config/workspace.h"

#include <orrery/network.h>

/* Loads MPI, unless the process is alone. */
orr_status ranks_join(workspace *work);
const orr_network *ranks_network(void); /* NULL for a process that is alone */
void ranks_leave(void);

#endif
