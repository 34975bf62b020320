/* registry.h: the plugins that a run can use. */
#ifndef CORE_RUN_REGISTRY_H
#define CORE_RUN_REGISTRY_H

#include "config/workspace.h"

#include <orrery/plugin.h>

typedef struct plugin_file {
  const char *name, *path;
  const orr_entry *entry; /* NULL if it did not load */
  const char *fault;      /* and why */
  struct plugin_file *next;
} plugin_file;

/* The first file of each name wins. Libraries stay loaded until the program ends. */
typedef struct {
  plugin_file *first;
} registry;

#define EACH_PLUGIN(file, plugins) for (const plugin_file *(file) = (plugins)->first; (file); (file) = (file)->next)

/* The one plugin that is part of the core, since the format is the core's. registry_scan adds it. */
extern const orr_entry checkpoint_format;

const plugin_file *registry_add(workspace *work, registry *plugins, const char *path);
/* Adds the folders of ORRERY_PLUGIN_PATH, then the install's. */
void registry_scan(workspace *work, registry *plugins);
const plugin_file *registry_find(const registry *plugins, const char *name); /* or NULL */
bool plugin_is(const plugin_file *file, orr_kind kind);
/* In the form of workspace_join. */
const char *registry_names(workspace *work, const registry *plugins, orr_kind kind);
/* A remark to end a message with, on plugins that did not load; "" if all did. */
const char *registry_failures(workspace *work, const registry *plugins);
const char *kind_name(orr_kind kind);

#endif
