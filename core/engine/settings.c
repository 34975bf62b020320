/* settings.c: the host functions that read a run's settings and pick atoms. */
#include "settings.h"

#include "config/fill.h"
#include "config/spelling.h"
#include "config/units.h"
#include "engine.h"
#include "select/select.h"

#include <math.h>

static workspace *work_of(const orr_context *context) {
  return context->sim->services.work;
}

/* Makes the workspace's error the simulation's. */
static orr_status pass_on(orr_context *context, orr_status status) {
  return status == ORR_OK ? ORR_OK : host_reject(context, NULL, "%s", work_of(context)->error);
}

static double timestep_of(orr_context *context) {
  return host_number(context, "timestep", NAN);
}

orr_status host_read_value(orr_context *context, const orr_node *value, const orr_parameter *row, void *field) {
  return pass_on(context, fill_value(work_of(context), row, value->origin, timestep_of(context), field));
}

orr_status host_read_keys(orr_context *context, const orr_node *mapping, const orr_parameter *table, void *target) {
  ORR_TRY(pass_on(context, node_expect(work_of(context), mapping->origin, NODE_MAPPING)));
  return pass_on(context, fill_struct(work_of(context), table, mapping->origin, timestep_of(context), target));
}

orr_status host_check_keys(orr_context *context, const orr_node *mapping, const orr_parameter *const *tables) {
  workspace *work = work_of(context);
  const char *names = NULL;
  for (; *tables; tables++) names = parameter_names(work, names, *tables);
  ORR_TRY(pass_on(context, node_expect(work, mapping->origin, NODE_MAPPING)));
  return pass_on(context, check_keys(work, mapping->origin, names));
}

orr_status host_reject_at(orr_context *context, const orr_node *value, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = workspace_vformat(work_of(context), format, arguments);
  va_end(arguments);
  return host_reject(context, NULL, "%s: %s", node_place(work_of(context), value->origin), cause);
}

const char *host_convert(orr_context *context, const char *text, const char *unit, double *value) {
  return units_convert(work_of(context), text, unit, value);
}

const char *host_advise(orr_context *context, const char *wrong, const char *names) {
  return spelling_advice(work_of(context), wrong, names);
}

/* The node whose text lies at this very address, or NULL. */
static const node *find_source(const node *value, const char *text) {
  if (value->text == text || value->meaning == text) return value;
  EACH_CHILD(child, value) {
    const node *found = find_source(child, text);
    if (found) return found;
  }
  return NULL;
}

static const node *source_of(const orr_context *context, const char *text) {
  const node *root = context->origin;
  while (root && root->parent) root = root->parent;
  return root ? find_source(root, text) : NULL;
}

orr_status host_read_coordinates(orr_context *context, const char *path, double (*position)[3], double box[3][3]) {
  const orr_sim *sim = context->sim;
  const node *source = source_of(context, path);
  if (!source) return host_fail(context, "%s reads %s, which no key names", context->plugin->name, path);
  const orr_plugin *plugin = sim->services.coordinate_format(sim->services.user, (node *)source);
  if (!plugin) return pass_on(context, ORR_BAD_INPUT);
  orr_system other = sim->system;
  other.position = other.velocity = NULL, other.periodic = false;
  const orr_format *format = plugin->interface;
  ORR_TRY(after_callback(context, format->read(host_allocate(context, 1, plugin->size), context, path, &other)));
  memcpy(position, other.position, (size_t)other.atom_count * sizeof *position);
  memcpy(box, other.periodic ? other.box : sim->system.box, sizeof other.box);
  if (other.periodic) reduce_box(box);
  host_release(context, other.position);
  host_release(context, other.velocity);
  return ORR_OK;
}

static orr_status reject_selection(orr_context *context, const char *text, const char *fault) {
  const node *source = source_of(context, text);
  if (!source) return host_reject(context, "", "%s", fault);
  return host_reject(context, NULL, "%s: %s", node_place(work_of(context), source), fault);
}

orr_status host_select(orr_context *context, const char *text, orr_selection *selection) {
  const orr_system *system = &context->sim->system;
  *selection = (orr_selection){.contains = host_allocate(context, (size_t)system->atom_count, sizeof(bool))};
  workspace scratch = {0};
  const char *fault = selection_choose(&scratch, system, text, selection->contains);
  const orr_status status = fault ? reject_selection(context, text, fault) : ORR_OK;
  workspace_free(&scratch);
  ORR_TRY(status);
  for (int atom = 0; atom < system->atom_count; atom++) selection->count += selection->contains[atom];
  int32_t *next = selection->atoms = host_allocate(context, (size_t)selection->count, sizeof *next);
  for (int atom = 0; atom < system->atom_count; atom++)
    if (selection->contains[atom]) *next++ = atom;
  return ORR_OK;
}
