/* simulation.c: running and closing a script's simulations. */
#include "config/fill.h"
#include "config/paths.h"
#include "config/units.h"
#include "lua/bindings.h"
#include "network/ranks.h"

#include <math.h>

/* In Lua's registry: the list that keeps simulations with unwritten files from being collected. */
static const char writers_key[] = "orrery.writers";

void simulation_check(lua_State *lua, job *self, orr_status status) {
  if (status == ORR_OK) return;
  lua_pushstring(lua, self->work.error);
  script_raise(lua, self->work.status);
}

static simulation *handle_at(lua_State *lua, int index) {
  simulation *handle = luaL_testudata(lua, index, SIMULATION_TYPE);
  if (!handle)
    script_reject(lua, "expected a simulation, not %s; is there a . in the place of a :?", luaL_typename(lua, index));
  return handle;
}

job *simulation_at(lua_State *lua, int index) {
  const simulation *handle = handle_at(lua, index);
  script_check_stop(lua);
  if (!handle->job) script_reject(lua, "the simulation is closed");
  simulation_check(lua, handle->job, handle->job->work.status);
  return handle->job;
}

job **simulation_list(lua_State *lua, int index, int *count) {
  luaL_checktype(lua, index, LUA_TTABLE);
  *count = (int)lua_rawlen(lua, index);
  job **jobs = (job **)lua_newuserdatauv(lua, (size_t)*count * sizeof(job *), 0);
  for (int k = 0; k < *count; k++) {
    lua_rawgeti(lua, index, k + 1);
    jobs[k] = simulation_at(lua, -1);
    lua_pop(lua, 1);
  }
  return jobs;
}

void simulations_check(lua_State *lua, job *const *jobs, int count, bool are_many, orr_status status) {
  for (int k = 0; k < count && status != ORR_OK; k++) {
    if (!jobs[k]->work.error) continue;
    const bool is_one_of_many =
        (are_many || jobs[k]->options.is_quiet) && jobs[k]->folder.path && status != ORR_STOPPED;
    lua_pushfstring(lua, "%s%s%s", is_one_of_many ? jobs[k]->folder.path : "", is_one_of_many ? ": " : "",
                    jobs[k]->work.error);
    script_raise(lua, jobs[k]->work.status);
  }
}

/* The first simulation was to have the script's folder, which the script has since taken for itself. */
static void give_way(job *self) {
  self->options.output = self->folder.path = self->streams.folder =
      path_join(&self->work, self->folder.path, "simulation-1");
}

static void open_folder(lua_State *lua, const simulation *handle) {
  script *host = script_of(lua);
  job *self = handle->job;
  if (!host->is_server && handle->is_inside && self->folder.path && (host->has_own_folder || handle->is_named)) {
    if (strcmp(self->folder.path, host->options.output) == 0) give_way(self);
    script_claim_part(lua, self->folder.path);
  }
  simulation_check(lua, self, job_begin(self));
  if (!self->is_already_done) return;
  if (host->leader || host->has_distant_leader) {
    workspace_fail(&self->work, ORR_BAD_INPUT, "%s holds a finished run; add --overwrite to move it aside",
                   self->folder.path);
    simulation_check(lua, self, ORR_BAD_INPUT);
  }
  say_already_done(self->folder.path);
  host->is_already_done = true;
  script_check_stop(lua);
}

void simulation_begin(lua_State *lua, int index) {
  script *host = script_of(lua);
  simulation *handle = lua_touserdata(lua, index);
  job *self = handle->job;
  self->options.is_in_phases = host->has_phases;
  if (!self->has_begun) open_folder(lua, handle);
  if (!self->folder.is_open || handle->is_writing) return;
  handle->is_writing = true;
  if (!host->leader && !host->is_server) host->leader = self;
  index = lua_absindex(lua, index);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, writers_key);
  lua_pushvalue(lua, index);
  lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
  lua_pop(lua, 1);
}

static int begin(lua_State *lua) {
  simulation_job(lua);
  simulation_begin(lua, 1);
  return 0;
}

static int minimize(lua_State *lua) {
  job *self = simulation_job(lua);
  simulation_begin(lua, 1);
  simulations_check(lua, &self, 1, false, job_minimize(self));
  return 0;
}

static orr_status read_length(lua_State *lua, workspace *work, const job *self, int64_t *steps) {
  static const orr_parameter row = {.type = ORR_INTERVAL, .at_least = "0 steps"};
  node *length;
  ORR_TRY(tree_from_argument(lua, 2, work, &length));
  ORR_TRY(fill_value(work, &row, length, self->timestep, steps));
  return *steps > 0 && isnan(self->timestep) ? node_reject(work, length, "dynamics needs the section 'integrator'")
                                             : ORR_OK;
}

/* steps(simulation, a length or nil for the run file's). A wrong argument does not end the simulation. */
static int count_steps(lua_State *lua) {
  const job *self = simulation_job(lua);
  int64_t steps = self->run.steps;
  workspace scratch = {0};
  if (!lua_isnoneornil(lua, 2))
    read_length(lua, &scratch, self, &steps);
  else if (steps == 0 || isnan(self->timestep))
    workspace_fail(&scratch, ORR_BAD_INPUT, "a run needs a length, or else an integrator and run.duration");
  script_end_scratch(lua, &scratch);
  lua_pushinteger(lua, steps);
  return 1;
}

/* Simulations can be one batch if they give the same text. */
static int batch_key(lua_State *lua) {
  const job *self = simulation_job(lua);
  const orr_target *target = sim_host.target(sim_context(self->sim));
  lua_pushfstring(lua, "%s %s %d %I %f", sim_plugin(self->sim, 0)->name, target->description, target->is_double,
                  (lua_Integer)self->step, self->timestep);
  return 1;
}

/* run(simulations of one batch, steps, those that their trajectories show, whether this is only a part of the script's
 * run). With nil they show their own atoms, and with false the caller writes them. */
static int run(lua_State *lua) {
  int count, shown_count;
  const int64_t steps = luaL_checkinteger(lua, 2);
  const bool shows_others = lua_istable(lua, 3), shows_none = lua_isboolean(lua, 3), is_part = lua_toboolean(lua, 4);
  job **jobs = simulation_list(lua, 1, &count), **shown = shows_others ? simulation_list(lua, 3, &shown_count) : NULL;
  if (shows_none) shown = (job **)memset(lua_newuserdatauv(lua, count * sizeof(job *), 0), 0, count * sizeof(job *));
  for (int k = 0; k < count; k++) {
    lua_rawgeti(lua, 1, k + 1);
    simulation_begin(lua, -1);
    jobs[k]->talk.hides_progress = is_part;
    lua_pop(lua, 1);
  }
  simulations_check(lua, jobs, count, count > 1 || is_part, jobs_run(jobs, shown, count, steps));
  return 0;
}

/* measure(simulations of one batch) */
static int measure(lua_State *lua) {
  int count;
  job **jobs = simulation_list(lua, 1, &count);
  simulations_check(lua, jobs, count, count > 1, jobs_measure(jobs, count));
  return 0;
}

/* file(simulation, name) gives the path of an output, with all that it holds so far. */
static int output_file(lua_State *lua) {
  job *self = simulation_job(lua);
  if (lua_type(lua, 2) != LUA_TSTRING) script_reject(lua, "expected the name of an output's file");
  const char *folder = self->folder.is_open ? self->folder.path : ((simulation *)lua_touserdata(lua, 1))->former_folder;
  if (!folder) script_reject(lua, "the simulation has written no files");
  simulation_check(lua, self, job_flush(self));
  if (script_of(lua)->is_server) { /* so that rank 0 sees it all from another machine */
    checkpoint lengths = {0};
    const orr_status status = streams_sync(&self->streams, &lengths);
    checkpoint_clear(&lengths);
    simulation_check(lua, self, status);
  }
  lua_pushfstring(lua, "%s/%s", folder, lua_tostring(lua, 2));
  return 1;
}

static int is_usable(lua_State *lua) {
  const job *self = handle_at(lua, 1)->job;
  lua_pushboolean(lua, self && !self->work.error);
  return 1;
}

#define SET_FIELD(push, name, value) (push(lua, value), lua_setfield(lua, -2, name))

/* facts(simulation) gives what rank 0 keeps of one on any rank, or nil if it is not usable. */
static int facts(lua_State *lua) {
  const simulation *handle = handle_at(lua, 1);
  const job *self = handle->job;
  if (!self || self->work.error) return 0;
  unsigned wants = 0;
  lua_createtable(lua, 0, 12);
  SET_FIELD(lua_pushinteger, "step", self->step);
  SET_FIELD(lua_pushnumber, "time", simulation_time(self));
  SET_FIELD(lua_pushinteger, "frame_step", next_frame(self, &wants));
  SET_FIELD(lua_pushinteger, "frame_wants", wants);
  SET_FIELD(lua_pushinteger, "atom_count", job_system(self)->atom_count);
  SET_FIELD(lua_pushboolean, "is_periodic", job_system(self)->periodic);
  SET_FIELD(lua_pushboolean, "is_writing", handle->is_writing);
  SET_FIELD(lua_pushinteger, "atom_form", sim_atom_form(self->sim));
  SET_FIELD(lua_pushinteger, "kinship", (lua_Integer)simulation_kinship(handle));
  if (self->has_begun) return 1;
  SET_FIELD(lua_pushboolean, "is_to_begin", true);
  SET_FIELD(lua_pushboolean, "is_named", handle->is_named);
  SET_FIELD(lua_pushstring, "inner_folder", handle->is_inside ? self->folder.path : NULL);
  return 1;
}

/* An error that closing itself meets goes to `report`. */
static void close_handle(const script *host, simulation *handle, const char *script_error, workspace *report) {
  job *self = handle->job;
  job_destroy(handle->vacant);
  handle->job = handle->vacant = NULL;
  if (!self) return;
  const bool had_failed = self->work.error;
  if (script_error && !had_failed) journal_record(&self->talk, "error: %s", script_error);
  if (job_close(self) == ORR_OK && !script_error && self != host->leader) folder_mark(&self->folder, RUN_FINISHED);
  if (self->work.error && !had_failed) workspace_fail(report, self->work.status, "%s", self->work.error);
  if (self != host->leader) job_destroy(self);
}

static int close_simulation(lua_State *lua) {
  workspace scratch = {0};
  simulation *handle = handle_at(lua, 1);
  /* As __close, it gets the error that ends the variable's scope. */
  close_handle(script_of(lua), handle, lua_tostring(lua, 2), &scratch);
  return script_end_scratch(lua, &scratch);
}

void simulations_close(lua_State *lua, const char *error, workspace *report) {
  const script *host = script_of(lua);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, writers_key);
  for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) == LUA_TUSERDATA; i++) {
    close_handle(host, lua_touserdata(lua, -1), error, report);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 2);
}

/* close_all(why the script failed, or nil) */
static int close_all(lua_State *lua) {
  workspace scratch = {0};
  simulations_close(lua, lua_tostring(lua, 1), &scratch);
  return script_end_scratch(lua, &scratch);
}

static int read_clock(lua_State *lua) {
  lua_pushnumber(lua, wall_clock());
  return 1;
}

/* convert(text, unit) */
static int convert(lua_State *lua) {
  if (lua_type(lua, 1) != LUA_TSTRING) script_reject(lua, "expected a text such as \"2 kcal/mol\"");
  const char *unit = lua_isnoneornil(lua, 2) ? ORR_ANY_UNIT : lua_tostring(lua, 2);
  if (!unit) script_reject(lua, "expected a unit such as \"kcal/mol\"");
  workspace scratch = {0};
  double value = 0;
  const char *fault = units_convert(&scratch, lua_tostring(lua, 1), *unit ? unit : NULL, &value);
  if (fault) workspace_fail(&scratch, ORR_BAD_INPUT, "%s", fault);
  script_end_scratch(lua, &scratch);
  lua_pushnumber(lua, value);
  return 1;
}

/* Raises a misuse at the script's own line. */
static int reject(lua_State *lua) {
  script_reject(lua, "%s", luaL_checkstring(lua, 1));
}

int open_orrery_core(lua_State *lua) {
  static const luaL_Reg functions[] = {{"minimize", minimize},
                                       {"steps", count_steps},
                                       {"batch_key", batch_key},
                                       {"run", run},
                                       {"measure", measure},
                                       {"file", output_file},
                                       {"is_usable", is_usable},
                                       {"close", close_simulation},
                                       {"clock", read_clock},
                                       {"convert", convert},
                                       {"reject", reject},
                                       {"begin", begin},
                                       {"facts", facts},
                                       {"close_all", close_all},
                                       {NULL, NULL}};
  static const luaL_Reg metamethods[] = {{"__gc", close_simulation}, {"__close", close_simulation}, {NULL, NULL}};
  const script *host = script_of(lua);
  const job_options *options = &host->options;
  lua_newtable(lua);
  luaL_setfuncs(lua, functions, 0);
  const luaL_Reg *const parts[] = {loading_functions,  change_functions,  state_functions, folder_functions,
                                   protocol_functions, message_functions, frame_functions, swap_functions};
  for (size_t k = 0; k < sizeof parts / sizeof(luaL_Reg *); k++) luaL_setfuncs(lua, parts[k], 0);
  lua_createtable(lua, host->override_count, 0);
  for (int k = 0; k < host->override_count; k++) {
    lua_pushstring(lua, host->overrides[k]);
    lua_rawseti(lua, -2, k + 1);
  }
  lua_setfield(lua, -2, "overrides");
  lua_pushstring(lua, options->device);
  lua_setfield(lua, -2, "device");
  lua_pushstring(lua, options->is_double ? "double" : "mixed");
  lua_setfield(lua, -2, "precision");
  lua_pushinteger(lua, options->threads);
  lua_setfield(lua, -2, "threads");
  SET_FIELD(lua_pushinteger, "ranks", host->is_spread ? ranks_network()->size : 1);

  luaL_newmetatable(lua, SIMULATION_TYPE);
  luaL_setfuncs(lua, metamethods, 0);
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -4, "methods");
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
  return 1;
}
