/* script.c: running a Lua file that steers simulations. */
#include "lua/script.h"

orr_status script_run(workspace *work, const char *path, const job_options *options, int override_count,
                      const char **overrides) {
  (void)options, (void)override_count, (void)overrides;
  return workspace_fail(work, ORR_BAD_INPUT, "%s: Lua scripts are not supported yet", path);
}
