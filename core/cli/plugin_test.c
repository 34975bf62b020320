/* plugin_test.c: the command `orrery plugin test`. It loads the plugin and describes it to scripts/plugin_test. */
#include "cli/cli.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "config/yaml_io.h"
#include "lua/bindings.h"
#include "lua/library.h"
#include "lua/script.h"

#include <math.h>
#include <orrery/device.h>
#include <stdlib.h>

static void describe_parameters(workspace *work, node *list, const orr_term_parameter *row) {
  for (; row && row->name; row++) {
    if (row->is_derived) continue;
    node *parameter = node_add_empty(work, list, NULL, NODE_MAPPING);
    node_add_text(work, parameter, "name", row->key ? row->key : row->name);
    node_add_text(work, parameter, "unit", row->unit);
    node_add_text(work, parameter, "fallback", row->fallback);
    node_add_text(work, parameter, "is_curve", row->is_curve ? "true" : NULL);
  }
}

static void describe_plugin(workspace *work, node *request, const plugin_file *file) {
  const orr_plugin *plugin = file->entry->plugin;
  node_add_text(work, request, "file", file->path);
  node_add_text(work, request, "name", plugin->name);
  node_add_text(work, request, "kind", kind_name(plugin->kind));
  node_add_text(work, request, "abi", workspace_format(work, "%u", file->entry->abi));
  const orr_module *module = file->entry->module;
  if (module && module->ops_begin != module->ops_end) node_add_text(work, request, "has_kernels", "true");
  if (plugin->kind != ORR_TERM) return;
  const orr_term *term = plugin->interface;
  node_add_text(work, request, "geometry", template_name(plugin));
  node_add_text(work, request, "is_made", term->make ? "true" : NULL);
  describe_parameters(work, node_add_empty(work, request, "parameters", NODE_LIST), term->parameters);
  if (term->alternative)
    describe_parameters(work, node_add_empty(work, request, "alternative", NODE_LIST), term->alternative->parameters);
}

static bool lists_plugin(workspace *work, const node *document, const char *name) {
  const node *listed = node_get(document, "plugins");
  for (const node *item = listed ? listed->first : NULL; item; item = item->next)
    if (item->text && strcmp(path_stem(work, item->text), name) == 0) return true;
  return false;
}

/* Unless one is named, takes the run.yaml that lists the plugin, from its folder or the one above. */
static orr_status add_run_file(workspace *work, node *request, const plugin_file *file, const char *named) {
  const char *folder = path_folder(work, file->path);
  const char *paths[] = {named ? named : path_join(work, folder, "run.yaml"),
                         named ? NULL : path_join(work, path_folder(work, path_absolute(work, folder)), "run.yaml")};
  for (size_t k = 0; k < COUNT_OF(paths) && paths[k]; k++) {
    if (!named && !path_exists(paths[k])) continue;
    node *document;
    ORR_TRY(tree_read(work, paths[k], false, &document));
    if (!named && !lists_plugin(work, document, file->name)) continue;
    node_add_text(work, request, "run_file", paths[k]);
    node_add_text(work, request, "run_folder", path_folder(work, paths[k]));
    node_add(request, "document", document);
    break;
  }
  return ORR_OK;
}

/* Names the device to compare the CPU with, if there is one, and the plugin that can stand in for it. */
static orr_status add_devices(workspace *work, node *request, const char *wanted) {
  registry plugins = {0};
  registry_scan(work, &plugins);
  const bool is_auto = strcmp(wanted, "auto") == 0;
  const plugin_file *file = registry_find(&plugins, is_auto ? "cuda" : wanted);
  const orr_device *device = file && plugin_is(file, ORR_DEVICE) ? file->entry->plugin->interface : NULL;
  if (!is_auto && !device)
    return workspace_fail(work, ORR_BAD_INPUT, "there is no device '%s'; %s", wanted,
                          spelling_advice(work, wanted, registry_names(work, &plugins, ORR_DEVICE)));
  const bool is_present = device && strcmp(wanted, "cpu") != 0 && (!device->present || device->present());
  if (!is_auto && !is_present && strcmp(wanted, "cpu") != 0)
    return workspace_fail(work, ORR_BAD_INPUT, "the device %s is not present; leave out --device", wanted);
  if (is_present) node_add_text(work, request, "gpu", file->name);
  const char *compiler = path_installed(work, "lib/orrery/cuda-compiler.tool");
  if (path_exists(compiler)) node_add_text(work, request, "compiler", compiler);
  return ORR_OK;
}

static void add_values(workspace *work, node *values, int count, const char **assignments) {
  for (int k = 0; k < count; k++) {
    char *value = workspace_format(work, "%s", assignments[k]);
    const char *name = strsep(&value, "=");
    node_add_text(work, values, name, value);
  }
}

static int get_number(lua_State *lua) {
  const double value = sim_host.number(sim_context(simulation_job(lua)->sim), luaL_checkstring(lua, 2), NAN);
  if (!isnan(value)) lua_pushnumber(lua, value);
  return !isnan(value);
}

static int refuse(lua_State *lua) {
  return script_raise(lua, ORR_BAD_INPUT);
}

static int fail(lua_State *lua) {
  return script_raise(lua, ORR_FAILED);
}

static void push_request(lua_State *lua, const void *request) {
  static const luaL_Reg functions[] = {{"number", get_number}, {"refuse", refuse}, {"fail", fail}, {NULL, NULL}};
  push_node(lua, request);
  luaL_setfuncs(lua, functions, 0);
}

orr_status command_plugin_test(workspace *work, int count, char **words) {
  command_line line;
  ORR_TRY(parse_words(work, "--device, --threads, --plot", true, count, words, &line));
  if (!line.file) return workspace_fail(work, ORR_BAD_INPUT, "name the plugin's file, such as build/NAME.so");
  if (!path_exists(line.file))
    return workspace_fail(work, ORR_BAD_INPUT, "%s does not exist; build it first", line.file);
  registry own = {0};
  const plugin_file *file = registry_add(work, &own, line.file);
  if (!file->entry) return workspace_fail(work, ORR_BAD_INPUT, "this is no usable Orrery plugin: %s", file->fault);

  node *request = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  describe_plugin(work, request, file);
  ORR_TRY(add_run_file(work, request, file, line.second_file));
  ORR_TRY(add_devices(work, request, line.options.device));
  node_add_text(work, request, "plot", line.plot ? line.plot : workspace_format(work, "%s.svg", file->name));
  /* name=value sets a parameter of a term or force, and else a key of the run file. */
  const int value_count = plugin_is(file, ORR_TERM) || plugin_is(file, ORR_FORCE) ? line.override_count : 0;
  add_values(work, node_add_empty(work, request, "values", NODE_MAPPING), value_count, line.overrides);
  line.options.is_quiet = true;
  setenv("ORRERY_TESTED_PLUGIN", file->name, true); /* for cuda-compiler */
  const script_command command = {"plugin test", "plugin_test/main.lua", push_request, request, NULL};
  return script_run_command(work, &command, &line.options, line.override_count - value_count, line.overrides);
}
