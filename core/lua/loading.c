/* loading.c: makes a script's simulations, from a run file or from one another, and changes their settings. */
#include "config/fill.h"
#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"
#include "lua/library.h"
#include "lua/script.h"
#include "store/saved_state.h"

#include <inttypes.h>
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

static bool is_under(const char *path, const char *section) {
  return strcspn(path, ".") == strlen(section) && strncmp(path, section, strlen(section)) == 0;
}

/* The kinds of plugin whose choices and state may not suit the changed settings. */
static unsigned kinds_upset_by(const node *changes) {
  static const orr_kind own_sections[] = {ORR_THERMOSTAT, ORR_BAROSTAT, ORR_MOMENTUM, ORR_CONSTRAINTS};
  static const char *const of_forces[] = {"system", "forcefield", "electrostatics", "neighbors"};
  unsigned kinds = 0;
  EACH_CHILD(change, changes) {
    const char *path = change->key ? change->key : change->text;
    for (size_t k = 0; k < COUNT_OF(own_sections); k++)
      if (is_under(path, kind_name(own_sections[k]))) kinds |= 1U << own_sections[k];
    for (size_t k = 0; k < COUNT_OF(of_forces); k++)
      if (is_under(path, of_forces[k])) kinds |= 1U << ORR_ELECTROSTATICS | 1U << ORR_NEIGHBORS | 1U << ORR_FORCE;
  }
  return kinds;
}

static orr_status read_changes(lua_State *lua, int index, workspace *work, node **changes) {
  ORR_TRY(tree_from_argument(lua, index, work, changes));
  return node_expect(work, *changes, NODE_MAPPING);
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

/* A job that will stand for the same run as `earlier`, with other settings. */
static job *make_successor(const job *earlier, node **document) {
  job_options options = earlier->options;
  options.overwrite = options.overwrite && !earlier->has_begun;
  options.is_quiet = true;
  job *next = job_create(&options);
  *document = node_import(&next->work, earlier->document);
  return next;
}

static orr_status load_successor(job *next, node *document, job *earlier) {
  ORR_TRY(job_load(next, document));
  if (job_describe(earlier) != ORR_OK)
    return workspace_fail(&next->work, earlier->work.status, "%s", earlier->work.error);
  next->folder.settings = node_import(&next->work, earlier->folder.settings);
  return ORR_OK;
}

static void succeed(lua_State *lua, simulation *handle, job *next, checkpoint *record) {
  script *host = script_of(lua);
  job *earlier = handle->job;
  const bool is_quiet = earlier->options.is_quiet;
  next->steps_run = earlier->steps_run, next->seconds = earlier->seconds;
  if (host->leader == earlier) host->leader = next;
  handle->job = next;
  job_destroy(earlier);
  const orr_status status = job_take_over(next, record);
  checkpoint_clear(record);
  next->talk.is_quiet = next->options.is_quiet = is_quiet;
  simulation_check(lua, next, status);
}

/* Frees a job that has failed, and raises its error. */
static int abandon(lua_State *lua, job *failed) {
  const orr_status status = failed->work.status;
  lua_pushstring(lua, failed->work.error);
  job_destroy(failed);
  return script_raise(lua, status);
}

/* The saved values take the place of those that loading has given. */
static orr_status take_saved_settings(workspace *work, node *document, const char *text) {
  node *saved;
  ORR_TRY(tree_parse(work, text, strlen(text), tree_source_new(work, "the saved settings", "."), false, &saved));
  EACH_CHILD(section, saved) ORR_TRY(node_set(work, document, section->key, section));
  return ORR_OK;
}

static void resume(lua_State *lua, simulation *handle, const char *id) {
  checkpoint record = {0};
  script_find_record(script_of(lua), id, &record);
  node *document;
  job *next = make_successor(handle->job, &document);
  next->options.forgotten_kinds = 0;
  handle->has_own_settings = checkpoint_integer(&record, "has own settings", 0);
  for (node *section = document->first; section && handle->has_own_settings; section = section->next)
    if (section_may_change(section->key)) node_remove(section);
  if (take_saved_settings(&next->work, document, checkpoint_text(&record, "run file") ?: "") != ORR_OK ||
      load_successor(next, document, handle->job) != ORR_OK) {
    checkpoint_clear(&record);
    abandon(lua, next);
  }
  succeed(lua, handle, next, &record);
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
  if (planned(lua, "is_clone") && sim_save(parent->sim, &state) != ORR_OK)
    workspace_fail(&self->work, ORR_FAILED, "%s", sim_error(parent->sim));
  if (!self->work.error && assemble(lua, self, parent, &state) == ORR_OK && !record && !planned(lua, "only_checks"))
    job_setup(self);
  checkpoint_clear(&state);
  simulation_check(lua, self, self->work.status);
  if (record) resume(lua, handle, record);
  if (handle->job->has_begun) simulation_begin(lua, -1);
  /* Lua sees only the small handle, so tell its collector roughly what lies behind, in kilobytes. */
  lua_gc(lua, LUA_GCSTEP, 2048 + job_system(handle->job)->atom_count);
  return 1;
}

/* A schedule counts from the simulation's first step, so one that is given later waits until now. */
static void delay_schedules(workspace *work, node *value, int64_t steps) {
  if (node_get(value, "from") && node_get(value, "to") && node_get(value, "over") && !node_get(value, "after"))
    node_add_text(work, value, "after", workspace_format(work, "%" PRId64 " steps", steps));
  EACH_CHILD(child, value) delay_schedules(work, child, steps);
}

static orr_status apply_changes(lua_State *lua, job *next, node *document, const job *earlier) {
  workspace *work = &next->work;
  node *changes, *removals;
  ORR_TRY(read_changes(lua, 2, work, &changes));
  ORR_TRY(tree_from_argument(lua, 3, work, &removals));
  next->options.forgotten_kinds = kinds_upset_by(changes) | kinds_upset_by(removals);
  EACH_CHILD(value, changes) {
    const char *section = workspace_format(work, "%.*s", (int)strcspn(value->key, "."), value->key);
    if (!section_may_change(section))
      return node_reject(work, value, "this cannot change in a simulation; give it to sim:clone");
    if (earlier->step > earlier->run.first_step) delay_schedules(work, value, earlier->step - earlier->run.first_step);
    ORR_TRY(node_set(work, document, value->key, value));
  }
  EACH_CHILD(path, removals) node_remove(node_find(work, document, path->text));
  return ORR_OK;
}

/* set(simulation, values by path, paths to remove). Settings that are refused leave the simulation as it was. */
static int set(lua_State *lua) {
  job *earlier = simulation_job(lua);
  simulation *handle = lua_touserdata(lua, 1);
  node *document;
  job *next = make_successor(earlier, &document);
  if (apply_changes(lua, next, document, earlier) != ORR_OK || load_successor(next, document, earlier) != ORR_OK)
    return abandon(lua, next);
  if (!isnan(earlier->timestep) && next->timestep != earlier->timestep) {
    workspace_fail(&next->work, ORR_BAD_INPUT, "the time step cannot change in a simulation; give it to sim:clone");
    return abandon(lua, next);
  }
  checkpoint record = {0};
  if (job_record(earlier, &record) != ORR_OK) {
    checkpoint_clear(&record);
    job_destroy(next);
    simulation_check(lua, earlier, earlier->work.status);
  }
  handle->has_own_settings = true;
  succeed(lua, handle, next, &record);
  return 0;
}

/* get(simulation, path) */
static int get(lua_State *lua) {
  job *self = simulation_job(lua);
  const char *path = luaL_checkstring(lua, 2);
  workspace scratch = {0};
  const node *value = node_find(&scratch, self->document, path);
  workspace_free(&scratch);
  if (value) push_node(lua, value);
  return value != NULL;
}

const luaL_Reg loading_functions[] = {{"load", load}, {"set", set}, {"get", get}, {NULL, NULL}};
