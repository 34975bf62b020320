/* script.h: running a Lua file that steers simulations. */
#ifndef CORE_LUA_SCRIPT_H
#define CORE_LUA_SCRIPT_H

#include "run/job.h"

/* Collective. The options and the overrides ("key.path=value") apply to every simulation that the script loads. */
orr_status script_run(workspace *work, const char *path, const job_options *options, int override_count,
                      const char **overrides);

struct lua_State;

/* A command of the program that is written in Lua. Its paths start from the working folder. */
typedef struct script_command {
  const char *name;                                          /* for messages */
  const char *file;                                          /* among the installed scripts */
  void (*push)(struct lua_State *lua, const void *argument); /* the chunk gets what this pushes */
  const void *argument;
  job *run_file; /* of a protocol, whose folder it takes; else NULL */
} script_command;

/* Collective only for a protocol that has a folder to run in. */
orr_status script_run_command(workspace *work, const script_command *command, const job_options *options,
                              int override_count, const char **overrides);

#endif
