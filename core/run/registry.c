/* registry.c: finding and loading plugins. */
#include "run/registry.h"

#include "config/paths.h"
#include "engine/sim.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {
    [ORR_DEVICE] = "device",
    [ORR_FORMAT] = "format",
    [ORR_FORCEFIELD] = "forcefield",
    [ORR_TRANSFORM] = "transform",
    [ORR_TERM] = "term",
    [ORR_NEIGHBORS] = "neighbors",
    [ORR_ELECTROSTATICS] = "electrostatics",
    [ORR_FORCE] = "force",
    [ORR_CONSTRAINTS] = "constraint_solver",
    [ORR_INTEGRATOR] = "integrator",
    [ORR_MINIMIZER] = "minimizer",
    [ORR_THERMOSTAT] = "thermostat",
    [ORR_BAROSTAT] = "barostat",
    [ORR_VARIABLE] = "variable",
    [ORR_BIAS] = "bias",
    [ORR_MOMENTUM] = "momentum",
    [ORR_KINETICS] = "kinetics",
    [ORR_OUTPUT] = "output",
};

const char *kind_name(orr_kind kind) {
  return kind_names[kind];
}

static bool needs_interface(orr_kind kind) {
  return kind == ORR_DEVICE || kind == ORR_FORMAT || kind == ORR_TERM || kind == ORR_MINIMIZER || kind == ORR_OUTPUT;
}

static const char *find_fault(workspace *work, const orr_entry *entry, const char *name) {
  if (!entry) return "it is not an Orrery plugin: it has no orr_plugin_entry";
  if (entry->abi != ORR_ABI)
    return workspace_format(work, "it was built for plugin ABI %u, and this is ABI %d; rebuild it", entry->abi,
                            ORR_ABI);
  if (entry->host_size > sizeof(orr_host) || entry->plugin_size != sizeof(orr_plugin))
    return "it was built for another version of Orrery; rebuild it";
  if (!entry->plugin || !entry->host) return "its descriptor is incomplete";
  const orr_plugin *plugin = entry->plugin;
  if (!plugin->name || strcmp(plugin->name, name) != 0)
    return workspace_format(work, "the file must be named after its plugin, '%s'", plugin->name ? plugin->name : "");
  if ((size_t)plugin->kind >= COUNT_OF(kind_names)) return "it is of an unknown kind";
  return needs_interface(plugin->kind) && !plugin->interface ? "it lacks the interface of its kind" : NULL;
}

static void load(workspace *work, plugin_file *file) {
  /* Given a name with no slash, dlopen would search the system's libraries. */
  const char *path = strchr(file->path, '/') ? file->path : workspace_format(work, "./%s", file->path);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    file->fault = workspace_format(work, "%s", dlerror());
    return;
  }
  const orr_entry *entry = dlsym(library, "orr_plugin_entry");
  const char *fault = find_fault(work, entry, file->name);
  if (fault) {
    file->fault = workspace_format(work, "%s: %s", path, fault);
    return;
  }
  *entry->host = &sim_host;
  file->entry = entry;
}

static const plugin_file *add_file(workspace *work, registry *plugins, plugin_file file) {
  plugin_file **end = &plugins->first;
  for (; *end; end = &(*end)->next)
    if (strcmp((*end)->name, file.name) == 0) return *end;
  *end = workspace_allocate(work, sizeof **end);
  **end = file;
  if (!file.entry) load(work, *end);
  return *end;
}

const plugin_file *registry_add(workspace *work, registry *plugins, const char *path) {
  return add_file(work, plugins, (plugin_file){.name = path_stem(work, path), .path = path});
}

static void scan_folder(workspace *work, registry *plugins, const char *folder) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (name[0] != '.' && path_has_suffix(name, ".so")) registry_add(work, plugins, path_join(work, folder, name));
    free(entries[i]);
  }
  free((void *)entries);
}

void registry_scan(workspace *work, registry *plugins) {
  add_file(work, plugins, (plugin_file){checkpoint_format.plugin->name, "the core", .entry = &checkpoint_format});
  const char *folders = getenv("ORRERY_PLUGIN_PATH");
  for (char *rest = folders ? workspace_format(work, "%s", folders) : NULL; rest;) {
    const char *folder = strsep(&rest, ":");
    if (*folder) scan_folder(work, plugins, folder);
  }
  scan_folder(work, plugins, path_installed(work, "lib/orrery"));
}

const plugin_file *registry_find(const registry *plugins, const char *name) {
  EACH_PLUGIN(file, plugins) {
    if (strcmp(file->name, name) == 0) return file;
  }
  return NULL;
}

bool plugin_is(const plugin_file *file, orr_kind kind) {
  return file->entry && file->entry->plugin->kind == kind;
}

const char *registry_names(workspace *work, const registry *plugins, orr_kind kind) {
  const char *names = NULL;
  EACH_PLUGIN(file, plugins) {
    if (plugin_is(file, kind)) names = workspace_join(work, names, file->name);
  }
  return names;
}

const char *registry_failures(workspace *work, const registry *plugins) {
  const char *names = NULL;
  EACH_PLUGIN(file, plugins) {
    if (!file->entry) names = workspace_join(work, names, file->name);
  }
  return names ? workspace_format(work, " (these plugins did not load: %s; `orrery plugins` says why)", names) : "";
}
