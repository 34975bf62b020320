/* assemble.c: each section of a run file becomes a plugin instance. */
#include "run/assemble.h"

#include "config/fill.h"
#include "config/spelling.h"
#include "run/presets.h"
#include "run/trade.h"

#include <math.h>
#include <string.h>

/* Each is named by kind_name. The integrator comes first, since intervals need its time step. */
static const struct {
  orr_kind kind;
  bool may_be_none, is_dynamics;
} sections[] = {
    {ORR_INTEGRATOR, .is_dynamics = true},
    {.kind = ORR_FORCEFIELD},
    {.kind = ORR_NEIGHBORS},
    {ORR_ELECTROSTATICS, .may_be_none = true},
    {.kind = ORR_CONSTRAINTS},
    {.kind = ORR_MINIMIZER},
    {ORR_THERMOSTAT, .may_be_none = true, .is_dynamics = true},
    {ORR_BAROSTAT, .may_be_none = true, .is_dynamics = true},
    {ORR_MOMENTUM, .may_be_none = true, .is_dynamics = true},
    {ORR_KINETICS, .is_dynamics = true},
};

orr_status check_sections(workspace *work, node *document, const char *other_names) {
  const char *names =
      workspace_join(work, other_names, "system, variables, biases, protocol, run, outputs, checkpoint, plugins");
  for (size_t i = 0; i < COUNT_OF(sections); i++) names = workspace_join(work, names, kind_name(sections[i].kind));
  return check_keys(work, document, names);
}

static orr_status check_top_level(workspace *work, node *document) {
  ORR_TRY(node_expect(work, document, NODE_MAPPING));
  const node *stages = node_get(document, "stages");
  if (stages) return node_reject(work, stages, "a script cannot load stages; run the file with `orrery run`");
  ORR_TRY(check_sections(work, document, "stages"));
  if (node_get(document, "system")) return ORR_OK;
  return node_reject(work, document, "the section 'system' is missing; it names the topology and the coordinates");
}

orr_status expand_section(workspace *work, node *section) {
  if (section->kind != NODE_SCALAR) return node_expect(work, section, NODE_MAPPING);
  node *type = node_copy(work, section);
  node_assign(section, node_new(work, NODE_MAPPING, section->source, section->line));
  node_add(section, "type", type);
  return ORR_OK;
}

static orr_status expand_sections(workspace *work, node *document) {
  for (size_t i = 0; i < COUNT_OF(sections); i++) {
    node *section = node_get(document, kind_name(sections[i].kind));
    if (section) ORR_TRY(expand_section(work, section));
  }
  node *outputs = node_get(document, "outputs"), *protocol = node_get(document, "protocol");
  if (protocol) {
    ORR_TRY(expand_section(work, protocol));
    node_remove(node_find(work, document, "run.steps")); /* it has a length of its own */
    node_remove(node_find(work, document, "run.duration"));
  }
  if (!outputs) return ORR_OK;
  ORR_TRY(node_expect(work, outputs, NODE_LIST));
  EACH_CHILD(output, outputs) ORR_TRY(expand_section(work, output));
  return ORR_OK;
}

static orr_status load_plugins(job *self, node *listed) {
  static const orr_parameter file_row = {.name = "plugins", .type = ORR_INPUT_FILE};
  workspace *work = &self->work;
  if (listed) {
    ORR_TRY(node_expect(work, listed, NODE_LIST));
    EACH_CHILD(item, listed) {
      const char *path = NULL;
      ORR_TRY(fill_value(work, &file_row, item, NAN, (void *)&path));
      const plugin_file *file = registry_add(work, &self->plugins, path);
      if (!file->entry) return node_reject(work, item, "cannot load the plugin: %s", file->fault);
      if (file->path != path) return node_reject(work, item, "a plugin named '%s' is already listed", file->name);
    }
  }
  registry_scan(work, &self->plugins);
  return ORR_OK;
}

orr_status reject_type(job *self, node *section, const char *what, const char *names) {
  workspace *work = &self->work;
  node *type = node_get(section, "type");
  if (!type)
    return node_reject(work, section, "the key 'type' is missing. The choices are: %s", names ? names : "none");
  ORR_TRY(node_expect(work, type, NODE_SCALAR));
  const plugin_file *file = registry_find(&self->plugins, type->text);
  if (file && !file->entry) return node_reject(work, type, "cannot load the plugin: %s", file->fault);
  return node_reject(work, type, "there is no %s plugin '%s'; %s", what, type->text,
                     spelling_advice(work, type->text, names));
}

orr_status claim_output_files(job *self, const orr_parameter *table, const node *section) {
  workspace *work = &self->work;
  EACH_PARAMETER(row, table) {
    const node *name = row->type == ORR_OUTPUT_FILE ? node_get(section, row->name) : NULL;
    if (!name) continue;
    const char *fault = folder_name_fault(name->text);
    if (fault) return node_reject(work, name, "'%s' cannot be used: %s", name->text, fault);
    EACH_CHILD(other, self->folder.files) {
      if (node_is(other, name->text)) return node_reject(work, name, "another output writes '%s' too", name->text);
    }
    node_add(self->folder.files, NULL, node_copy(work, name));
  }
  return ORR_OK;
}

void keep_output(job *self, const orr_output *interface, orr_context *context, const node *section) {
  job_output **end = &self->outputs;
  while (*end) end = &(*end)->next;
  *end = workspace_allocate(&self->work, sizeof **end);
  **end = (job_output){interface, context, .file = node_text(section, "file"),
                       .is_trajectory = node_is(node_get(section, "type"), "trajectory")};
}

orr_status add_section(job *self, node *section, orr_kind kind, bool is_used) {
  workspace *work = &self->work;
  const plugin_file *file = registry_find(&self->plugins, node_text(section, "type") ?: "");
  if (!file || !plugin_is(file, kind))
    return reject_type(self, section, kind_name(kind), registry_names(work, &self->plugins, kind));
  const orr_entry *entry = file->entry;
  const orr_plugin *plugin = entry->plugin;
  const char *own_keys = kind == ORR_FORCEFIELD ? forcefield_keys(self) : "type";
  ORR_TRY(check_keys(work, section, parameter_names(work, own_keys, plugin->parameters)));
  orr_context *context = is_used ? sim_add(self->sim, entry, section) : NULL;
  char *fields = is_used ? sim_self(context) : workspace_allocate(work, plugin->size);
  ORR_TRY(fill_struct(work, plugin->parameters, section, self->timestep, fields));
  if (is_used && kind == ORR_OUTPUT) {
    keep_output(self, plugin->interface, context, section);
    /* A script may take out an earlier output, so an output's place cannot identify what it keeps. */
    if (self->options.purpose == JOB_SCRIPT) sim_name_instance(context, node_text(section, "file"));
  }
  EACH_PARAMETER(row, plugin->parameters) {
    if (kind == ORR_INTEGRATOR && row->type == ORR_NUMBER && strcmp(row->name, "timestep") == 0)
      memcpy(&self->timestep, fields + row->offset, sizeof self->timestep);
  }
  return self->options.is_replay ? ORR_OK : claim_output_files(self, plugin->parameters, section);
}

static bool is_needed(const job *self, size_t index) {
  const job_purpose purpose = self->options.purpose;
  if (purpose == JOB_ENERGY) return !sections[index].is_dynamics && sections[index].kind != ORR_MINIMIZER;
  if (sections[index].kind == ORR_MINIMIZER) return purpose == JOB_SCRIPT || self->run.minimize;
  return !sections[index].is_dynamics || node_get(self->document, "integrator");
}

static orr_status add_sections(job *self, size_t first, size_t end) {
  workspace *work = &self->work;
  for (size_t i = first; i < end; i++) {
    node *section = node_get(self->document, kind_name(sections[i].kind));
    if (!section) continue;
    if (sections[i].may_be_none && node_is(node_get(section, "type"), "none"))
      ORR_TRY(check_keys(work, section, "type"));
    else if (!is_needed(self, i) && section->source->is_default)
      node_remove(section);
    else
      ORR_TRY(add_section(self, section, sections[i].kind, is_needed(self, i)));
  }
  return ORR_OK;
}

static orr_status add_outputs(job *self, const node *outputs) {
  const bool is_used = self->options.purpose == JOB_CHECK || self->options.output;
  if (!outputs) return ORR_OK;
  EACH_CHILD(output, outputs) {
    if (is_used || !output->source->is_default) ORR_TRY(add_section(self, output, ORR_OUTPUT, is_used));
  }
  return ORR_OK;
}

orr_status job_load(job *self, node *document) {
  workspace *work = &self->work;
  self->document = document;
  ORR_TRY(check_top_level(work, document));
  ORR_TRY(expand_sections(work, document));
  ORR_TRY(load_plugins(self, node_get(document, "plugins")));
  ORR_TRY(check_terms(self, node_find(work, document, "forcefield.terms")));
  ORR_TRY(assemble_system(self, node_get(document, "system")));
  ORR_TRY(presets_apply(work, document, job_system(self)));
  ORR_TRY(add_sections(self, 0, 1));
  node *run = node_get(document, "run");
  ORR_TRY(assemble_run(self, run ? run : node_add_empty(work, document, "run", NODE_MAPPING)));
  if (!job_system(self)->periodic) self->options.why_whole = "a system with no box has no cell to split";
  if (self->options.network && !self->options.why_whole &&
      (self->options.purpose == JOB_ENERGY || !job_has_protocol(self)))
    sim_divide(self->sim, self->options.network);
  ORR_TRY(assemble_checkpoint(self, node_get(document, "checkpoint")));
  ORR_TRY(add_sections(self, 1, COUNT_OF(sections)));
  ORR_TRY(assemble_forces(self, node_get(document, "forcefield")));
  ORR_TRY(assemble_biases(self, node_get(document, "variables"), node_get(document, "biases")));
  ORR_TRY(add_outputs(self, node_get(document, "outputs")));
  publish_memory(self);
  ORR_TRY(job_check(self, sim_prepare(self->sim)));
  ORR_TRY(name_bias_energies(self));
  return self->options.purpose == JOB_SCRIPT ? job_note_fixed_settings(self) : ORR_OK;
}
