/* terms.c: matches tables with term plugins, and evaluates their rows on the host. */
#include "topology.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *lasting_text(orr_context *context, const char *format, ...) {
  va_list values;
  va_start(values, format);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
  va_end(values);
  char *text = orr->allocate(context, size, 1);
  va_start(values, format);
  vsnprintf(text, size, format, values);
  va_end(values);
  return text;
}

orr_status refuse_term(const term *of, orr_context *context, const char *key, const char *format, ...) {
  char cause[640];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  const orr_node *value = orr_child(of->node, key);
  if (of->node)
    orr->reject_at(context, value ? value : of->node, "%s", cause);
  else
    orr->reject(context, key, "%s", cause);
  return ORR_BAD_INPUT;
}

/* The bytes in one element of an operation's array; 0 if it has no such field. */
static size_t field_size(const orr_op *op, const char *name) {
  for (const orr_field *field = op->fields; field->name; field++)
    if (!strcmp(field->name, name)) return field->size;
  return 0;
}

static const orr_op *find_evaluation(const term *of, orr_context *context) {
  const orr_module *module = of->form->module;
  if (!module) return orr->find_op(context, of->plugin, "term");
  for (const orr_op *const *op = module->ops_begin; op != module->ops_end; op++)
    if ((*op)->is_double && (*op)->isa == ORR_ISA_BASE && !strcmp((*op)->name, "term")) return *op;
  return NULL;
}

orr_status load_term(term *of, orr_context *context) {
  const int arity = (int)of->form->geometry, columns = of->form->columns;
  const int most = arity ? MAX_COLUMNS : ORR_MAX_PAIR_TERM_COLUMNS;
  const char *name = of->plugin->name;
  of->op = find_evaluation(of, context);
  if (!of->op || !of->op->evaluate) return refuse_term(of, context, "", "the plugin %s has no term function", name);
  of->atom_stride = (int)(field_size(of->op, "term_atoms") / sizeof(int32_t));
  of->parameter_stride = arity ? (int)(field_size(of->op, "term_rows") / sizeof(double)) : ORR_ROW_WIDTH(columns);
  if (columns < 1 || columns > most)
    return refuse_term(of, context, "", "the term %s has %d parameters; it may have 1 to %d", name, columns, most);
  if (of->atom_stride < arity || of->parameter_stride < columns || of->parameter_stride > MAX_COLUMNS)
    return refuse_term(of, context, "", "the function of %s does not fit %d atoms and %d parameters", name, arity,
                       columns);
  return ORR_OK;
}

void append_term(term **list, term *last) {
  while (*list) list = &(*list)->next;
  *list = last;
}

int given_columns(const orr_term *form) {
  int count = 0;
  while (count < form->columns && !form->parameters[count].is_derived) count++;
  return count;
}

orr_status match_terms(forcefield *self, orr_context *context) {
  self->listed = self->pairs = NULL;
  for (orr_table *table = orr->system(context)->tables; table; table = table->next) {
    const orr_plugin *plugin = orr->find_plugin(context, table->form);
    if (!plugin || plugin->kind != ORR_TERM) continue;
    const orr_term *form = plugin->interface;
    if (!form->parameters) return orr->reject(context, "", "the plugin %s does not name its parameters", plugin->name);
    if ((int)form->geometry != table->arity || given_columns(form) != table->columns)
      return orr->reject(context, "",
                         "the topology's %s table has %d atoms and %d parameters a row; the plugin takes %d and %d",
                         table->form, table->arity, table->columns, (int)form->geometry, given_columns(form));
    term *match = orr->allocate(context, 1, sizeof *match);
    *match = (term){.plugin = plugin, .form = form, .table = table, .range = self->range};
    ORR_TRY(load_term(match, context));
    append_term(table->arity ? &self->listed : &self->pairs, match);
    table->claimed = true;
  }
  return ORR_OK;
}

orr_table *private_table(orr_context *context, const orr_table *model, int64_t count) {
  orr_table *table = orr->allocate(context, 1, sizeof *table);
  *table = *model;
  table->next = NULL;
  table->count = count;
  table->atoms = orr->allocate(context, (size_t)(count * table->arity), sizeof *table->atoms);
  table->parameters = orr->allocate(context, (size_t)(count * table->columns), sizeof *table->parameters);
  return table;
}

const double *term_row(const term *of, int64_t row) {
  return of->table->parameters + row * of->table->columns;
}

bool row_is_off(const term *of, int64_t row) {
  return of->is_off && of->is_off[row];
}

bool derive_row(const term *of, const double *given, double *derived) {
  for (int k = 0; k < of->parameter_stride; k++) derived[k] = k < of->table->columns ? given[k] : 0;
  if (of->form->derive) of->form->derive(derived);
  if (of->form->derive_made) of->form->derive_made(of->self, derived);
  bool is_finite = true;
  for (int k = 0; k < of->parameter_stride; k++) is_finite &= isfinite(derived[k]) != 0;
  return is_finite;
}

term_value term_at_time(const term *of, const double *derived, double x, double t) {
  const orr_term_value value = of->op->evaluate(&(orr_term_point){{x}, t, derived, of->table->data, of->self});
  return (term_value){value.energy, value.slope[0]};
}

term_value term_at(const term *of, const double *derived, double x) {
  return term_at_time(of, derived, x, 0);
}

double sample_point(const term *of, int k, int count) {
  const double part = (k + 0.5) / count;
  if (of->form->geometry == ORR_ON_ANGLES) return ORR_PI * part;
  if (of->form->geometry == ORR_ON_DIHEDRALS) return ORR_PI * (2 * part - 1);
  return 0.5 * part / (1 - part); /* half of them lie within 0.5 nm */
}

/* A term may be flat over much of its range, as a wall or a purely repulsive pair is, so this samples all of it. A
 * user's may be narrow or start late: it is sampled finely, at three times, and only if a parameter is zero. */
bool term_vanishes(const term *of, const double *given) {
  const double times[] = {0, 1e9, NAN};
  const int samples = of->node ? 1024 : 64;
  double derived[MAX_COLUMNS];
  bool has_zero = false;
  for (int k = 0; k < of->table->columns; k++) has_zero |= given[k] == 0;
  if (of->form->vanishes_made) return derive_row(of, given, derived) && of->form->vanishes_made(of->self, derived);
  if (!has_zero || of->form->geometry == ORR_ON_POSITIONS || !derive_row(of, given, derived)) return false;
  for (int k = 0; k < samples; k++) {
    const term_value value = term_at_time(of, derived, sample_point(of, k, samples), times[k % 3]);
    if (value.energy != 0 || value.slope != 0) return false;
  }
  return true;
}

void drop_rows(const term *of, bool (*drops)(const term *of, int64_t row, void *user), void *user) {
  orr_table *table = of->table;
  int64_t kept = 0;
  for (int64_t row = 0; row < table->count; row++) {
    if (drops(of, row, user)) continue;
    memmove(table->atoms + kept * table->arity, table->atoms + row * table->arity, sizeof(int32_t) * table->arity);
    memmove(table->parameters + kept * table->columns, term_row(of, row), sizeof(double) * table->columns);
    kept++;
  }
  table->count = kept;
}
