/* values.c: reads an item's `parameters`, per_type, per_atom and per_term, as far as they are in the run file. */
#include "items.h"

/* Fills in the values that a mapping has. It may also have the key `other`, and constants if it is `parameters`. */
static orr_status read_mapping(item *of, const orr_node *mapping, const char *other, double *values) {
  orr_parameter keys[2 * MAX_VALUES + 2] = {0};
  int count = 0;
  for (int k = 0; k < of->value_count; k++) {
    const orr_term_parameter *declared = of->declared[k];
    const orr_parameter *row = keys + count;
    keys[count++] = (orr_parameter){key_of(declared), declared->is_curve ? ORR_INPUT_FILE : ORR_NUMBER,
                                    .unit = declared->unit, .above = declared->above, .at_least = declared->at_least};
    const orr_node *given = orr_child(mapping, row->name);
    const char *path = NULL;
    values[k] = NAN;
    if (!given) continue;
    of->is_mentioned[k] = true;
    ORR_TRY(orr->read_value(of->context, given, row, declared->is_curve ? (void *)&path : values + k));
    if (path) ORR_TRY(read_curve(of, path, values + k));
  }
  const orr_term_parameter *constant = of->term->form->parameters + of->term->form->columns;
  for (; mapping == of->keys.parameters && constant->name && count < 2 * MAX_VALUES; constant++)
    keys[count++].name = constant->name;
  keys[count].name = other;
  const bool is_empty = mapping->kind == ORR_NODE_LIST && !mapping->count;
  return is_empty ? ORR_OK : orr->check_keys(of->context, mapping, (const orr_parameter *const[]){keys, NULL});
}

int find_type(const item *of, const char *name) {
  for (int k = 0; k < of->types->count; k++)
    if (!strcmp(of->types->names[k].text, name)) return k;
  return -1;
}

const char *advise_type(const item *of, const char *wrong) {
  char *names = orr->allocate(of->context, (size_t)of->types->count, sizeof(orr_name) + 2), *end = names;
  for (int k = 0; k < of->types->count; k++) end += sprintf(end, "%s%s", k ? ", " : "", of->types->names[k].text);
  return orr->advise(of->context, wrong, names);
}

orr_status add_types(item *of, entry at, const int32_t *types, int count, const double *values) {
  const int arity = (int)of->term->form->geometry;
  if (!arity && count != 1 && count != 2) return refuse_entry(of, &at, "expected one type name, or two for a pair");
  if (arity && count != arity) return refuse_entry(of, &at, "expected %d type name%s", arity, arity > 1 ? "s" : "");
  for (int k = 0; count == 2 && k < of->value_count; k++)
    if (!isnan(values[k]) && of->declared[k]->mixing >= ORR_OF_FIRST)
      return refuse_entry(of, &at, "%s belongs to single atoms, so a pair cannot have it", key_of(of->declared[k]));
  at.key = chain_of(types, count);
  add_entry(of, &of->by_type, at, values);
  return ORR_OK;
}

static orr_status read_per_type(item *of, const orr_node *row) {
  int32_t types[MAX_ARITY + 1];
  int count = 0;
  char name[80];
  int length;
  for (const char *rest = row->key; count <= MAX_ARITY && sscanf(rest, "%79s%n", name, &length) == 1; rest += length)
    if ((types[count++] = find_type(of, name)) < 0)
      return orr->reject_at(of->context, row, "no atom has the type '%s'; %s", name, advise_type(of, name));
  double values[MAX_VALUES];
  ORR_TRY(read_mapping(of, row, NULL, values));
  return add_types(of, (entry){.node = row}, types, count, values);
}

double *values_of_atom(item *of, int atom) {
  const size_t count = (size_t)orr->system(of->context)->atom_count * of->value_count;
  if (!of->by_atom) {
    of->by_atom = orr->allocate(of->context, count, sizeof *of->by_atom);
    for (size_t k = 0; k < count; k++) of->by_atom[k] = NAN;
  }
  return of->by_atom + (int64_t)atom * of->value_count;
}

static orr_status read_per_atom(item *of, const orr_node *row) {
  static const orr_parameter keys[] = {{"atoms", ORR_SELECTION, 0, .help = "the atoms that get these values"}, {0}};
  const char *text;
  double values[MAX_VALUES];
  orr_selection chosen;
  ORR_TRY(read_mapping(of, row, "atoms", values));
  ORR_TRY(orr->read_keys(of->context, row, keys, (void *)&text));
  ORR_TRY(orr->select(of->context, text, &chosen));
  for (int k = 0; k < chosen.count; k++) overlay(of, values, values_of_atom(of, chosen.atoms[k]));
  orr->release(of->context, chosen.atoms);
  orr->release(of->context, chosen.contains);
  return ORR_OK;
}

orr_status check_atom_numbers(const item *of, const entry *at, const int64_t *numbers, int count, int32_t *atoms) {
  const int atom_count = orr->system(of->context)->atom_count;
  for (int k = 0; k < count; k++) {
    if (numbers[k] < 1 || numbers[k] > atom_count)
      return refuse_entry(of, at, "there is no atom %lld; they count from 1 to %d", (long long)numbers[k], atom_count);
    atoms[k] = (int32_t)numbers[k] - 1;
    for (int earlier = 0; earlier < k; earlier++)
      if (atoms[earlier] == atoms[k]) return refuse_entry(of, at, "atom %d is named twice", atoms[k] + 1);
  }
  return ORR_OK;
}

static orr_status read_per_term(item *of, const orr_node *row) {
  static const orr_parameter number = {.name = "atoms", .type = ORR_INTEGER};
  const int arity = (int)of->term->form->geometry;
  const orr_node *list = row->kind == ORR_NODE_MAPPING ? orr_child(row, "atoms") : row;
  double values[MAX_VALUES];
  clear_values(of, values);
  if (list != row) ORR_TRY(read_mapping(of, row, "atoms", values));
  if (!list || list->kind != ORR_NODE_LIST || list->count != arity)
    return orr->reject_at(of->context, row,
                          "expected a list of %d atom numbers, alone or as `atoms` beside their values", arity);
  int64_t numbers[MAX_ARITY] = {0}, *next = numbers;
  int32_t atoms[MAX_ARITY];
  entry at = {.node = row};
  ORR_EACH_CHILD(node, list) ORR_TRY(orr->read_value(of->context, node, &number, next++));
  ORR_TRY(check_atom_numbers(of, &at, numbers, arity, atoms));
  at.key = chain_of(atoms, arity);
  add_entry(of, &of->by_term, at, values);
  return ORR_OK;
}

static orr_status read_rows(item *of, const orr_node *rows, orr_status (*read_row)(item *of, const orr_node *row)) {
  static const orr_parameter file = {.name = "file", .type = ORR_INPUT_FILE};
  const bool by_type = rows == of->keys.per_type;
  const char *path;
  if (!rows) return ORR_OK;
  if (rows->kind == ORR_NODE_SCALAR) {
    ORR_TRY(orr->read_value(of->context, rows, &file, (void *)&path));
    return read_value_file(of, rows, path);
  }
  if (rows->kind != (by_type ? ORR_NODE_MAPPING : ORR_NODE_LIST) || !rows->count)
    return orr->reject_at(of->context, rows, "expected the name of a CSV file, or %s",
                          by_type ? "values by type name, such as {Ar: {...}}" : "a list such as [{atoms: ..., ...}]");
  ORR_EACH_CHILD(row, rows) ORR_TRY(read_row(of, row));
  return ORR_OK;
}

/* A term's own parameters serve, unless the item names those of its alternative. */
static orr_status choose_parameters(item *of) {
  const int own_count = given_columns(of->term->form);
  int own = -1, other = -1;
  for (int k = of->value_count - 1; k >= 0; k--)
    if (of->is_mentioned[k]) *(k < own_count ? &own : &other) = k;
  if (own >= 0 && other >= 0)
    return refuse_term(of->term, of->context, "", "%s and %s belong to two ways of writing this term; keep to one",
                       key_of(of->declared[own]), key_of(of->declared[other]));
  for (int k = own_count; own < 0 && k < of->value_count; k++)
    if (orr_child(of->keys.mixing, key_of(of->declared[k]))) other = k;
  of->begin = other < 0 ? 0 : own_count;
  of->end = other < 0 ? own_count : of->value_count;
  return ORR_OK;
}

orr_status read_values(item *of) {
  of->value_count = list_parameters(of->term->form, of->declared);
  clear_values(of, of->global);
  clear_values(of, of->fallback);
  for (int k = 0; k < of->value_count; k++) {
    const orr_term_parameter *declared = of->declared[k];
    const char *fault =
        declared->fallback ? orr->convert(of->context, declared->fallback, declared->unit, of->fallback + k) : NULL;
    if (fault)
      return refuse_term(of->term, of->context, "type", "the plugin's default for %s is wrong: %s", declared->name,
                         fault);
  }
  if (of->keys.parameters) ORR_TRY(read_mapping(of, of->keys.parameters, NULL, of->global));
  ORR_TRY(read_rows(of, of->keys.per_type, read_per_type));
  ORR_TRY(read_rows(of, of->keys.per_atom, read_per_atom));
  ORR_TRY(read_rows(of, of->keys.per_term, read_per_term));
  sort_entries(&of->by_type);
  sort_entries(&of->by_term);
  for (int64_t k = 1; k < of->by_type.count; k++)
    if (!compare_chains(&of->by_type.rows[k].key, &of->by_type.rows[k - 1].key))
      return refuse_entry(of, of->by_type.rows + k,
                          "these types have had their values before, in this or the reverse order");
  return choose_parameters(of);
}
