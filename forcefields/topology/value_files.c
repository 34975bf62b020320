/* value_files.c: reads per_type, per_atom and per_term from CSV files. */
#include "items.h"

#include <strings.h>

typedef struct {
  item *of;
  csv_file csv;
  const char *stem; /* of the columns that say what a row is for: "type" or "atom" */
  int key_count, key_column[MAX_ARITY];
  int value_column[MAX_VALUES]; /* or -1 */
  int64_t rows, foreign_rows;   /* `foreign_rows` name a type that no atom has */
  const char *foreign_type;
  bool *has_atom;
} value_file;

/* The key's columns are "type1", "type2" and so on, or "type" alone. */
static void find_key_columns(value_file *file) {
  for (; file->key_count < MAX_ARITY; file->key_count++) {
    char name[16];
    snprintf(name, sizeof name, "%s%d", file->stem, file->key_count + 1);
    int column = csv_column(&file->csv, name);
    if (column < 0 && !file->key_count) column = csv_column(&file->csv, file->stem);
    if (column < 0) return;
    file->key_column[file->key_count] = column;
  }
}

/* The case of a name counts only where it must. */
static bool claim_value_column(value_file *file, int column, int (*compare)(const char *, const char *)) {
  bool is_known = false;
  for (int k = 0; k < file->of->value_count; k++) {
    if (file->value_column[k] >= 0 || compare(key_of(file->of->declared[k]), file->csv.names[column])) continue;
    file->value_column[k] = column;
    is_known = file->of->is_mentioned[k] = true;
  }
  return is_known;
}

static orr_status find_columns(value_file *file) {
  const item *of = file->of;
  bool is_known[MAX_CELLS] = {0};
  const char *names = "comment";
  find_key_columns(file);
  for (int k = 0; k < file->key_count; k++) is_known[file->key_column[k]] = true;
  for (int k = of->value_count - 1; k >= 0; k--) {
    file->value_column[k] = -1;
    names = lasting_text(of->context, "%s, %s", key_of(of->declared[k]), names);
  }
  for (int column = 0; column < file->csv.count; column++)
    if (!is_known[column]) is_known[column] = claim_value_column(file, column, strcmp);
  for (int column = 0; column < file->csv.count; column++) {
    const char *name = file->csv.names[column];
    if (!is_known[column] && *name && !claim_value_column(file, column, strcasecmp) && strcasecmp(name, "comment") != 0)
      return orr_text_reject(&file->csv.text, "unknown column '%s'; %s", name, orr->advise(of->context, name, names));
  }
  return ORR_OK;
}

static orr_status read_cell(value_file *file, const orr_term_parameter *declared, int column, double *value) {
  orr_context *context = file->of->context;
  const char *cell = file->csv.cells[column], *path = file->csv.text.path, *slash = strrchr(path, '/');
  if (declared->is_curve) {
    const int folder = *cell == '/' || !slash ? 0 : (int)(slash + 1 - path);
    return read_curve(file->of, lasting_text(context, "%.*s%s", folder, path, cell), value);
  }
  ORR_TRY(csv_number(&file->csv, column, declared->unit, value));
  const char *least = declared->above ? declared->above : declared->at_least;
  double limit = -INFINITY;
  if (least) orr->convert(context, least, declared->unit, &limit);
  if (declared->above ? *value > limit : *value >= limit) return ORR_OK;
  return orr_text_reject(&file->csv.text, "%s must be %s %s, not %s", key_of(declared),
                         declared->above ? "above" : "at least", least, cell);
}

static orr_status add_type_row(value_file *file, entry at, const double *values) {
  int32_t types[MAX_ARITY];
  int count = 0;
  for (int k = 0; k < file->key_count; k++) {
    const char *name = file->csv.cells[file->key_column[k]];
    if (!*name || (types[count++] = find_type(file->of, name)) >= 0) continue;
    if (!file->foreign_rows++) file->foreign_type = lasting_text(file->of->context, "%s", name);
    return ORR_OK;
  }
  return add_types(file->of, at, types, count, values);
}

static orr_status add_atom_row(value_file *file, entry at, const double *values) {
  item *of = file->of;
  int64_t numbers[MAX_ARITY] = {0};
  int32_t atoms[MAX_ARITY] = {0};
  for (int k = 0; k < file->key_count; k++) {
    char *cell = file->csv.cells[file->key_column[k]], *rest;
    numbers[k] = strtoll(cell, &rest, 10);
    if (rest == cell || (*rest && strcmp(rest, ".0") != 0))
      return refuse_entry(of, &at, "'%s' is not an atom number", cell);
  }
  ORR_TRY(check_atom_numbers(of, &at, numbers, file->key_count, atoms));
  at.key = chain_of(atoms, file->key_count);
  if (!file->has_atom) {
    add_entry(of, &of->by_term, at, values);
    return ORR_OK;
  }
  if (file->has_atom[atoms[0]]) return refuse_entry(of, &at, "atom %d has had a row before", atoms[0] + 1);
  file->has_atom[atoms[0]] = true;
  overlay(of, values, values_of_atom(of, atoms[0]));
  return ORR_OK;
}

static orr_status read_rows(value_file *file, orr_status (*add_row)(value_file *file, entry at, const double *values)) {
  for (;; file->rows++) {
    bool has_row;
    ORR_TRY(csv_next(&file->csv, &has_row));
    if (!has_row) return file->rows ? ORR_OK : orr_text_reject(&file->csv.text, "there is no row below the header");
    double values[MAX_VALUES];
    clear_values(file->of, values);
    for (int k = 0; k < file->of->value_count; k++)
      if (file->value_column[k] >= 0 && *file->csv.cells[file->value_column[k]])
        ORR_TRY(read_cell(file, file->of->declared[k], file->value_column[k], values + k));
    ORR_TRY(add_row(file, (entry){.path = file->csv.text.path, .line = file->csv.text.number}, values));
  }
}

orr_status read_value_file(item *of, const orr_node *key, const char *path) {
  orr_context *context = of->context;
  const bool by_type = key == of->keys.per_type, by_atom = key == of->keys.per_atom;
  const int atoms = by_atom ? 1 : (int)of->term->form->geometry;
  value_file file = {.of = of, .stem = by_type ? "type" : "atom"};
  const char *numbered = by_type ? "type1" : "atom1";
  ORR_TRY(csv_open(&file.csv, context, path,
                   (const char *const[]){atoms > 1 ? numbered : file.stem, numbered, file.stem, NULL}));
  ORR_TRY(find_columns(&file));
  if (!by_type && file.key_count != atoms)
    return orr_text_reject(&file.csv.text, "expected %d column%s", atoms,
                           atoms > 1 ? "s of atom numbers: atom1, atom2 and so on" : " of atom numbers");
  if (by_atom) file.has_atom = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *file.has_atom);
  ORR_TRY(read_rows(&file, by_type ? add_type_row : add_atom_row));
  if (file.foreign_rows == file.rows)
    return orr->reject(context, NULL, "%s: no atom has the type '%s'; %s", path, file.foreign_type,
                       advise_type(of, file.foreign_type));
  if (file.foreign_rows)
    orr->note(context, "%s: %lld of %lld rows are for types that no atom has, such as %s", path,
              (long long)file.foreign_rows, (long long)file.rows, file.foreign_type);
  orr->release(context, file.has_atom);
  csv_close(&file.csv);
  return ORR_OK;
}
