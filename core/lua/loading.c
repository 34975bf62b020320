/* loading.c: makes a script's simulations, from a run file or from one another. */
#include "config/fill.h"
#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"
#include "lua/packing.h"
#include "lua/script.h"
#include "store/saved_state.h"

#include <math.h>
#include <string.h>

/* The arguments of load. The last holds what scripts/orrery/ has decided. */
enum { SOURCE = 1, OVERRIDES, OPTIONS, PLAN };

typedef struct {
  const char *device, *output, *name;
  int precision;
  int64_t threads;
  bool quiet;
} load_options;

static const orr_parameter option_keys[] = {
    {"device", ORR_TEXT, offsetof(load_options, device), .optional = true},
    {"precision", ORR_CHOICE, offsetof(load_options, precision), .optional = true, .choices = "mixed | double"},
    {"threads", ORR_INTEGER, offsetof(load_options, threads), .optional = true, .at_least = "1", .at_most = "1024"},
    {"output", ORR_OUTPUT_FILE, offsetof(load_options, output), .optional = true},
    {"name", ORR_TEXT, offsetof(load_options, name), .optional = true},
    {"quiet", ORR_BOOLEAN, offsetof(load_options, quiet), .optional = true},
    {0}};
_Static_assert(JOB_MAX_THREADS == 1024, "option_keys gives the limit as text");

/* Or NULL. It lasts as long as the call. */
static const char *planned(lua_State *lua, const char *key) {
  lua_getfield(lua, PLAN, key);
  const char *text = lua_toboolean(lua, -1) ? lua_tostring(lua, -1) ?: "" : NULL;
  lua_pop(lua, 1);
  return text;
}

static orr_status read_options(lua_State *lua, workspace *work, job_options *options, simulation *handle) {
  const script *host = script_of(lua);
  load_options given = {options->device, NULL, NULL, options->is_double, options->threads, options->is_quiet};
  node *table;
  ORR_TRY(tree_from_argument(lua, OPTIONS, work, &table));
  ORR_TRY(node_expect(work, table, NODE_MAPPING));
  ORR_TRY(check_keys(work, table, parameter_names(work, NULL, option_keys)));
  ORR_TRY(fill_struct(work, option_keys, table, NAN, &given));
  options->device = given.device, options->is_double = given.precision;
  options->threads = (int)given.threads, options->is_quiet = given.quiet;
  const char *fault = given.name ? folder_name_fault(given.name) : NULL, *folder = planned(lua, "folder");
  if (fault) return node_reject(work, node_get(table, "name"), "'%s' cannot name a folder: %s", given.name, fault);
  const bool is_elsewhere = given.output && strcmp(given.output, "true") != 0;
  handle->is_inside = !is_elsewhere && options->output, handle->is_named = given.name;
  if (is_elsewhere)
    options->output = strcmp(given.output, "false") == 0 ? NULL : path_join(work, host->folder, given.output);
  else if (options->output && folder)
    options->output = path_join(work, options->output, folder);
  options->is_steered = handle->is_inside && host->steers;
  if (planned(lua, "stream"))
    options->stream = workspace_format(work, "%s/%s", options->stream ?: "", planned(lua, "stream"));
  return ORR_OK;
}

/* What has begun the parent's run is not done again. */
static node *inherit_document(workspace *work, const job *parent, const checkpoint *state) {
  node *document = node_import(work, parent->document);
  node_remove(node_get(document, "protocol"));
  node_remove(node_find(work, document, "run.replicas"));
  if (parent->has_minimized) node_remove(node_find(work, document, "run.minimize"));
  if (checkpoint_integer(state, "in dynamics", 0)) node_remove(node_find(work, document, "run.velocities"));
  return document;
}

static orr_status read_document(lua_State *lua, workspace *work, node **document) {
  if (lua_type(lua, SOURCE) == LUA_TSTRING)
    return tree_read(work, path_join(work, script_of(lua)->folder, lua_tostring(lua, SOURCE)), false, document);
  ORR_TRY(tree_from_argument(lua, SOURCE, work, document));
  return node_expect(work, *document, NODE_MAPPING);
}

/* bequest(simulation) gives what a clone takes from it, in values that can go to another rank. */
static int bequest(lua_State *lua) {
  const job *parent = simulation_job(lua);
  const orr_system *system = job_system(parent);
  lua_newtable(lua);
  checkpoint *state = push_snapshot(lua);
  if (sim_save(parent->sim, state) != ORR_OK)
    return lua_pushstring(lua, sim_error(parent->sim)), script_raise(lua, ORR_FAILED);
  memcpy(checkpoint_add(state, "masses", FIELD_FLOAT64, (size_t)system->atom_count), system->mass,
         (size_t)system->atom_count * sizeof *system->mass);
  checkpoint_add_text(state, "device", parent->options.device);
  checkpoint_add_integer(state, "is double", parent->options.is_double);
  /* The default is each rank's own. */
  if (parent->options.threads != script_of(lua)->options.threads)
    checkpoint_add_integer(state, "threads", parent->options.threads);
  weigh_snapshot(lua);
  workspace scratch = {0};
  push_tree(lua, inherit_document(&scratch, parent, state));
  workspace_free(&scratch);
  lua_setfield(lua, -3, "document");
  lua_setfield(lua, -2, "state");
  return 1;
}

/* The snapshot under `key` in the table at `index`, which keeps it; or NULL. */
static checkpoint *snapshot_in(lua_State *lua, int index, const char *key) {
  lua_getfield(lua, index, key);
  checkpoint *snapshot = snapshot_at(lua, -1);
  lua_pop(lua, 1);
  return snapshot;
}

/* Loads the document with the overrides, and tells which kinds of plugin those upset. */
static orr_status assemble(lua_State *lua, job *self, node *document, unsigned *upset_kinds) {
  const script *host = script_of(lua);
  workspace *work = &self->work;
  node *overrides;
  ORR_TRY(read_changes(lua, OVERRIDES, work, &overrides));
  EACH_CHILD(value, overrides) ORR_TRY(node_set(work, document, value->key, value));
  for (int i = 0; i < host->override_count && !self->options.is_derived; i++)
    ORR_TRY(tree_override(work, document, host->overrides[i], document->source->folder));
  *upset_kinds = kinds_upset_by(overrides);
  return job_load(self, document);
}

static orr_status assemble_clone(lua_State *lua, job *self, const checkpoint *state) {
  lua_getfield(lua, SOURCE, "document");
  node *document = tree_at(lua, -1, &self->work);
  lua_pop(lua, 1);
  unsigned upset_kinds;
  ORR_TRY(assemble(lua, self, document, &upset_kinds));
  saved_state atoms; /* set-up refuses those of another system */
  if (saved_state_find(state, &atoms) && atoms.atom_count == job_system(self)->atom_count)
    saved_change_masses(&atoms, checkpoint_find(state, "masses")->values, job_system(self)->mass);
  self->options.state = state;
  /* With the same mesh, the two can share a GPU's launches. */
  self->options.forgotten_kinds = ~(1U << ORR_ELECTROSTATICS) | upset_kinds;
  return ORR_OK;
}

/* In a stage, `state` is filled with the end of the one before. */
static orr_status assemble_for_protocol(lua_State *lua, job *self, checkpoint *state) {
  const job *run_file = script_of(lua)->command->run_file;
  ORR_TRY(assemble(lua, self, inherit_document(&self->work, run_file, state), &(unsigned){0}));
  if (!run_file->previous_stage) return ORR_OK;
  self->previous_stage = run_file->previous_stage, self->previous_masses = run_file->previous_masses;
  ORR_TRY(job_follow_stage(self, planned(lua, "folder"), state));
  self->previous_stage = NULL;
  return ORR_OK;
}

static orr_status assemble_afresh(lua_State *lua, job *self) {
  node *document;
  ORR_TRY(read_document(lua, &self->work, &document));
  return assemble(lua, self, document, &(unsigned){0});
}

/* load(path or table or bequest, overrides, options, plan) */
static int load(lua_State *lua) {
  const script *host = script_of(lua);
  script_check_stop(lua);
  lua_settop(lua, PLAN);
  checkpoint *inherited = planned(lua, "is_clone") ? snapshot_in(lua, SOURCE, "state") : NULL;
  checkpoint *record = snapshot_in(lua, PLAN, "record");
  job_options options = host->options;
  options.is_derived = inherited || planned(lua, "is_of_protocol");
  options.is_quiet |= options.is_derived;
  if (inherited) {
    options.device = checkpoint_text(inherited, "device");
    options.is_double = checkpoint_integer(inherited, "is double", 0);
    options.threads = (int)checkpoint_integer(inherited, "threads", options.threads);
  }
  simulation *handle = lua_newuserdatauv(lua, sizeof *handle, 0);
  *handle = (simulation){.has_own_settings = options.is_derived};
  luaL_setmetatable(lua, SIMULATION_TYPE);

  workspace scratch = {0};
  if (read_options(lua, &scratch, &options, handle) != ORR_OK) return script_end_scratch(lua, &scratch);
  const char *folder = options.output;
  if (planned(lua, "is_bygone")) options.output = NULL, options.is_quiet = true;
  job *self = handle->job = job_create(&options);
  if (folder && !options.output) handle->former_folder = workspace_format(&self->work, "%s", folder);
  workspace_free(&scratch);

  checkpoint of_stage = {0};
  const orr_status status = inherited            ? assemble_clone(lua, self, inherited)
                            : options.is_derived ? assemble_for_protocol(lua, self, &of_stage)
                                                 : assemble_afresh(lua, self);
  if (status == ORR_OK && !record && !planned(lua, "only_checks")) job_setup(self);
  checkpoint_clear(inherited ?: &of_stage);
  simulation_check(lua, self, self->work.status);
  if (record) simulation_resume(lua, handle, record), checkpoint_clear(record);
  if (handle->job->has_begun) simulation_begin(lua, -1);
  /* Lua sees only the small handle, so tell its collector roughly what lies behind, in kilobytes. */
  lua_gc(lua, LUA_GCSTEP, 2048 + job_system(handle->job)->atom_count);
  return 1;
}

const luaL_Reg loading_functions[] = {{"load", load}, {"bequest", bequest}, {NULL, NULL}};
