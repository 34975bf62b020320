/* rows.c: a rank's part of the tables whose rows name atoms. Every rank keeps the whole of each, to choose from. */
#include "domains.h"

#define EACH_TABLE(table, parts) \
  for (divided_table * (table) = (parts)->tables; (table) < (parts)->tables + (parts)->table_count; (table)++)

static int row_words(const divided_table *table, int array) {
  return (int)(table->wholes[array]->bytes / sizeof(int32_t) / (size_t)table->count);
}

static void size_parts(divided_table *table, int room) {
  table->rows->count = room;
  for (int k = 0; k < 4 && table->parts[k]; k++) {
    owned_array *part = (owned_array *)table->parts[k];
    host_array((orr_context *)part->owner, part->public.name, part->public.word,
               table->wholes[k]->count / (size_t)table->count * (size_t)room);
    part->whole = table->wholes[k];
  }
}

/* The plugin's handle goes on to hold the part. */
static orr_array *set_whole_aside(orr_array *array) {
  char name[256];
  snprintf(name, sizeof name, "whole of %s", array->name);
  orr_array *whole = host_array((orr_context *)((owned_array *)array)->owner, name, array->word, 0);
  const orr_array empty = *whole;
  *whole = (orr_array){empty.name, array->data, array->count, array->bytes, .word = array->word};
  *array = (orr_array){array->name, empty.data, .word = array->word};
  return whole;
}

void host_divide_rows(orr_context *context, orr_rows *rows) {
  division *parts = context->sim->division;
  if (!parts || rows->count <= 0) return;
  const divided_table *last = parts->table_count ? parts->tables + parts->table_count - 1 : NULL;
  const int64_t first_mark = last ? last->first_mark + ((int64_t)last->count / CHUNK_MARKS + 1) * CHUNK_MARKS : 0;
  if (parts->table_count == MAX_TABLES || first_mark + rows->count > INT32_MAX - 2 * CHUNK_MARKS)
    host_fail(context, "a divided system can have at most %d tables, with 2e9 rows in all", MAX_TABLES);
  if (context->sim->status != ORR_OK) return;
  rows->live = live_word(parts, parts->frame.rows + parts->table_count);
  divided_table *table = parts->tables + parts->table_count++;
  *table = (divided_table){rows,
                           {rows->atoms},
                           .count = rows->count,
                           .first_mark = (int)first_mark,
                           .is_tied = rows == &context->sim->groups || rows->arity == 1};
  for (int k = 0, count = 1; k < 3; k++)
    if (rows->with[k]) table->parts[count++] = rows->with[k];
  for (int k = 0; k < 4 && table->parts[k]; k++) table->wholes[k] = set_whole_aside(table->parts[k]);
  size_parts(table, room_for(0));
  size_selection(context->sim, &parts->by_row, table->first_mark + table->count + CHUNK_MARKS);
}

static void emit_on_table(orr_context *core, const divided_table *table, int array, const char *op, int count,
                          orr_live live) {
  emit_chore(core, op, count, live,
             ORR_WITH({"whole", .array = table->wholes[array]}, {"part", .array = table->parts[array]},
                      {"width", .number = row_words(table, array)}, {"first_mark", .number = table->first_mark},
                      {"row_count", .number = table->count}, {"arity", .number = array ? 0 : table->rows->arity}));
}

static void emit_marking(orr_context *core, const void *subject) {
  const divided_table *table = subject;
  emit_on_table(core, table, 0, "mark_rows", (table->count + 31) / 32, (orr_live){0});
}

static void emit_wanting(orr_context *core, const void *subject) {
  const divided_table *table = subject;
  emit_on_table(core, table, 0, "want_atoms", table->rows->count, table->rows->live);
}

static void emit_copying(orr_context *core, const void *subject) {
  const divided_table *table = subject;
  for (int k = 0; k < 4 && table->parts[k]; k++)
    emit_on_table(core, table, k, "copy_rows", table->rows->count, table->rows->live);
}

void choose_rows(orr_sim *sim) {
  division *parts = sim->division;
  EACH_TABLE(table, parts) run_chore(sim, emit_marking, table);
  list_marks(sim, &parts->by_row);
  EACH_TABLE(table, parts) {
    const int32_t *first = parts->by_row.first + table->first_mark / CHUNK_MARKS;
    const int count = parts->frame.rows[table - parts->tables] = first[table->count / CHUNK_MARKS + 1] - first[0];
    if (count > table->rows->count) size_parts(table, room_for(room_for(count)));
  }
  upload_frame(sim);
  clear_marks(sim, &parts->by_id);
  EACH_TABLE(table, parts) {
    if (!table->is_tied) run_chore(sim, emit_wanting, table);
  }
}

void fill_rows(orr_sim *sim) {
  EACH_TABLE(table, sim->division) run_chore(sim, emit_copying, table);
}
