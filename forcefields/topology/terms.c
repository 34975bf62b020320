/* terms.c: matches tables with term plugins, and evaluates and uploads their rows. */
#include "topology.h"

#include <stdio.h>
#include <string.h>

/* The bytes in one element of an operation's array; 0 if it has no such field. */
static size_t field_size(const orr_op *op, const char *name) {
  for (const orr_field *field = op->fields; field->name; field++)
    if (!strcmp(field->name, name)) return field->size;
  return 0;
}

static orr_status match_term(orr_context *context, orr_table *table, const orr_plugin *plugin, term *match) {
  const orr_term *form = plugin->interface;
  const orr_op *op = orr->find_op(context, plugin, "term");
  if (!form || !op || !op->evaluate)
    return orr->reject(context, "", "the plugin %s needs an orr_term and an ORR_*_TERM in its kernel", plugin->name);
  if ((int)form->geometry != table->arity || form->columns != table->columns)
    return orr->reject(context, "",
                       "the topology's %s table has %d atoms and %d parameters a row; the plugin takes %d and %d",
                       table->form, table->arity, table->columns, (int)form->geometry, form->columns);
  *match = (term){.table = table, .plugin = plugin, .form = form, .op = op, .parameter_stride = form->columns};
  if (table->arity) {
    match->atom_stride = (int)(field_size(op, "term_atoms") / sizeof(int32_t));
    match->parameter_stride = (int)(field_size(op, "term_parameters") / sizeof(double));
  }
  if (match->atom_stride < table->arity || match->parameter_stride < table->columns ||
      match->parameter_stride > MAX_COLUMNS)
    return orr->reject(context, "",
                       "the kernel of the plugin %s does not fit its %d atoms and %d parameters (at most %d)",
                       plugin->name, table->arity, table->columns, MAX_COLUMNS);
  table->claimed = true;
  return ORR_OK;
}

orr_status match_terms(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  size_t table_count = 0;
  for (const orr_table *table = system->tables; table; table = table->next) table_count++;
  self->listed = orr->allocate(context, table_count, sizeof *self->listed);
  self->listed_count = 0;
  self->pair.table = NULL;
  for (orr_table *table = system->tables; table; table = table->next) {
    const orr_plugin *plugin = orr->find_plugin(context, table->form);
    if (!plugin || plugin->kind != ORR_TERM) continue;
    if (!table->arity && self->pair.table)
      return orr->reject(context, "", "two pair terms at once (%s and %s) are not supported yet",
                         self->pair.table->form, table->form);
    ORR_TRY(match_term(context, table, plugin, table->arity ? &self->listed[self->listed_count++] : &self->pair));
  }
  if (!self->pair.table) {
    const orr_table *table = system->tables;
    while (table && table->arity) table = table->next;
    return table ? orr->reject(context, "", "the topology needs the term plugin %s, which was not found", table->form)
                 : orr->reject(context, "", "the topology has no table of pair parameters");
  }
  for (term *listed = self->listed; listed < self->listed + self->listed_count; listed++)
    listed->energy_index = orr->energy_index(context, listed->table->energy);
  self->pair.energy_index = orr->energy_index(context, self->pair.table->energy);
  self->coulomb_index = orr->energy_index(context, "coulomb");
  return ORR_OK;
}

const double *term_row(const term *of, int64_t row) {
  return of->table->parameters + row * of->table->columns;
}

void term_parameters(const term *of, int64_t row, double *parameters) {
  for (int k = 0; k < of->parameter_stride; k++) parameters[k] = k < of->table->columns ? term_row(of, row)[k] : 0;
  if (of->form->derive) of->form->derive(parameters);
}

term_value term_at(const term *of, int64_t row, double x) {
  double parameters[MAX_COLUMNS];
  term_value value;
  term_parameters(of, row, parameters);
  of->op->evaluate(x, parameters, &value.energy, &value.slope);
  return value;
}

/* A term may be flat over much of its range, as a wall or a purely repulsive pair is, so this samples all of it. */
bool term_vanishes(const term *of, int64_t row) {
  enum { SAMPLES = 64 };
  for (int k = 0; k < SAMPLES; k++) {
    const double part = (k + 0.5) / SAMPLES;
    double x = 0.5 * part / (1 - part); /* 0.004 to 64 nm */
    if (of->form->geometry == ORR_ON_ANGLES) x = ORR_PI * part;
    if (of->form->geometry == ORR_ON_DIHEDRALS) x = ORR_PI * (2 * part - 1);
    const term_value value = term_at(of, row, x);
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

void upload_listed(term *listed, orr_context *context, int number) {
  const orr_table *table = listed->table;
  if (!table->count) return;
  const size_t atom_words = (size_t)table->count * listed->atom_stride;
  const size_t parameter_words = (size_t)table->count * listed->parameter_stride;
  int32_t *atoms = orr->allocate(context, atom_words, sizeof *atoms);
  double *parameters = orr->allocate(context, parameter_words, sizeof *parameters);
  for (int64_t row = 0; row < table->count; row++) {
    memcpy(atoms + row * listed->atom_stride, table->atoms + row * table->arity, sizeof *atoms * table->arity);
    term_parameters(listed, row, parameters + row * listed->parameter_stride);
  }
  enum { NAME_SIZE = 32 };
  char *atoms_name = orr->allocate(context, NAME_SIZE, 1), *parameters_name = orr->allocate(context, NAME_SIZE, 1);
  snprintf(atoms_name, NAME_SIZE, "term_atoms_%d", number);
  snprintf(parameters_name, NAME_SIZE, "term_parameters_%d", number);
  listed->atoms = orr_array_of(context, atoms_name, ORR_INT32, atom_words, atoms);
  listed->parameters = orr_array_of(context, parameters_name, ORR_REAL, parameter_words, parameters);
  orr->release(context, atoms);
  orr->release(context, parameters);
}
