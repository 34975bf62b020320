/* simulation.c: loading, running and closing a script's simulations. */
#include "config/fill.h"
#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"

#include <math.h>
#include <string.h>

/* In Lua's registry: the list that keeps simulations with unwritten files from being collected. */
static const char writers_key[] = "orrery.writers";

typedef struct {
  const char *device, *output;
  int precision;
  int64_t threads;
} load_options;

static const orr_parameter option_keys[] = {
    {"device", ORR_TEXT, offsetof(load_options, device), .optional = true},
    {"precision", ORR_CHOICE, offsetof(load_options, precision), .optional = true, .choices = "mixed | double"},
    {"threads", ORR_INTEGER, offsetof(load_options, threads), .optional = true, .at_least = "1", .at_most = "1024"},
    {"output", ORR_OUTPUT_FILE, offsetof(load_options, output), .optional = true},
    {0}};
_Static_assert(JOB_MAX_THREADS == 1024, "option_keys gives the limit as text");

void simulation_check(lua_State *lua, job *self, orr_status status) {
  if (status == ORR_OK) return;
  lua_pushstring(lua, self->work.error);
  script_raise(lua, self->work.status);
}

job *simulation_job(lua_State *lua) {
  job *self = ((simulation *)luaL_checkudata(lua, 1, SIMULATION_TYPE))->job;
  script_check_stop(lua);
  if (self) {
    simulation_check(lua, self, self->work.status);
    return self;
  }
  lua_pushliteral(lua, "the simulation is closed");
  script_raise(lua, ORR_BAD_INPUT);
  __builtin_unreachable();
}

/* Frees `scratch`, and raises its error if it has one. */
static int end_scratch(lua_State *lua, workspace *scratch) {
  const orr_status status = scratch->status;
  if (status != ORR_OK) lua_pushstring(lua, scratch->error);
  workspace_free(scratch);
  return status == ORR_OK ? 0 : script_raise(lua, status);
}

static orr_status read_argument(lua_State *lua, int index, workspace *work, node **value) {
  int line;
  const char *name = script_position(lua, &line);
  return tree_from_lua(lua, index, work, tree_source_new(work, name, script_of(lua)->folder), line, value);
}

static orr_status read_options(lua_State *lua, int index, workspace *work, job_options *options) {
  const script *host = script_of(lua);
  load_options given = {options->device, NULL, options->is_double, options->threads};
  node *table;
  ORR_TRY(read_argument(lua, index, work, &table));
  ORR_TRY(node_expect(work, table, NODE_MAPPING));
  ORR_TRY(check_keys(work, table, parameter_names(work, NULL, option_keys)));
  ORR_TRY(fill_struct(work, option_keys, table, NAN, &given));
  options->device = given.device;
  options->is_double = given.precision;
  options->threads = (int)given.threads;
  if (given.output && strcmp(given.output, "true") != 0)
    options->output = strcmp(given.output, "false") == 0 ? NULL : path_join(work, host->folder, given.output);
  return ORR_OK;
}

static orr_status assemble(lua_State *lua, job *self) {
  const script *host = script_of(lua);
  workspace *work = &self->work;
  node *document, *overrides;
  if (lua_type(lua, 1) == LUA_TSTRING)
    ORR_TRY(tree_read(work, path_join(work, host->folder, lua_tostring(lua, 1)), false, &document));
  else
    ORR_TRY(read_argument(lua, 1, work, &document));
  ORR_TRY(node_expect(work, document, NODE_MAPPING));
  ORR_TRY(read_argument(lua, 2, work, &overrides));
  ORR_TRY(node_expect(work, overrides, NODE_MAPPING));
  EACH_CHILD(value, overrides) ORR_TRY(node_set(work, document, value->key, value));
  for (int i = 0; i < host->override_count; i++)
    ORR_TRY(tree_override(work, document, host->overrides[i], document->source->folder));
  ORR_TRY(job_load(self, document));
  return job_setup(self);
}

/* load(path or table, overrides, options) */
static int load(lua_State *lua) {
  script *host = script_of(lua);
  script_check_stop(lua);
  lua_settop(lua, 3);
  simulation *handle = lua_newuserdatauv(lua, sizeof *handle, 0);
  handle->job = NULL;
  luaL_setmetatable(lua, SIMULATION_TYPE);

  workspace scratch = {0};
  job_options options = host->options;
  if (read_options(lua, 3, &scratch, &options) != ORR_OK) return end_scratch(lua, &scratch);
  const bool takes_folder = options.output && options.output == host->options.output;
  if (takes_folder && host->folder_count > 0)
    options.output = workspace_format(&scratch, "%s/simulation-%d", options.output, host->folder_count + 1);
  handle->job = job_create(&options);
  workspace_free(&scratch);
  simulation_check(lua, handle->job, assemble(lua, handle->job));
  host->folder_count += takes_folder;
  /* Lua sees only the small handle, so tell its collector roughly what lies behind, in kilobytes. */
  lua_gc(lua, LUA_GCSTEP, 2048 + job_system(handle->job)->atom_count);
  return 1;
}

static void begin(lua_State *lua, job *self) {
  script *host = script_of(lua);
  if (self->has_begun) return;
  simulation_check(lua, self, job_begin(self));
  if (self->is_already_done && host->leader)
    simulation_check(lua, self,
                     workspace_fail(&self->work, ORR_BAD_INPUT,
                                    "%s holds a finished run; add --overwrite to move it aside", self->folder.path));
  if (self->is_already_done) {
    say_already_done(self->folder.path);
    host->is_already_done = true;
    script_check_stop(lua);
  }
  if (!self->folder.is_open) return;
  if (!host->leader) host->leader = self;
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, writers_key);
  lua_pushvalue(lua, 1);
  lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
  lua_pop(lua, 1);
}

static int minimize(lua_State *lua) {
  job *self = simulation_job(lua);
  begin(lua, self);
  simulation_check(lua, self, job_minimize(self));
  return 0;
}

static orr_status read_length(lua_State *lua, workspace *work, const job *self, int64_t *steps) {
  static const orr_parameter row = {.type = ORR_INTERVAL, .at_least = "0 steps"};
  node *length;
  ORR_TRY(read_argument(lua, 2, work, &length));
  ORR_TRY(fill_value(work, &row, length, self->timestep, steps));
  return *steps > 0 && isnan(self->timestep) ? node_reject(work, length, "dynamics needs the section 'integrator'")
                                             : ORR_OK;
}

static int run(lua_State *lua) {
  job *self = simulation_job(lua);
  int64_t steps = self->run.steps;
  /* A wrong argument does not end the simulation. */
  workspace scratch = {0};
  if (!lua_isnoneornil(lua, 2))
    read_length(lua, &scratch, self, &steps);
  else if (steps == 0 || isnan(self->timestep))
    workspace_fail(&scratch, ORR_BAD_INPUT, "sim:run needs a length, or else an integrator and run.duration");
  end_scratch(lua, &scratch);
  begin(lua, self);
  simulation_check(lua, self, job_run(self, steps));
  return 0;
}

/* An error that closing itself meets goes to `report`. */
static void close_handle(const script *host, simulation *handle, const char *script_error, workspace *report) {
  job *self = handle->job;
  handle->job = NULL;
  if (!self) return;
  const bool had_failed = self->work.error;
  if (script_error && !had_failed) journal_record(&self->talk, "error: %s", script_error);
  if (job_close(self) == ORR_OK && !script_error && self != host->leader) folder_mark(&self->folder, RUN_FINISHED);
  if (self->work.error && !had_failed) workspace_fail(report, self->work.status, "%s", self->work.error);
  if (self != host->leader) job_destroy(self);
}

static int close_simulation(lua_State *lua) {
  workspace scratch = {0};
  simulation *handle = luaL_checkudata(lua, 1, SIMULATION_TYPE);
  /* As __close, it gets the error that ends the variable's scope. */
  close_handle(script_of(lua), handle, lua_tostring(lua, 2), &scratch);
  return end_scratch(lua, &scratch);
}

void simulations_close(lua_State *lua, const char *error) {
  const script *host = script_of(lua);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, writers_key);
  for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) == LUA_TUSERDATA; i++) {
    close_handle(host, lua_touserdata(lua, -1), error, host->work);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 2);
}

static int read_clock(lua_State *lua) {
  lua_pushnumber(lua, wall_clock());
  return 1;
}

int open_orrery_core(lua_State *lua) {
  static const luaL_Reg functions[] = {{"load", load},        {"minimize", minimize},
                                       {"run", run},          {"close", close_simulation},
                                       {"clock", read_clock}, {NULL, NULL}};
  static const luaL_Reg metamethods[] = {{"__gc", close_simulation}, {"__close", close_simulation}, {NULL, NULL}};
  const job_options *options = &script_of(lua)->options;
  lua_newtable(lua);
  luaL_setfuncs(lua, functions, 0);
  luaL_setfuncs(lua, state_functions, 0);
  lua_pushstring(lua, options->device);
  lua_setfield(lua, -2, "device");
  lua_pushstring(lua, options->is_double ? "double" : "mixed");
  lua_setfield(lua, -2, "precision");
  lua_pushinteger(lua, options->threads);
  lua_setfield(lua, -2, "threads");

  luaL_newmetatable(lua, SIMULATION_TYPE);
  luaL_setfuncs(lua, metamethods, 0);
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -4, "methods");
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
  return 1;
}
