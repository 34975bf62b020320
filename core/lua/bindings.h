/* bindings.h: what the files of the module orrery.core share. scripts/orrery/ builds the users' module on it. */
#ifndef CORE_LUA_BINDINGS_H
#define CORE_LUA_BINDINGS_H

#include "run/job.h"

#include <lauxlib.h>
#include <string.h>

#define SIMULATION_TYPE "orrery.Simulation"

/* A script's userdata. It owns the job, which is NULL once closed. */
typedef struct {
  job *job;
  job *vacant;               /* in its place, between leaving this rank and the arrival of another */
  const char *former_folder; /* of one that had been closed when a restarted script was saved; else NULL */
  bool is_inside;            /* its folder is the script's, or lies directly in that */
  bool is_named, is_writing;
  bool has_own_settings; /* loading it again would not give them */
} simulation;

typedef struct {
  workspace *work;
  job_options options;
  int override_count;
  const char **overrides;
  const char *folder, *library_folder; /* of the script, and of the module's Lua half */
  /* Its folder stands for the whole script, so it lasts until the script ends. It is the first simulation to write,
   * or else a job that runs nothing. */
  job *leader;
  bool has_own_folder; /* the second */
  bool steers;         /* and it continues a saved run, so it says where its simulations go on from */
  bool has_phases, is_already_done, has_stopped;
  /* On several ranks, rank 0 runs the script, and the others serve it. */
  bool is_spread, is_server, has_distant_leader;
  orr_status raised_status;             /* of the last error that the module raised */
  const struct script_command *command; /* NULL for a user's script */
} script;

static inline script *script_of(lua_State *lua) {
  return *(script **)lua_getextraspace(lua);
}

/* Whether a section of a run file can differ between the jobs that stand for one simulation. */
static inline bool section_may_change(const char *name) {
  return strcmp(name, "system") != 0 && strcmp(name, "plugins") != 0 && strcmp(name, "run") != 0;
}

/* In ps. */
static inline double simulation_time(const job *self) {
  return self->step ? (double)self->step * self->timestep : 0;
}

/* script.c */
/* The file and line of the script that called into the module. The name is valid while that call lasts. */
const char *script_position(lua_State *lua, int *line);
/* Raises the message on top of the stack. */
int script_raise(lua_State *lua, orr_status status);
/* Whether an error's message comes from the last that script_raise raised. */
bool script_has_raised(lua_State *lua, const char *message);
/* Raises a misuse, with a format of lua_pushfstring. */
_Noreturn void script_reject(lua_State *lua, const char *format, ...);
/* Frees `scratch`, and raises its error if it has one. */
int script_end_scratch(lua_State *lua, workspace *scratch);
/* Raises an error if the script must not go on. */
void script_check_stop(lua_State *lua);

/* table_input.c. It converts the argument at `index`, and raises no Lua error. */
orr_status tree_from_argument(lua_State *lua, int index, workspace *work, node **root);
/* Pushes a value whose tables remember their file and line, so `value` must outlive them. */
void push_located(lua_State *lua, const node *value);

/* simulation.c */
/* The job of an open simulation, or an error. */
job *simulation_at(lua_State *lua, int index);
static inline job *simulation_job(lua_State *lua) {
  return simulation_at(lua, 1);
}
/* Raises the job's error unless `status` is ORR_OK. */
void simulation_check(lua_State *lua, job *self, orr_status status);
/* Pushes memory that holds the jobs of the list at `index`. */
job **simulation_list(lua_State *lua, int index, int *count);
/* Raises the error of the first that has one, unless `status` is ORR_OK. One of many is named by its folder. */
void simulations_check(lua_State *lua, job *const *jobs, int count, bool are_many, orr_status status);
/* Opens the folder of the simulation at `index`, if that is still to do. */
void simulation_begin(lua_State *lua, int index);
/* Closes the simulations that have begun to write. `error` is why the script failed, or NULL. */
void simulations_close(lua_State *lua, const char *error, workspace *report);
/* Pushes the module. */
int open_orrery_core(lua_State *lua);

/* state.c */
/* Pushes a value that owns an empty checkpoint. */
checkpoint *push_snapshot(lua_State *lua);
/* Tells Lua's collector how much the one on top of the stack has come to hold. */
void weigh_snapshot(lua_State *lua);
checkpoint *snapshot_at(lua_State *lua, int index); /* or NULL */
double read_velocity_scale(lua_State *lua, int index);

/* exchanges.c. See job_kinship. */
uint64_t simulation_kinship(const simulation *handle);

/* frames.c. The step at which a trajectory is next due, or INT64_MAX, and what it then wants. */
int64_t next_frame(const job *self, unsigned *wants);

/* changes.c */
/* Reads an argument that holds values by path. */
orr_status read_changes(lua_State *lua, int index, workspace *work, node **changes);
/* The kinds of plugin whose choices and state may not suit those values, or a list of paths. */
unsigned kinds_upset_by(const node *changes);
/* Sets a loaded simulation up as it was saved. */
void simulation_resume(lua_State *lua, simulation *handle, const checkpoint *record);

/* script_folder.c */
/* The leader, with its folder open. If there is none yet, the script takes its folder for itself. */
job *script_leader(lua_State *lua);
/* Takes the script's folder at once if it holds the progress of a script, or is that of a protocol. */
void script_find_progress(lua_State *lua);
/* Enters a simulation's folder among the leader's. */
void script_claim_part(lua_State *lua, const char *folder);
orr_status script_close_folder(script *host, const char *error);

extern const luaL_Reg loading_functions[], change_functions[], state_functions[], folder_functions[],
    protocol_functions[], message_functions[], frame_functions[], swap_functions[];

#endif
