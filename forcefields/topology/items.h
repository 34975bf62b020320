/* items.h: what the files that read forcefield.terms share. */
#ifndef ITEMS_H
#define ITEMS_H

#include "topology.h"

#include <orrery/text.h>

enum { MAX_ARITY = 4, MAX_VALUES = 2 * MAX_COLUMNS };

/* csv.c */

enum { MAX_CELLS = 80 };

typedef struct {
  orr_text text;
  char separator;
  char decimal_mark;                               /* as numbers have had it so far, or 0 */
  int count;                                       /* of columns, less empty ones at the end */
  const char *names[MAX_CELLS], *units[MAX_CELLS]; /* from "name (unit)"; the unit may be NULL */
  char *cells[MAX_CELLS];                          /* of the present row */
  char *header, *row;
} csv_file;

/* Reads up to the header, which is the first row with one of the `wanted` names. That list ends with NULL. */
orr_status csv_open(csv_file *file, orr_context *context, const char *path, const char *const *wanted);
void csv_close(csv_file *file);
/* Moves to the next row that is not empty. */
orr_status csv_next(csv_file *file, bool *has_row);
/* The column of that name in any case, or -1. */
int csv_column(const csv_file *file, const char *name);
/* A cell in `unit`. It has its column's unit, or one of its own. */
orr_status csv_number(csv_file *file, int column, const char *unit, double *value);

/* Atoms or type names in the lesser of their two directions; -1 past the last. */
typedef struct {
  int32_t part[MAX_ARITY];
} chain;

/* A row of per_type or per_term. */
typedef struct {
  chain key;
  int64_t order;
  double *values;
  const orr_node *node; /* where it was written, unless it has a path and a line */
  const char *path;
  long long line;
  bool is_used;
} entry;

typedef struct {
  entry *rows; /* sorted by key, then by order */
  int64_t count, capacity;
} entries;

/* The distinct type names, sorted. */
typedef struct {
  int count;
  orr_name *names;
  int32_t *of_atom;
} type_names;

typedef struct {
  const char *name, *replaces, *atoms;
  const orr_node *between, *centre, *parameters, *mixing, *per_type, *per_atom, *per_term;
} item_keys;

typedef struct item {
  orr_context *context;
  term *term;
  item_keys keys;
  orr_selection first, second; /* the two sides of `between`, or else both the same */
  const type_names *types;

  /* The term's given parameters, then those of its alternative. Lists of values follow this order, with NAN for none.
   * Those from `begin` up to `end` are in use. */
  const orr_term_parameter *declared[MAX_VALUES];
  int value_count, begin, end;
  bool is_mentioned[MAX_VALUES];
  double global[MAX_VALUES], fallback[MAX_VALUES];
  double *by_atom; /* may be NULL */
  entries by_type, by_term;

  struct curve_file *curves;
  double *data;
  int64_t data_count;
  struct item *next;
} item;

/* items.c */

const char *key_of(const orr_term_parameter *parameter);
/* Whether a term of the topology is one that the item replaces. */
bool is_replaced(const item *by, const term *of);

/* item_rows.c */

/* A form's given parameters, then those of its alternative. Returns their number. */
int list_parameters(const orr_term *form, const orr_term_parameter **list);
const char *describe_atoms(const item *of, const int32_t *atoms, int count);
/* A table for the item's term. */
void give_table(const item *of, int64_t count);

/* Where a replaced term keeps the item's parameters. */
typedef struct {
  const term *from;
  int source[MAX_VALUES]; /* among its columns, then those of its alternative; or -1 */
  double scale[MAX_VALUES];
  bool any;
} inheritance;
orr_status find_inheritance(const item *of, const term *from, inheritance *found);
/* The values that hold unless a type or an atom has its own: global, else of the replaced row, else the default. */
void common_values(const item *of, const inheritance *found, int64_t row, double *values);
/* Stores a row of the item's table, or refuses it, naming `atoms`. */
orr_status store_row(const item *of, int64_t row, const double *values, const int32_t *atoms, int atom_count);

/* values.c */

orr_status read_values(item *of);
int find_type(const item *of, const char *name); /* or -1 */
const char *advise_type(const item *of, const char *wrong);
/* Adds a row of per_type. */
orr_status add_types(item *of, entry at, const int32_t *types, int count, const double *values);
double *values_of_atom(item *of, int atom);
/* Turns a user's atom numbers into indices. */
orr_status check_atom_numbers(const item *of, const entry *at, const int64_t *numbers, int count, int32_t *atoms);

/* value_files.c: `key` is the item's per_type, per_atom or per_term. */
orr_status read_value_file(item *of, const orr_node *key, const char *path);

/* entries.c */

void add_entry(const item *of, entries *list, entry added, const double *values);
void sort_entries(const entries *list);
void clear_values(const item *of, double *values);
chain chain_of(const int32_t *parts, int count);
int compare_chains(const void *a, const void *b);
entry *find_entry(const entries *list, chain key); /* or NULL */
orr_status refuse_entry(const item *of, const entry *at, const char *format, ...) ORR_PRINTF(3);
/* An atom's own value: from per_atom, from its type, or its property. NAN if it has none. */
double own_value(const item *of, int atom, int which);
/* Lays the values that per_type has for these atoms together over `values`. */
void apply_types(const item *of, const int32_t *atoms, int count, double *values);
void overlay(const item *of, const double *given, double *values);

/* curves.c: adds a file's spline to the item's data, once, and gives its place there. */
orr_status read_curve(item *of, const char *path, double *place);

/* item_pairs.c */
orr_status refine_for_item(forcefield *self, const item *of);
orr_status fill_pair_item(forcefield *self, const item *of);

/* item_listed.c */
orr_status fill_listed_item(forcefield *self, const item *of);

#endif
