/* assemble_biases.c: the sections `variables` and `biases`. */
#include "config/fill.h"
#include "config/spelling.h"
#include "run/assemble.h"

#include <orrery/variables.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
enum { MAX_NAME = 60 };

static const char driver_name[] = "collective";
/* Columns that every run may have. */
static const char *const reserved[] = {
    "step",   "time",    "total",       "potential",   "kinetic",     "temperature", "conserved",   "pressure",
    "volume", "density", "pressure_xx", "pressure_yy", "pressure_zz", "pressure_xy", "pressure_xz", "pressure_yz"};

static bool serves(const plugin_file *file, orr_kind kind) {
  return file && plugin_is(file, kind) && (kind == ORR_BIAS || file->entry->plugin->interface);
}

/* A plugin whose name another kind has taken ends in "-variable" or "-bias", which its `type` leaves out. */
static const char *type_of(workspace *work, const plugin_file *file, orr_kind kind) {
  const char *dash = strrchr(file->name, '-');
  if (!dash || strcmp(dash + 1, kind_name(kind)) != 0) return file->name;
  return workspace_format(work, "%.*s", (int)(dash - file->name), file->name);
}

/* NULL after an error. */
static const orr_entry *find_type(job *self, node *section, orr_kind kind) {
  if (expand_section(&self->work, section) != ORR_OK) return NULL;
  const node *type = node_get(section, "type");
  const char *names = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    if (!serves(file, kind)) continue;
    const char *name = type_of(&self->work, file, kind);
    if (node_is(type, name) || node_is(type, file->name)) return file->entry;
    names = workspace_join(&self->work, names, name);
  }
  reject_type(self, section, kind_name(kind), names);
  return NULL;
}

static orr_variable *find_variable(const orr_variables *all, const char *name) {
  ORR_EACH_VARIABLE(variable, all) {
    if (!strcmp(variable->base.name, name)) return variable;
  }
  return NULL;
}

static bool is_taken(const orr_variables *all, const char *name) {
  ORR_EACH_BIAS(bias, all) {
    if (!strcmp(bias->base.name, name)) return true;
  }
  for (size_t k = 0; k < COUNT_OF(reserved); k++)
    if (!strcmp(reserved[k], name)) return true;
  return find_variable(all, name) != NULL;
}

static orr_status check_name(workspace *work, const orr_variables *all, const node *place, const char *name) {
  if (!*name || !strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789-_")] || strlen(name) > MAX_NAME)
    return node_reject(work, place,
                       "'%s' cannot be a name: begin with a letter, and use at most %d letters, digits, - and _", name,
                       MAX_NAME);
  return is_taken(all, name) ? node_reject(work, place, "the name '%s' is taken; choose another", name) : ORR_OK;
}

/* The section's key `name`, which it gains if need be: `stem`, with a number if that is taken. NULL after an error. */
static const char *settle_name(workspace *work, const orr_variables *all, node *section, const char *stem) {
  const char *name = stem;
  for (int number = 2; is_taken(all, name); number++) name = workspace_format(work, "%s_%d", stem, number);
  node *given = node_get(section, "name") ?: node_add_text(work, section, "name", name);
  if (node_expect(work, given, NODE_SCALAR) != ORR_OK) return NULL;
  return check_name(work, all, given, given->text) == ORR_OK ? given->text : NULL;
}

static void *add_instance(job *self, const orr_entry *entry, node *section, const char *name) {
  orr_context *context = sim_add(self->sim, entry, section);
  sim_name_instance(context, name);
  orr_collective *base = sim_self(context);
  *base = (orr_collective){.name = name, .context = context, .plugin = entry->plugin};
  return base;
}

/* `name` is NULL for a variable that is defined in `owner`, a bias. Returns NULL after an error. */
static orr_variable *add_variable(job *self, orr_variables *all, node *section, const char *name, const char *owner) {
  workspace *work = &self->work;
  const orr_entry *entry = find_type(self, section, ORR_VARIABLE);
  if (!entry) return NULL;
  const orr_parameter *table = entry->plugin->parameters;
  if (check_keys(work, section, parameter_names(work, name ? "type" : "type, name", table)) != ORR_OK) return NULL;
  if (name && check_name(work, all, section, name) != ORR_OK) return NULL;
  if (!name) name = settle_name(work, all, section, workspace_format(work, "%s_%s", owner, node_text(section, "type")));
  if (!name) return NULL;

  orr_variable *variable = add_instance(self, entry, section, name), **end = &all->variables;
  const orr_variable_form *form = entry->plugin->interface;
  variable->unit = form->unit, variable->period = form->period;
  if (fill_struct(work, table, section, self->timestep, variable) != ORR_OK) return NULL;
  if (isnan(variable->period)) variable->period = 0;
  while (*end) end = &(*end)->next;
  orr_context *context = variable->base.context;
  orr_publish(context, workspace_format(work, "variable/%s/period", name), variable->period);
  sim_host.offer(context, workspace_format(work, "variable/%s/unit", name), variable->unit ?: "");
  return *end = variable;
}

static orr_status add_input(job *self, orr_variables *all, orr_collective *bias, node *value) {
  workspace *work = &self->work;
  if (bias->input_count == ORR_MAX_INPUTS) return node_reject(work, value, "there are too many variables");
  orr_variable *variable =
      value->text ? find_variable(all, value->text) : add_variable(self, all, value, NULL, bias->name);
  if (!variable && value->text) {
    const char *names = NULL;
    ORR_EACH_VARIABLE(other, all) names = workspace_join(work, names, other->base.name);
    return node_reject(work, value, "there is no variable '%s'; %s", value->text,
                       names ? spelling_advice(work, value->text, names) : "define it in the section `variables`");
  }
  if (!variable) return work->status;
  bias->inputs[bias->input_count++] = variable;
  return ORR_OK;
}

static orr_status add_inputs(job *self, orr_variables *all, orr_collective *bias, node *section) {
  node *one = node_get(section, "variable"), *several = node_get(section, "variables");
  if (one && one->kind == NODE_LIST) return node_reject(&self->work, one, "expected one variable, not a list");
  if (one) ORR_TRY(add_input(self, all, bias, one));
  if (!several) return ORR_OK;
  if (several->kind != NODE_LIST) return add_input(self, all, bias, several);
  EACH_CHILD(item, several) ORR_TRY(add_input(self, all, bias, item));
  return ORR_OK;
}

/* A row's unit, for a variable of the unit `its`. Either may be NULL. */
static const char *unit_for(workspace *work, const char *unit, const char *its) {
  const char *mark = unit ? strstr(unit, ORR_ITS_UNIT) : NULL;
  if (!mark || mark == unit) return mark ? its : unit;
  const int before = (int)(mark - unit);
  if (!its) return workspace_format(work, "%.*s", before - 1, unit);
  return workspace_format(work, its[strspn(its, LETTERS)] ? "%.*s(%s)%s" : "%.*s%s%s", before, unit, its,
                          mark + strlen(ORR_ITS_UNIT));
}

static orr_status fill_bias(job *self, orr_bias *bias, node *section) {
  const char *its = bias->base.input_count ? bias->base.inputs[0]->unit : NULL;
  EACH_PARAMETER(row, bias->base.plugin->parameters) {
    orr_parameter alone[2] = {*row};
    alone[0].unit = unit_for(&self->work, row->unit, its);
    ORR_TRY(fill_struct(&self->work, alone, section, self->timestep, bias));
    if (row->type == ORR_SCHEDULE) bias->moves |= ((const orr_schedule *)((char *)bias + row->offset))->steps > 0;
  }
  return ORR_OK;
}

static orr_status add_bias(job *self, orr_variables *all, node *section) {
  workspace *work = &self->work;
  const orr_entry *entry = find_type(self, section, ORR_BIAS);
  if (!entry) return work->status;
  const orr_plugin *plugin = entry->plugin;
  ORR_TRY(check_keys(work, section, parameter_names(work, "type, name", plugin->parameters)));
  const char *name = settle_name(work, all, section, node_text(section, "type"));
  if (!name) return work->status;
  orr_bias *bias = add_instance(self, entry, section, name), **end = &all->biases;
  while (*end) end = &(*end)->next;
  *end = bias;
  ORR_TRY(add_inputs(self, all, &bias->base, section));
  ORR_TRY(fill_bias(self, bias, section));
  if (self->options.is_replay) return ORR_OK;
  if (plugin->interface && self->options.output) keep_output(self, plugin->interface, bias->base.context, section);
  return claim_output_files(self, plugin->parameters, section);
}

orr_status assemble_biases(job *self, node *variables, node *biases) {
  workspace *work = &self->work;
  if (variables) ORR_TRY(node_expect(work, variables, NODE_MAPPING));
  if (biases) ORR_TRY(node_expect(work, biases, NODE_LIST));
  if (!(variables && variables->count) && !(biases && biases->count)) return ORR_OK;
  const plugin_file *driver = registry_find(&self->plugins, driver_name);
  if (!driver || !plugin_is(driver, ORR_VARIABLE))
    return node_reject(work, variables ?: biases, "this needs the plugin '%s'%s", driver_name,
                       registry_failures(work, &self->plugins));
  orr_variables *all = workspace_allocate(work, sizeof *all);
  sim_host.offer(sim_add(self->sim, driver->entry, variables ?: biases), ORR_VARIABLES, all);
  for (node *item = variables ? variables->first : NULL; item; item = item->next)
    if (!add_variable(self, all, item, item->key, NULL)) return work->status;
  for (node *item = biases ? biases->first : NULL; item; item = item->next) ORR_TRY(add_bias(self, all, item));
  return ORR_OK;
}

static orr_status check_not_a_term(job *self, const orr_collective *base) {
  if (!sim_has_energy(self->sim, base->name)) return ORR_OK;
  return job_check(self, sim_host.reject(base->context, "",
                                         "the force field has an energy named '%s'; choose another name", base->name));
}

orr_status name_bias_energies(job *self) {
  const orr_variables *all = sim_host.extension(sim_context(self->sim), ORR_VARIABLES);
  if (!all) return ORR_OK;
  ORR_EACH_VARIABLE(variable, all) ORR_TRY(check_not_a_term(self, &variable->base));
  ORR_EACH_BIAS(bias, all) {
    ORR_TRY(check_not_a_term(self, &bias->base));
    bias->energy_index = sim_host.energy_index(bias->base.context, bias->base.name);
  }
  return job_check(self, ORR_OK);
}
