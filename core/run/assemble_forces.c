/* assemble_forces.c: the section `forcefield` and the system's tables bring ORR_FORCE plugins into a run. */
#include "config/fill.h"
#include "config/spelling.h"
#include "run/assemble.h"

/* The key by which a force joins from the section `forcefield`, or NULL. */
static const orr_parameter *enlisting_key(const plugin_file *file) {
  if (!plugin_is(file, ORR_FORCE)) return NULL;
  EACH_PARAMETER(row, file->entry->plugin->parameters) {
    if (row->enlists) return row;
  }
  return NULL;
}

static bool is_enlisted(const plugin_file *file, const node *forcefield) {
  EACH_PARAMETER(row, file->entry->plugin->parameters) {
    const node *value = row->enlists ? node_get(forcefield, row->name) : NULL;
    if (value && !node_is(value, "none")) return true;
  }
  return false;
}

const char *forcefield_keys(job *self) {
  const char *names = "type, preset";
  EACH_PLUGIN(file, &self->plugins) {
    if (enlisting_key(file)) names = parameter_names(&self->work, names, file->entry->plugin->parameters);
  }
  return names;
}

orr_status check_terms(job *self, node *terms) {
  workspace *work = &self->work;
  if (!terms) return ORR_OK;
  ORR_TRY(node_expect(work, terms, NODE_LIST));
  const char *names = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_TERM) || plugin_is(file, ORR_FORCE)) names = workspace_join(work, names, file->name);
  }
  EACH_CHILD(item, terms) {
    ORR_TRY(expand_section(work, item));
    const plugin_file *file = registry_find(&self->plugins, node_text(item, "type") ?: "");
    if (!file || !(plugin_is(file, ORR_TERM) || plugin_is(file, ORR_FORCE)))
      return reject_type(self, item, "term", names);
  }
  return ORR_OK;
}

static bool has_table(const orr_system *system, const char *form) {
  for (const orr_table *table = system->tables; table; table = table->next)
    if (strcmp(table->form, form) == 0) return true;
  return false;
}

static bool is_listed(const node *terms, const char *name) {
  for (const node *item = terms ? terms->first : NULL; item; item = item->next)
    if (node_is(node_get(item, "type"), name)) return true;
  return false;
}

static orr_status reject_idle_keys(workspace *work, const plugin_file *file, const node *forcefield) {
  EACH_PARAMETER(row, file->entry->plugin->parameters) {
    const node *value = row->enlists ? NULL : node_get(forcefield, row->name);
    if (value) return node_reject(work, value, "it has no effect without %s", enlisting_key(file)->name);
  }
  return ORR_OK;
}

static orr_status add_implied_force(job *self, const plugin_file *file, node *forcefield) {
  workspace *work = &self->work;
  const bool has_keys = enlisting_key(file) != NULL;
  const bool is_in_system =
      has_table(job_system(self), file->name) && !is_listed(node_get(forcefield, "terms"), file->name);
  if (!is_in_system && !is_enlisted(file, forcefield))
    return has_keys ? reject_idle_keys(work, file, forcefield) : ORR_OK;
  node *keys = has_keys ? forcefield : node_new(work, NODE_MAPPING, &tree_defaults, 0);
  return fill_struct(work, file->entry->plugin->parameters, keys, self->timestep,
                     sim_self(sim_add(self->sim, file->entry, forcefield)));
}

orr_status assemble_forces(job *self, node *forcefield) {
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_FORCE)) ORR_TRY(add_implied_force(self, file, forcefield));
  }
  const node *terms = node_get(forcefield, "terms");
  for (node *item = terms ? terms->first : NULL; item; item = item->next)
    if (plugin_is(registry_find(&self->plugins, node_text(item, "type")), ORR_FORCE))
      ORR_TRY(add_section(self, item, ORR_FORCE, true));
  return ORR_OK;
}
