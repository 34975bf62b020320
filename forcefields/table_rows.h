/* table_rows.h: visits the rows of all tables of one form, for force plugins that claim it. */
#ifndef FORCEFIELDS_TABLE_ROWS_H
#define FORCEFIELDS_TABLE_ROWS_H

#include <orrery/host.h>
#include <string.h>

/* The first table of that form from `table` on, or NULL. */
static inline orr_table *next_table(orr_table *table, const char *form) {
  while (table && strcmp(table->form, form) != 0) table = table->next;
  return table;
}

#define EACH_TABLE(table, context, form)                                              \
  for (orr_table * (table) = next_table(orr->system(context)->tables, form); (table); \
       (table) = next_table((table)->next, form))

/* Call it in `verify`, when transforms have made the tables final. */
static inline orr_status claim_rows(orr_context *context, const char *form, int arity, int columns, int *count) {
  int64_t total = 0;
  EACH_TABLE(table, context, form) {
    if (table->arity != arity || table->columns != columns)
      return orr->reject(context, NULL, "a table of %s needs %d atoms and %d parameters a row", form, arity, columns);
    table->claimed = true;
    total += table->count;
  }
  if (!total) return orr->reject(context, "", "%s takes its atoms from the topology, which lists none", form);
  if (total > INT32_MAX) return orr->reject(context, NULL, "the system has more than %d %s terms", INT32_MAX, form);
  *count = (int)total;
  return ORR_OK;
}

#endif
