/* stop.h: the reasons for this process to stop early: signals, and its time limit. */
#ifndef CORE_RUN_STOP_H
#define CORE_RUN_STOP_H

#include <orrery/network.h>
#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGUSR1 only ask for a stop. A second SIGINT ends the process. */
void stop_catch_signals(void);
bool stop_is_signalled(void);
/* Collective: whether a signal has reached any rank. */
bool stop_is_signalled_anywhere(const orr_network *network);
/* Counted from now. */
void stop_set_time_limit(double seconds);
/* Whether work that takes this long would come too near the limit. */
bool stop_time_is_short(double seconds);
/* "by a signal" or "at the time limit". */
const char *stop_cause(void);

bool stop_has_time_limit(void);
/* While it defers, neither a signal nor the limit shows. */
void stop_defer(bool defers);
bool stop_is_deferred(void);
bool stop_has_had_signal(void); /* deferred or not */

#endif
