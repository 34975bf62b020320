/* script_folder.c: the folder that stands for a whole script: its files, and the progress that is saved there. */
#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"
#include "lua/script.h"
#include "network/ranks.h"
#include "run/stop.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static node *note_list(job *leader, const char *key) {
  return node_get(leader->folder.notes, key) ?: node_add_empty(&leader->work, leader->folder.notes, key, NODE_LIST);
}

static void note_phases(script *host) {
  if (!host->has_phases) node_add_text(&host->leader->work, host->leader->folder.notes, "has_phases", "true");
  host->has_phases = true;
}

/* The job never runs, so it must neither write outputs nor save a state of its own. */
static orr_status open_own_folder(script *host) {
  job *self = host->leader;
  self->outputs = NULL;
  ORR_TRY(job_inspect_folder(self));
  if (self->folder.continues && !self->is_already_done) {
    const node *parts = node_get(self->folder.earlier, "simulations");
    if (parts) node_add(self->folder.notes, "simulations", node_copy(&self->work, parts));
    note_phases(host);
    host->steers = true;
    ORR_TRY(job_find_checkpoint(self));
  }
  ORR_TRY(job_begin(self));
  self->has_begun = false;
  sim_destroy(self->sim);
  self->sim = NULL;
  return ORR_OK;
}

/* Its settings are the script's text and the command line's overrides. */
static job *make_own_job(const script *host) {
  job *self = job_create(&host->options);
  self->document = node_new(&self->work, NODE_MAPPING, &tree_defaults, 0);
  node *overrides = node_add_empty(&self->work, self->document, "overrides", NODE_LIST);
  const tree_source *source = tree_source_new(&self->work, "the command line", ".");
  for (int i = 0; i < host->override_count; i++)
    node_add(overrides, NULL, node_scalar(&self->work, host->overrides[i], source, 0));
  return self;
}

job *script_leader(lua_State *lua) {
  script *host = script_of(lua);
  if (!host->options.output) script_reject(lua, "this script has no folder");
  if (!host->leader) {
    host->leader = host->command && host->command->run_file ? host->command->run_file : make_own_job(host);
    host->has_own_folder = true;
    open_own_folder(host);
    host->is_already_done = host->leader->is_already_done;
    if (host->is_already_done) say_already_done(host->leader->folder.path);
    script_check_stop(lua);
  }
  if (host->has_own_folder) simulation_check(lua, host->leader, host->leader->work.status);
  return host->leader;
}

void script_find_progress(lua_State *lua) {
  const script *host = script_of(lua);
  if (!host->options.output) return;
  workspace scratch = {0};
  const bool has_phases = node_get(folder_peek(&scratch, host->options.output), "has_phases");
  workspace_free(&scratch);
  if (host->command ? host->command->run_file != NULL : has_phases && !host->options.overwrite) script_leader(lua);
}

static void claim(lua_State *lua, job *leader, const char *name) {
  if (!leader->folder.is_open) script_reject(lua, "the script's folder has been closed");
  simulation_check(lua, leader, folder_claim_now(&leader->folder, name));
}

void script_claim_part(lua_State *lua, const char *folder) {
  job *leader = script_leader(lua);
  if (strcmp(leader->folder.path, script_of(lua)->options.output) != 0) return;
  const char *name = strrchr(folder, '/') + 1;
  node *parts = note_list(leader, "simulations");
  bool is_listed = false;
  EACH_CHILD(other, parts) is_listed |= node_is(other, name);
  if (!is_listed) node_add_text(&leader->work, parts, NULL, name);
  if (script_of(lua)->has_own_folder) leader->folder.state = RUN_UNFINISHED;
  claim(lua, leader, name);
}

/* claim_part(folder), for a simulation on another rank. */
static int claim_part(lua_State *lua) {
  script_claim_part(lua, luaL_checkstring(lua, 1));
  return 0;
}

orr_status script_close_folder(script *host, const char *error) {
  job *leader = host->leader;
  if (host->has_own_folder) {
    streams_close(&leader->streams);
    if (error && !leader->work.error) journal_record(&leader->talk, "error: %s", error);
    if (!error && leader->folder.is_open) journal_say(&leader->talk, "the files are in %s", leader->folder.path);
    job_close(leader);
  }
  return error || leader->work.error ? leader->work.status : folder_mark(&leader->folder, RUN_FINISHED);
}

static const char *check_file_name(lua_State *lua) {
  if (lua_type(lua, 1) != LUA_TSTRING) script_reject(lua, "expected the name of a file");
  const char *name = lua_tostring(lua, 1), *fault = folder_name_fault(name);
  if (fault) script_reject(lua, "'%s' cannot be used: %s", name, fault);
  if (job_find_output(script_leader(lua), name)) script_reject(lua, "an output writes '%s' too", name);
  claim(lua, script_leader(lua), name);
  return name;
}

static int output_path(lua_State *lua) {
  const char *name = check_file_name(lua);
  lua_pushfstring(lua, "%s/%s", script_leader(lua)->folder.path, name);
  return 1;
}

/* append(name, text) */
static int append(lua_State *lua) {
  size_t length;
  const char *name = check_file_name(lua), *text = luaL_checklstring(lua, 2, &length);
  job *leader = script_leader(lua);
  if (!leader->sim && !script_of(lua)->has_own_folder) script_reject(lua, "the script's first simulation is closed");
  FILE *file = streams_open(&leader->streams, name);
  if (file) fwrite(text, 1, length, file);
  if (!file) workspace_fail(&leader->work, ORR_FAILED, "cannot write %s: %s", name, strerror(errno));
  simulation_check(lua, leader, file ? streams_flush(&leader->streams) : ORR_FAILED);
  return 0;
}

static int say(lua_State *lua) {
  const script *host = script_of(lua);
  const char *line = luaL_checkstring(lua, 1);
  journal unlogged = {.is_quiet = host->options.is_quiet};
  journal_say(host->leader ? &host->leader->talk : &unlogged, "%s", line);
  journal_close(&unlogged);
  return 0;
}

/* saved_record(id) gives what was saved of a simulation, and its rank if that counts and there were as many as now. */
static int saved_record(lua_State *lua) {
  const char *prefix = lua_pushfstring(lua, "%s/", luaL_checkstring(lua, 1));
  checkpoint *record = push_snapshot(lua);
  checkpoint_copy(record, "", &script_of(lua)->leader->saved, prefix);
  weigh_snapshot(lua);
  if (!script_of(lua)->is_spread || checkpoint_integer(record, "ranks", 0) != ranks_network()->size) return 1;
  lua_pushinteger(lua, (lua_Integer)((uint64_t)checkpoint_integer(record, "rank", 0) % ranks_network()->size));
  return 2;
}

/* Names the input files in `folder` as seen from there. `copy` has the shape of `original`. */
static void shorten_paths(node *copy, const node *original, const char *folder) {
  const size_t length = strlen(folder);
  if (original->is_input_file && strncmp(copy->text, folder, length) == 0 && copy->text[length] == '/')
    copy->text += length + 1;
  for (node *own = copy->first, *other = original->first; own; own = own->next, other = other->next)
    shorten_paths(own, other, folder);
}

/* By path. The rest comes from loading it again, so that a project can be moved and a run made longer. */
static void add_settings(const script *host, const simulation *handle, checkpoint *record) {
  static const char *const of_start[] = {"run.seed", "run.minimize", "run.velocities"};
  node *document = handle->job->document, *sections = node_new(&record->memory, NODE_MAPPING, &tree_defaults, 0);
  for (size_t k = 0; k < COUNT_OF(of_start); k++) {
    const node *value = node_find(&record->memory, document, of_start[k]);
    if (value) node_add(sections, of_start[k], node_copy(&record->memory, value));
  }
  char real_folder[PATH_MAX];
  const char *folder = realpath(host->folder, real_folder) ?: host->folder;
  EACH_CHILD(section, document) {
    if (handle->has_own_settings && section_may_change(section->key))
      shorten_paths(node_add(sections, section->key, node_copy(&record->memory, section)), section, folder);
  }
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  tree_print(sections, stream);
  fclose(stream);
  checkpoint_add_text(record, "run file", text);
  checkpoint_add_integer(record, "has own settings", handle->has_own_settings);
  free(text);
}

/* record(simulation) gives all that it takes to resume it. */
static int take_record(lua_State *lua) {
  job *self = simulation_job(lua);
  checkpoint *record = push_snapshot(lua);
  simulation_check(lua, self, job_record(self, record));
  add_settings(script_of(lua), lua_touserdata(lua, 1), record);
  if (script_of(lua)->is_spread &&
      sim_host.target(sim_context(self->sim))->is_gpu) { /* its batch decides its rounding */
    checkpoint_add_integer(record, "rank", ranks_network()->rank);
    checkpoint_add_integer(record, "ranks", ranks_network()->size);
  }
  weigh_snapshot(lua);
  return 1;
}

/* save(text, simulations or their records, their ids): one file holds all, so a kill leaves either all of the old or
 * all of the new. */
static int save(lua_State *lua) {
  script *host = script_of(lua);
  job *leader = script_leader(lua);
  if (!host->has_own_folder) script_reject(lua, "a simulation has begun to write before the first phase");
  checkpoint_clear(&leader->saved);
  checkpoint_add_text(&leader->saved, "script", luaL_checkstring(lua, 1));
  for (int k = 1; lua_rawgeti(lua, 2, k) != LUA_TNIL; k++, lua_settop(lua, 3)) {
    if (!snapshot_at(lua, -1)) lua_pushcfunction(lua, take_record), lua_insert(lua, -2), lua_call(lua, 1, 1);
    checkpoint *record = snapshot_at(lua, -1);
    lua_rawgeti(lua, 3, k);
    checkpoint_copy(&leader->saved, lua_pushfstring(lua, "%s/", lua_tostring(lua, -1)), record, "");
    checkpoint_clear(record);
  }
  note_phases(host);
  leader->folder.state = RUN_UNFINISHED;
  simulation_check(lua, leader, job_store(leader));
  return 0;
}

static int saved(lua_State *lua) {
  const script *host = script_of(lua);
  lua_pushstring(lua, host->has_own_folder ? checkpoint_text(&host->leader->saved, "script") : NULL);
  return 1;
}

static int has_own_folder(lua_State *lua) {
  lua_pushboolean(lua, script_of(lua)->has_own_folder);
  return 1;
}

/* The simulation's checkpoint.every, in seconds and in steps. */
static int saving_interval(lua_State *lua) {
  const run_settings *run = &simulation_job(lua)->run;
  lua_pushnumber(lua, run->checkpoint_seconds);
  lua_pushnumber(lua, run->checkpoint_steps ? (double)run->checkpoint_steps : INFINITY);
  return 2;
}

static int defer_stop(lua_State *lua) {
  stop_defer(lua_toboolean(lua, 1));
  return 0;
}

/* Whether to stop now, given the seconds until the next chance. Call it while stops are deferred. */
static int wants_stop(lua_State *lua) {
  const double seconds = luaL_checknumber(lua, 1);
  stop_defer(false);
  lua_pushboolean(lua, stop_is_signalled() || stop_time_is_short(seconds));
  stop_defer(true);
  return 1;
}

static int stop(lua_State *lua) {
  script_of(lua)->has_stopped = true;
  script_check_stop(lua);
  return 0;
}

static int has_time_limit(lua_State *lua) {
  lua_pushboolean(lua, stop_has_time_limit());
  return 1;
}

const luaL_Reg folder_functions[] = {
    {"output_path", output_path},
    {"append", append},
    {"say", say},
    {"save", save},
    {"saved", saved},
    {"record", take_record},
    {"saved_record", saved_record},
    {"claim_part", claim_part},
    {"has_own_folder", has_own_folder},
    {"saving_interval", saving_interval},
    {"defer_stop", defer_stop},
    {"wants_stop", wants_stop},
    {"stop", stop},
    {"has_time_limit", has_time_limit},
    {NULL, NULL},
};
