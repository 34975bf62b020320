/* protocol.h: run files that a protocol in Lua conducts. scripts/orrery/protocol.lua is the other half. */
#ifndef CORE_LUA_PROTOCOL_H
#define CORE_LUA_PROTOCOL_H

#include "run/job.h"

/* Both are collective. For a loaded job: checks the protocol's keys, and fills in their defaults. */
orr_status protocol_prepare(job *self);
/* In the place of job_conduct. */
orr_status protocol_conduct(job *self);
/* The installed protocols, as a list that ends with a row of zeros. Each has only a name, a summary and keys. */
orr_status protocol_list(workspace *work, const orr_plugin **list);

#endif
