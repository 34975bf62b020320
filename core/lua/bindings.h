/* bindings.h: what the files of the module orrery.core share. */
#ifndef CORE_LUA_BINDINGS_H
#define CORE_LUA_BINDINGS_H

#include "run/job.h"

#include <lauxlib.h>

#define SIMULATION_TYPE "orrery.Simulation"

/* A script's userdata. It owns the job, which is NULL once closed. */
typedef struct {
  job *job;
} simulation;

typedef struct {
  workspace *work;
  job_options options;
  int override_count;
  const char **overrides;
  const char *folder, *library_folder; /* of the script, and of the module's Lua half */
  int folder_count;                    /* simulations so far that took the command line's folder */
  /* The first job to write. Its folder stands for the whole script, so it lasts until the script ends. */
  job *leader;
  bool is_already_done;
  orr_status raised_status;             /* of the last error that the module raised */
  const struct script_command *command; /* NULL for a user's script */
} script;

static inline script *script_of(lua_State *lua) {
  return *(script **)lua_getextraspace(lua);
}

/* The file and line of the script that called into the module. The name is valid while that call lasts. */
const char *script_position(lua_State *lua, int *line);
/* Raises the message on top of the stack. */
int script_raise(lua_State *lua, orr_status status);
/* Raises an error if the script must not go on. */
void script_check_stop(lua_State *lua);

/* Converts the value at `index`, and raises no Lua error. */
orr_status tree_from_lua(lua_State *lua, int index, workspace *work, const tree_source *source, int line, node **root);

/* The open job of argument 1. */
job *simulation_job(lua_State *lua);
/* Raises the job's error unless `status` is ORR_OK. */
void simulation_check(lua_State *lua, job *self, orr_status status);
/* Closes the simulations that have begun to write. `error` is why the script failed, or NULL. */
void simulations_close(lua_State *lua, const char *error);
/* Pushes the module. */
int open_orrery_core(lua_State *lua);
/* The functions of state.c. */
extern const luaL_Reg state_functions[];

#endif
