/* script.h: running a Lua file that steers simulations. */
#ifndef CORE_LUA_SCRIPT_H
#define CORE_LUA_SCRIPT_H

#include "run/job.h"

/* The options and the overrides ("key.path=value") apply to every simulation that the script loads. */
orr_status script_run(workspace *work, const char *path, const job_options *options, int override_count,
                      const char **overrides);

#endif
