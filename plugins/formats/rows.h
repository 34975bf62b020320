/* rows.h: tables that a format fills row by row, without knowing their length. */
#ifndef FORMATS_ROWS_H
#define FORMATS_ROWS_H

#include <orrery/host.h>
#include <string.h>

/* `items`, which may be NULL, or a longer copy of them, with room for one more than `count`. Call it before adding each
 * item: the room follows from the count alone. */
static inline void *with_room(orr_context *context, void *items, int64_t count, size_t size) {
  if (count & (count - 1)) return items;
  void *longer = orr->allocate(context, count ? 2 * (size_t)count : 1, size);
  if (count) memcpy(longer, items, (size_t)count * size);
  if (items) orr->release(context, items);
  return longer;
}

/* The first row makes the table, so a form with no rows needs no plugin. */
typedef struct {
  orr_context *context;
  const char *form, *energy;
  int arity, columns;
  orr_table *table;
} table_rows;

static inline table_rows rows_of(orr_context *context, const char *form, const char *energy, int arity, int columns) {
  return (table_rows){context, form, energy, arity, columns, NULL};
}

/* `parameters` may be NULL if there are no columns. */
static inline void append_row(table_rows *rows, const int32_t *atoms, const double *parameters) {
  if (!rows->table)
    rows->table = orr->add_table(rows->context, rows->form, rows->energy, rows->arity, rows->columns, 0);
  orr_table *table = rows->table;
  const size_t atom_bytes = (size_t)rows->arity * sizeof *atoms, bytes = (size_t)rows->columns * sizeof *parameters;
  table->atoms = with_room(rows->context, table->atoms, table->count, atom_bytes);
  memcpy(table->atoms + table->count * rows->arity, atoms, atom_bytes);
  if (parameters) {
    table->parameters = with_room(rows->context, table->parameters, table->count, bytes);
    memcpy(table->parameters + table->count * rows->columns, parameters, bytes);
  }
  table->count++;
}

#endif
