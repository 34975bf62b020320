/* together.h: how ranks that run the same code stay in step. Rank 0 leads: it alone reads the clock, owns the folder
 * and speaks. A NULL network is a process that works alone, and leads itself. A rank that has failed alone must make no
 * more collective calls; the end of the program then ends the others. */
#ifndef CORE_RUN_TOGETHER_H
#define CORE_RUN_TOGETHER_H

#include "config/workspace.h"

#include <orrery/network.h>

/* The rest are collective. This one gives all the leader's bytes. */
void follow_leader(const orr_network *network, void *data, size_t bytes);
/* All get the leader's error, if it has one. Returns the status. */
orr_status follow_verdict(const orr_network *network, workspace *work);
/* No rank returns before all have called it. */
bool holds_on_any_rank(const orr_network *network, bool holds);

#endif
