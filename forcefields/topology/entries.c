/* entries.c: keeps an item's values by type, by atom and by term, and looks them up. */
#include "items.h"

chain chain_of(const int32_t *parts, int count) {
  int first_difference = 0;
  while (2 * first_difference < count && parts[first_difference] == parts[count - 1 - first_difference])
    first_difference++;
  const bool reverses = 2 * first_difference < count && parts[first_difference] > parts[count - 1 - first_difference];
  chain key;
  for (int k = 0; k < MAX_ARITY; k++) key.part[k] = k >= count ? -1 : parts[reverses ? count - 1 - k : k];
  return key;
}

int compare_chains(const void *a, const void *b) {
  const int32_t *first = ((const chain *)a)->part, *second = ((const chain *)b)->part;
  for (int k = 0; k < MAX_ARITY; k++)
    if (first[k] != second[k]) return first[k] < second[k] ? -1 : 1;
  return 0;
}

static int compare_entries(const void *first, const void *second) {
  const entry *a = first, *b = second;
  const int by_key = compare_chains(&a->key, &b->key);
  return by_key ? by_key : (a->order > b->order) - (a->order < b->order);
}

void add_entry(const item *of, entries *list, entry added, const double *values) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    entry *rows = orr->allocate(of->context, (size_t)list->capacity, sizeof *rows);
    if (list->count) memcpy(rows, list->rows, (size_t)list->count * sizeof *rows);
    orr->release(of->context, list->rows);
    list->rows = rows;
  }
  added.order = list->count;
  added.values = orr->allocate(of->context, (size_t)of->value_count, sizeof *values);
  memcpy(added.values, values, of->value_count * sizeof *values);
  list->rows[list->count++] = added;
}

void sort_entries(const entries *list) {
  if (list->count) qsort(list->rows, (size_t)list->count, sizeof *list->rows, compare_entries);
}

entry *find_entry(const entries *list, chain key) {
  return list->count ? bsearch(&key, list->rows, (size_t)list->count, sizeof *list->rows, compare_chains) : NULL;
}

orr_status refuse_entry(const item *of, const entry *at, const char *format, ...) {
  char cause[640];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  if (at->path)
    orr->reject(of->context, NULL, "%s:%lld: %s", at->path, at->line, cause);
  else
    orr->reject_at(of->context, at->node, "%s", cause);
  return ORR_BAD_INPUT;
}

void overlay(const item *of, const double *given, double *values) {
  for (int k = 0; k < of->value_count; k++)
    if (!isnan(given[k])) values[k] = given[k];
}

void clear_values(const item *of, double *values) {
  for (int k = 0; k < of->value_count; k++) values[k] = NAN;
}

void apply_types(const item *of, const int32_t *atoms, int count, double *values) {
  int32_t names[MAX_ARITY];
  if (!of->types) return;
  for (int k = 0; k < count; k++) names[k] = of->types->of_atom[atoms[k]];
  const entry *found = find_entry(&of->by_type, chain_of(names, count));
  if (found) overlay(of, found->values, values);
}

static double atom_property(orr_context *context, const char *name, int atom) {
  const orr_system *system = orr->system(context);
  if (!strcmp(name, "charge")) return system->charge ? system->charge[atom] : 0;
  if (!strcmp(name, "mass")) return system->mass[atom];
  if (*name >= 'x' && *name <= 'z' && !name[1]) return system->position[atom][*name - 'x'];
  const orr_column *column = orr->find_column(context, name);
  return column ? column->values[atom] : NAN;
}

double own_value(const item *of, int atom, int which) {
  const double given = of->by_atom ? of->by_atom[(int64_t)atom * of->value_count + which] : NAN;
  if (!isnan(given)) return given;
  const entry *type = of->types ? find_entry(&of->by_type, chain_of(of->types->of_atom + atom, 1)) : NULL;
  if (type && !isnan(type->values[which])) return type->values[which];
  const char *property = of->declared[which]->atom_property;
  return property && isnan(of->global[which]) ? atom_property(of->context, property, atom) : NAN;
}
