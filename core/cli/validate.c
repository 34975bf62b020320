/* validate.c: the command `orrery validate`. It lists the devices for scripts/validate. */
#include "cli/cli.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "lua/bindings.h"
#include "lua/library.h"
#include "lua/script.h"

#include <orrery/device.h>
#include <stdlib.h>

enum { MAX_SECONDS = 1000000 };

static orr_status add_devices(workspace *work, node *list, const char *wanted) {
  registry plugins = {0};
  registry_scan(work, &plugins);
  const bool is_auto = strcmp(wanted, "auto") == 0;
  EACH_PLUGIN(file, &plugins) {
    const orr_device *device = plugin_is(file, ORR_DEVICE) ? file->entry->plugin->interface : NULL;
    if (!device || (is_auto ? device->rank < 0 : strcmp(file->name, wanted) != 0)) continue;
    const bool is_present = !device->present || device->present();
    if (!is_present && !is_auto) return workspace_fail(work, ORR_FAILED, "the device %s is not present", wanted);
    node *item = node_add_empty(work, list, NULL, NODE_MAPPING);
    node_add_text(work, item, "name", file->name);
    if (device->count || !is_present)
      node_add_text(work, item, "count", workspace_format(work, "%d", is_present ? device->count() : 0));
  }
  const char *failures = registry_failures(work, &plugins);
  if (*failures && is_auto) fprintf(stderr, "a device may go unchecked%s\n", failures);
  return list->count ? ORR_OK
                     : workspace_fail(work, ORR_BAD_INPUT, "there is no device '%s'; %s", wanted,
                                      spelling_advice(work, wanted, registry_names(work, &plugins, ORR_DEVICE)));
}

static int describe(lua_State *lua) {
  lua_pushstring(lua, sim_host.target(sim_context(simulation_job(lua)->sim))->description);
  return 1;
}

static int fail(lua_State *lua) {
  return script_raise(lua, ORR_FAILED);
}

static void push_request(lua_State *lua, const void *request) {
  static const luaL_Reg functions[] = {{"describe", describe}, {"fail", fail}, {NULL, NULL}};
  push_node(lua, request);
  luaL_setfuncs(lua, functions, 0);
}

orr_status command_validate(workspace *work, int count, char **words) {
  command_line line;
  ORR_TRY(parse_words(work, "--device, --threads, --seconds", false, count, words, &line));
  if (line.file || line.override_count) return workspace_fail(work, ORR_BAD_INPUT, "`orrery validate` takes no file");
  char *rest;
  const double seconds = strtod(line.seconds ? line.seconds : "20", &rest);
  if (*rest || !(seconds > 0 && seconds <= MAX_SECONDS))
    return workspace_fail(work, ORR_BAD_INPUT, "--seconds must be above 0 and at most %d, not '%s'", MAX_SECONDS,
                          line.seconds);

  node *request = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  ORR_TRY(add_devices(work, node_add_empty(work, request, "devices", NODE_LIST), line.options.device));
  node_add_text(work, request, "program", path_installed(work, "bin/orrery"));
  node_add_text(work, request, "examples", path_installed(work, "share/orrery/examples"));
  node_add_text(work, request, "seconds", workspace_format(work, "%g", seconds));
  node_add_text(work, request, "threads", workspace_format(work, "%d", line.options.threads));
  line.options.is_quiet = true;
  const script_command command = {"validate", "validate/main.lua", push_request, request, NULL};
  return script_run_command(work, &command, &line.options, 0, NULL);
}
