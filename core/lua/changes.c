/* changes.c: gives a simulation other settings, or its saved ones, by putting a new job in the place of its own. */
#include "config/yaml_io.h"
#include "lua/bindings.h"
#include "lua/library.h"

#include <inttypes.h>
#include <math.h>

static bool is_under(const char *path, const char *section) {
  return strcspn(path, ".") == strlen(section) && strncmp(path, section, strlen(section)) == 0;
}

unsigned kinds_upset_by(const node *changes) {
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

orr_status read_changes(lua_State *lua, int index, workspace *work, node **changes) {
  ORR_TRY(tree_from_argument(lua, index, work, changes));
  return node_expect(work, *changes, NODE_MAPPING);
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

/* `next` has been set up from a record of the simulation. */
static void succeed(lua_State *lua, simulation *handle, job *next) {
  script *host = script_of(lua);
  job *earlier = handle->job;
  const bool is_quiet = earlier->options.is_quiet;
  next->steps_run = earlier->steps_run, next->seconds = earlier->seconds;
  if (host->leader == earlier) host->leader = next;
  handle->job = next;
  job_destroy(earlier);
  const orr_status status = job_take_over(next);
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
static orr_status take_saved_settings(workspace *work, node *document, const char *text, const char *folder) {
  node *saved;
  ORR_TRY(tree_parse(work, text, strlen(text), tree_source_new(work, "the saved settings", folder), false, &saved));
  EACH_CHILD(section, saved) ORR_TRY(node_set(work, document, section->key, section));
  return ORR_OK;
}

void simulation_resume(lua_State *lua, simulation *handle, const checkpoint *record) {
  node *document;
  job *next = make_successor(handle->job, &document);
  next->options.forgotten_kinds = 0;
  handle->has_own_settings = checkpoint_integer(record, "has own settings", 0);
  for (node *section = document->first; section && handle->has_own_settings; section = section->next)
    if (section_may_change(section->key)) node_remove(section);
  const char *settings = checkpoint_text(record, "run file") ?: "";
  const bool is_ready = take_saved_settings(&next->work, document, settings, script_of(lua)->folder) == ORR_OK &&
                        load_successor(next, document, handle->job) == ORR_OK && job_setup_from(next, record) == ORR_OK;
  if (!is_ready) abandon(lua, next);
  succeed(lua, handle, next);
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

static bool are_alike(const node *a, const node *b) {
  bool agree = b && a->count == b->count && (a->text ? node_is(b, a->text) : !b->text);
  for (const node *own = a->first, *other = agree ? b->first : NULL; own && agree; own = own->next, other = other->next)
    agree = are_alike(own, own->key ? node_get(b, own->key) : other);
  return agree;
}

static const node *section_of_output(const job *self, const char *file) {
  const node *outputs = node_get(self->document, "outputs");
  for (const node *section = outputs ? outputs->first : NULL; section; section = section->next)
    if (node_is(node_get(section, "file"), file)) return section;
  return NULL;
}

/* Headers and sums belong to the settings that a file began with. */
static orr_status check_outputs(job *next, const job *earlier) {
  for (const job_output *output = next->outputs; output && earlier->has_begun; output = output->next) {
    const node *section = output->file ? section_of_output(next, output->file) : NULL;
    if (!section) continue;
    const node *before = section_of_output(earlier, output->file);
    if (before ? !are_alike(section, before) : streams_have(&earlier->streams, output->file))
      return node_reject(&next->work, section, "%s has been begun by %s; give this one another file", output->file,
                         before ? "an output with other settings" : "something else");
  }
  return ORR_OK;
}

static orr_status finish_removed_outputs(job *earlier, const job *next) {
  for (const job_output *output = earlier->outputs; output && earlier->has_begun; output = output->next)
    if (output->interface->finish && !job_find_output(next, output->file))
      ORR_TRY(job_check(earlier, output->interface->finish(sim_self(output->context), output->context)));
  return ORR_OK;
}

/* set(simulation, values by path, paths to remove). Settings that are refused leave the simulation as it was. */
static int set(lua_State *lua) {
  job *earlier = simulation_job(lua);
  simulation *handle = lua_touserdata(lua, 1);
  node *document;
  job *next = make_successor(earlier, &document);
  if (apply_changes(lua, next, document, earlier) != ORR_OK || load_successor(next, document, earlier) != ORR_OK ||
      check_outputs(next, earlier) != ORR_OK)
    return abandon(lua, next);
  if (!isnan(earlier->timestep) && next->timestep != earlier->timestep) {
    workspace_fail(&next->work, ORR_BAD_INPUT, "the time step cannot change in a simulation; give it to sim:clone");
    return abandon(lua, next);
  }
  checkpoint record = {0};
  if (finish_removed_outputs(earlier, next) != ORR_OK || job_record(earlier, &record) != ORR_OK) {
    checkpoint_clear(&record);
    job_destroy(next);
    simulation_check(lua, earlier, earlier->work.status);
  }
  const orr_status status = job_setup_from(next, &record);
  checkpoint_clear(&record);
  if (status != ORR_OK) return abandon(lua, next);
  handle->has_own_settings = true;
  succeed(lua, handle, next);
  return 0;
}

/* get(simulation, path) */
static int get(lua_State *lua) {
  job *self = simulation_job(lua);
  if (lua_type(lua, 2) != LUA_TSTRING) script_reject(lua, "get needs a path, such as \"integrator.timestep\"");
  const char *path = lua_tostring(lua, 2);
  workspace scratch = {0};
  const node *value = node_find(&scratch, self->document, path);
  workspace_free(&scratch);
  if (value) push_node(lua, value);
  return value != NULL;
}

const luaL_Reg change_functions[] = {{"set", set}, {"get", get}, {NULL, NULL}};
