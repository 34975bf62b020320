/* loading.c: makes a script's simulations, from a run file or from one another. */
#include "config/fill.h"
#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"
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
  options->is_steered = handle->is_inside && host->has_own_folder && host->leader->folder.continues;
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

/* `parent` is the simulation that is cloned, a protocol's run file, or NULL. `state` holds its state, if it has one. */
static orr_status assemble(lua_State *lua, job *self, const job *parent, checkpoint *state) {
  const script *host = script_of(lua);
  workspace *work = &self->work;
  node *document = parent ? inherit_document(work, parent, state) : NULL, *overrides;
  if (!parent) ORR_TRY(read_document(lua, work, &document));
  ORR_TRY(read_changes(lua, OVERRIDES, work, &overrides));
  EACH_CHILD(value, overrides) ORR_TRY(node_set(work, document, value->key, value));
  for (int i = 0; i < host->override_count && !parent; i++)
    ORR_TRY(tree_override(work, document, host->overrides[i], document->source->folder));
  ORR_TRY(job_load(self, document));
  if (parent && parent->previous_stage) {
    self->previous_stage = parent->previous_stage, self->previous_masses = parent->previous_masses;
    ORR_TRY(job_follow_stage(self, planned(lua, "folder"), state));
    self->previous_stage = NULL;
  } else if (state->fields) {
    saved_state atoms; /* set-up refuses those of another system */
    if (saved_state_find(state, &atoms) && atoms.atom_count == job_system(self)->atom_count)
      saved_change_masses(&atoms, job_system(parent)->mass, job_system(self)->mass);
    self->options.state = state;
    /* With the same mesh, the two can share a GPU's launches. */
    self->options.forgotten_kinds = ~(1U << ORR_ELECTROSTATICS) | kinds_upset_by(overrides);
  }
  return ORR_OK;
}

static const job *find_parent(lua_State *lua) {
  if (planned(lua, "is_of_protocol")) return script_of(lua)->command->run_file;
  return planned(lua, "is_clone") ? simulation_job(lua) : NULL;
}

/* load(path or table or simulation, overrides, options, plan) */
static int load(lua_State *lua) {
  const script *host = script_of(lua);
  script_check_stop(lua);
  lua_settop(lua, PLAN);
  const job *parent = find_parent(lua);
  simulation *handle = lua_newuserdatauv(lua, sizeof *handle, 0);
  *handle = (simulation){.has_own_settings = parent};
  luaL_setmetatable(lua, SIMULATION_TYPE);

  workspace scratch = {0};
  job_options options = host->options;
  options.is_derived = parent;
  if (parent) options.device = parent->options.device, options.is_double = parent->options.is_double;
  if (parent) options.threads = parent->options.threads, options.is_quiet = true;
  if (read_options(lua, &scratch, &options, handle) != ORR_OK) return script_end_scratch(lua, &scratch);
  const char *folder = options.output;
  if (planned(lua, "is_bygone")) options.output = NULL, options.is_quiet = true;
  job *self = handle->job = job_create(&options);
  if (folder && !options.output) handle->former_folder = workspace_format(&self->work, "%s", folder);
  workspace_free(&scratch);

  const char *record = planned(lua, "record");
  checkpoint state = {0};
  if (parent && planned(lua, "is_clone") && sim_save(parent->sim, &state) != ORR_OK)
    workspace_fail(&self->work, ORR_FAILED, "%s", sim_error(parent->sim));
  if (!self->work.error && assemble(lua, self, parent, &state) == ORR_OK && !record && !planned(lua, "only_checks"))
    job_setup(self);
  checkpoint_clear(&state);
  simulation_check(lua, self, self->work.status);
  if (record) simulation_resume(lua, handle, record);
  if (handle->job->has_begun) simulation_begin(lua, -1);
  /* Lua sees only the small handle, so tell its collector roughly what lies behind, in kilobytes. */
  lua_gc(lua, LUA_GCSTEP, 2048 + job_system(handle->job)->atom_count);
  return 1;
}

const luaL_Reg loading_functions[] = {{"load", load}, {NULL, NULL}};
