/* host.c: the table of functions that plugins get. */
#include "domains/domains.h"
#include "settings.h"

#include <errno.h>
#include <limits.h>

const orr_host *orr = &sim_host;

static orr_system *host_system(orr_context *context) {
  return &context->sim->system;
}

static const orr_plugin *host_find_plugin(orr_context *context, const char *name) {
  const sim_services *services = &context->sim->services;
  const orr_entry *entry = services->find_plugin(services->user, name);
  return entry ? entry->plugin : NULL;
}

static const orr_target *host_target(orr_context *context) {
  return &context->sim->target;
}

static int64_t host_step(orr_context *context) {
  return context->sim->step;
}

static void host_set_period(orr_context *context, int64_t period, unsigned flags) {
  context->period = period;
  context->period_flags = flags;
}

static int64_t host_period(orr_context *context) {
  return context->period;
}

static void host_replan(orr_context *context) {
  context->sim->plans_are_stale = true;
}

static const char *host_output_path(orr_context *context, const char *name) {
  const sim_services *services = &context->sim->services;
  char path[PATH_MAX];
  services->output_path(services->user, name, path, sizeof path);
  return copy_text(context, path);
}

static FILE *host_open_output(orr_context *context, const char *name) {
  const sim_services *services = &context->sim->services;
  FILE *file = services->open_output(services->user, name);
  const char *cause = strerror(errno);
  if (!file) host_fail(context, "cannot write %s: %s", host_output_path(context, name), cause);
  return file;
}

static void host_depend_on(orr_context *context, const char *path) {
  const sim_services *services = &context->sim->services;
  services->depend_on(services->user, path);
}

/* The link that holds the column of this name, or the list's end. */
static orr_column **column_link(orr_context *context, const char *name) {
  orr_column **link = &context->sim->system.columns;
  while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next;
  return link;
}

static orr_column *host_find_column(orr_context *context, const char *name) {
  return *column_link(context, name);
}

static orr_column *host_add_column(orr_context *context, const char *name) {
  orr_column **link = column_link(context, name);
  if (!*link) {
    *link = host_allocate(context, 1, sizeof **link);
    (*link)->name = copy_text(context, name);
  }
  orr_column *column = *link;
  host_release(context, column->values);
  column->values = host_allocate(context, (size_t)context->sim->system.atom_count, sizeof *column->values);
  column->is_selection = false;
  return column;
}

static int64_t host_replacements(orr_context *context) {
  return context->sim->replacements;
}

const orr_host sim_host = {
    .fail = host_fail,
    .reject = host_reject,
    .note = host_note,
    .describe_atom = host_describe_atom,
    .allocate = host_allocate,
    .release = host_release,
    .system = host_system,
    .add_table = host_add_table,
    .set_groups = host_set_groups,
    .groups = host_groups,
    .molecules = host_molecules,
    .find_plugin = host_find_plugin,
    .find_op = host_find_op,
    .target = host_target,
    .publish = host_publish,
    .number = host_number,
    .array = host_array,
    .sums = host_sums,
    .find_array = host_find_array,
    .write = host_write,
    .read = host_read,
    .energy_index = host_energy_index,
    .potential = host_potential,
    .positions = host_positions,
    .set_positions = host_set_positions,
    .step = host_step,
    .set_period = host_set_period,
    .period = host_period,
    .emit = host_emit,
    .emit_fft = host_emit_fft,
    .open_slot = host_open_slot,
    .replan = host_replan,
    .perform = host_perform,
    .observe = host_observe,
    .output_path = host_output_path,
    .offer = host_offer,
    .extension = host_extension,
    .read_value = host_read_value,
    .read_keys = host_read_keys,
    .check_keys = host_check_keys,
    .reject_at = host_reject_at,
    .convert = host_convert,
    .advise = host_advise,
    .depend_on = host_depend_on,
    .select = host_select,
    .read_coordinates = host_read_coordinates,
    .add_column = host_add_column,
    .find_column = host_find_column,
    .keep = host_keep,
    .keep_array = host_keep_array,
    .open_output = host_open_output,
    .domain = host_domain,
    .atom_array = host_atom_array,
    .divide_rows = host_divide_rows,
    .tie = host_tie,
    .own_sums = host_own_sums,
    .message_array = host_message_array,
    .exchange_array = host_exchange_array,
    .emit_halo = host_emit_halo,
    .emit_total = host_emit_total,
    .emit_transfer = host_emit_transfer,
    .publish_schedule = host_publish_schedule,
    .schedule = host_schedule,
    .replacements = host_replacements,
};
