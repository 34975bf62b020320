/* protocol.c: starts a protocol, and lets it read its section as a plugin would. */
#include "lua/protocol.h"

#include "config/fill.h"
#include "config/paths.h"
#include "config/spelling.h"
#include "lua/bindings.h"
#include "lua/script.h"
#include "run/together.h"

#include <glob.h>
#include <math.h>
#include <string.h>

static const char main_file[] = "orrery/protocol.lua";

typedef struct {
  const char *task, *path;
  orr_plugin *declared;
} request;

static void push_request(lua_State *lua, const void *argument) {
  const request *asked = argument;
  lua_createtable(lua, 0, 2);
  lua_pushstring(lua, asked->task);
  lua_setfield(lua, -2, "task");
  lua_pushstring(lua, asked->path);
  lua_setfield(lua, -2, "path");
}

static const char *installed_path(workspace *work, const char *name) {
  return workspace_format(work, "%s/%s.lua", path_installed(work, "share/orrery/scripts/protocols"), name);
}

/* As a list in the form of workspace_join. */
static const char *installed_names(workspace *work) {
  glob_t found = {0};
  const char *names = NULL;
  glob(installed_path(work, "*"), 0, NULL, &found);
  for (size_t k = 0; k < found.gl_pathc; k++) names = workspace_join(work, names, path_stem(work, found.gl_pathv[k]));
  globfree(&found);
  return names ? names : "";
}

static orr_status find_file(job *self, const char **path) {
  workspace *work = &self->work;
  node *section = node_get(self->document, "protocol"), *type = node_get(section, "type");
  *path = path_installed(work, "share/orrery/scripts/orrery/replicas.lua");
  if (!section) return ORR_OK;
  if (!type) return node_reject(work, section, "the key 'type' is missing. The choices are: %s", installed_names(work));
  ORR_TRY(node_expect(work, type, NODE_SCALAR));
  if (path_has_suffix(type->text, ".lua"))
    return fill_value(work, &(orr_parameter){.type = ORR_INPUT_FILE}, type, NAN, (void *)path);
  *path = installed_path(work, type->text);
  if (!strchr(type->text, '/') && path_exists(*path)) return ORR_OK;
  return node_reject(work, type, "there is no protocol '%s'; %s; or a file that ends in .lua", type->text,
                     spelling_advice(work, type->text, installed_names(work)));
}

static orr_status start(job *self, const char *task, const char *output) {
  request asked = {task, NULL, &(orr_plugin){0}};
  ORR_TRY(find_file(self, &asked.path));
  job_options options = self->options;
  options.output = output;
  options.shares_start = self->run.replicas > 1 && !self->follows_replicas;
  const script_command command = {"the protocol", main_file, push_request, &asked, self};
  return script_run_command(&self->work, &command, &options, 0, NULL);
}

orr_status protocol_prepare(job *self) {
  if (orr_leads(self->options.network)) start(self, "prepare", NULL);
  follow_leader(self->options.network, &self->run.steps, sizeof self->run.steps); /* a protocol may set it */
  return follow_verdict(self->options.network, &self->work);
}

orr_status protocol_conduct(job *self) {
  return start(self, "run", self->options.output);
}

orr_status protocol_list(workspace *work, const orr_plugin **list) {
  char *names = workspace_format(work, "%s", installed_names(work));
  orr_plugin *next = workspace_allocate(work, (strlen(names) + 1) * sizeof *next);
  *list = next;
  for (char *rest = NULL, *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
    const request asked = {"declare", installed_path(work, name), next};
    const script_command command = {"the protocol", main_file, push_request, &asked, NULL};
    ORR_TRY(script_run_command(work, &command, &(job_options){.device = "auto"}, 0, NULL));
    (next++)->name = name;
  }
  return ORR_OK;
}

typedef struct {
  orr_parameter row;
  int type;
} lua_row;

#define ROW_KEY(key, type, field) \
  { key, type, offsetof(lua_row, row.field), .optional = true }

static const orr_parameter_type row_types[] = {ORR_NUMBER, ORR_INTEGER,   ORR_INTERVAL,   ORR_BOOLEAN, ORR_CHOICE,
                                               ORR_TEXT,   ORR_SELECTION, ORR_INPUT_FILE, ORR_TREE};
static const orr_parameter row_keys[] = {
    {"type", ORR_CHOICE, offsetof(lua_row, type), .fallback = "number",
     .choices = "number | integer | interval | boolean | choice | text | selection | file | tree"},
    ROW_KEY("name", ORR_TEXT, name),
    ROW_KEY("unit", ORR_TEXT, unit),
    ROW_KEY("default", ORR_TEXT, fallback),
    ROW_KEY("optional", ORR_BOOLEAN, optional),
    ROW_KEY("may_be_none", ORR_BOOLEAN, may_be_none),
    ROW_KEY("above", ORR_TEXT, above),
    ROW_KEY("at_least", ORR_TEXT, at_least),
    ROW_KEY("at_most", ORR_TEXT, at_most),
    ROW_KEY("choices", ORR_TEXT, choices),
    ROW_KEY("help", ORR_TEXT, help),
    {0}};

static orr_status read_row(workspace *work, node *given, orr_parameter *row) {
  lua_row read = {0};
  ORR_TRY(node_expect(work, given, NODE_MAPPING));
  ORR_TRY(check_keys(work, given, parameter_names(work, NULL, row_keys)));
  if (node_is(node_get(given, "unit"), "")) node_remove(node_get(given, "unit"));
  ORR_TRY(fill_struct(work, row_keys, given, NAN, &read));
  *row = read.row;
  row->type = row_types[read.type];
  return row->type == ORR_CHOICE && !row->choices ? node_reject(work, given, "a choice needs 'choices'") : ORR_OK;
}

static int check_work(lua_State *lua, const workspace *work) {
  if (work->status == ORR_OK) return 0;
  lua_pushstring(lua, work->error);
  return script_raise(lua, work->status);
}

/* declare(summary, keys, citation) */
static int declare(lua_State *lua) {
  const script *host = script_of(lua);
  workspace *work = host->work;
  orr_plugin *declared = ((const request *)host->command->argument)->declared;
  declared->summary = workspace_format(work, "%s", luaL_optstring(lua, 1, ""));
  node *keys;
  if (tree_from_argument(lua, 2, work, &keys) != ORR_OK || node_expect(work, keys, NODE_LIST) != ORR_OK)
    return check_work(lua, work);
  orr_parameter *row = workspace_allocate(work, ((size_t)keys->count + 1) * sizeof *row);
  declared->parameters = row;
  EACH_CHILD(key, keys) {
    if (read_row(work, key, row) == ORR_OK && !(row++)->name) node_reject(work, key, "the key 'name' is missing");
    check_work(lua, work);
  }
  job *self = host->command->run_file;
  if (self && lua_isstring(lua, 3) && !node_get(self->folder.notes, "citations"))
    node_add_text(work, node_add_empty(work, self->folder.notes, "citations", NODE_MAPPING), "protocol",
                  lua_tostring(lua, 3));
  return 0;
}

static job *run_file_of(lua_State *lua) {
  const script_command *command = script_of(lua)->command;
  if (!command || !command->run_file) script_reject(lua, "only a protocol has a run file");
  return command->run_file;
}

/* The value at the path in argument 1, or else the nearest that would hold it. */
static node *nearest_value(lua_State *lua, job *self) {
  char *path = workspace_format(&self->work, "%s", luaL_checkstring(lua, 1));
  for (char *dot = path + strlen(path); dot; dot = strrchr(path, '.')) {
    *dot = '\0';
    node *value = node_find(&self->work, self->document, path);
    if (value) return value;
  }
  return self->document;
}

typedef union {
  double number;
  int64_t integer;
  bool boolean;
  int choice;
  const char *text;
} any_field;

static void push_field(lua_State *lua, const orr_parameter *row, const node *value, any_field field) {
  switch (row->type) {
  case ORR_NUMBER: lua_pushnumber(lua, field.number); break;
  case ORR_INTEGER:
  case ORR_INTERVAL: lua_pushinteger(lua, field.integer); break;
  case ORR_BOOLEAN: lua_pushboolean(lua, field.boolean); break;
  case ORR_CHOICE:
  case ORR_TREE: push_located(lua, value); break;
  default: lua_pushstring(lua, field.text);
  }
}

/* read_setting(path, row). A default is written into the run file. */
static int read_setting(lua_State *lua) {
  job *self = run_file_of(lua);
  workspace *work = &self->work;
  const char *path = luaL_checkstring(lua, 1), *dot = strrchr(path, '.');
  node *given, *holder = nearest_value(lua, self);
  orr_parameter rows[2] = {0};
  any_field field = {0};
  if (tree_from_argument(lua, 2, work, &given) != ORR_OK || read_row(work, given, rows) != ORR_OK)
    return check_work(lua, work);
  rows->name = workspace_format(work, "%s", dot ? dot + 1 : path);
  if (node_find(work, self->document, path))
    fill_value(work, rows, holder, self->timestep, &field);
  else if (node_expect(work, holder, NODE_MAPPING) == ORR_OK)
    fill_struct(work, rows, holder, self->timestep, &field);
  check_work(lua, work);
  const node *value = node_find(work, self->document, path);
  if (value) push_field(lua, rows, value, field);
  return value != NULL;
}

/* check_keys(path, "a, b") */
static int check_section_keys(lua_State *lua) {
  job *self = run_file_of(lua);
  node *section = nearest_value(lua, self);
  const char *names = luaL_checkstring(lua, 2);
  if (node_expect(&self->work, section, NODE_MAPPING) == ORR_OK) check_keys(&self->work, section, names);
  return check_work(lua, &self->work);
}

/* reject_setting(path, message) */
static int reject_setting(lua_State *lua) {
  job *self = run_file_of(lua);
  node_reject(&self->work, nearest_value(lua, self), "%s", luaL_checkstring(lua, 2));
  return check_work(lua, &self->work);
}

static int get_setting(lua_State *lua) {
  job *self = run_file_of(lua);
  const node *value = node_find(&self->work, self->document, luaL_checkstring(lua, 1));
  if (value) push_located(lua, value);
  return value != NULL;
}

/* length(steps) gives the run's, after setting it if `steps` is there. */
static int length(lua_State *lua) {
  job *self = run_file_of(lua);
  self->run.steps = luaL_optinteger(lua, 1, self->run.steps);
  lua_pushinteger(lua, self->run.steps);
  return 1;
}

const luaL_Reg protocol_functions[] = {{"declare", declare},
                                       {"read_setting", read_setting},
                                       {"check_keys", check_section_keys},
                                       {"reject_setting", reject_setting},
                                       {"get_setting", get_setting},
                                       {"length", length},
                                       {NULL, NULL}};
