/* plugin.c: CMAP corrections, an energy that is tabulated over two neighboring dihedrals. */
#include "layout.h"
#include "patches.h"

#include <orrery/cmap.h>
#include <orrery/force_groups.h>
#include <orrery/plugin.h>
#include <string.h>

typedef struct {
  int64_t row_count, patch_count;
  int energy_index;
  orr_rows rows;
} cmap;

/* The first CMAP table from `table` on, or NULL. */
static orr_table *find_table(orr_table *table) {
  while (table && strcmp(table->form, "cmap") != 0) table = table->next;
  return table;
}

#define EACH_TABLE(table, context) \
  for (orr_table * (table) = find_table(orr->system(context)->tables); (table); (table) = find_table((table)->next))

static orr_status prepare(void *instance, orr_context *context) {
  cmap *self = instance;
  EACH_TABLE(table, context) table->claimed = true;
  self->energy_index = orr->energy_index(context, "cmap");
  return ORR_OK;
}

/* By place in the table's data: 1 + the first patch of the grid that begins there, else 0. NULL if the data are not
 * grids. Patches count on from *patch_count. */
static int64_t *number_patches(orr_context *context, const orr_table *table, int64_t *patch_count) {
  int64_t *numbers = orr->allocate(context, (size_t)table->data_count, sizeof *numbers);
  for (int64_t place = 0; place < table->data_count;) {
    const double size = table->data[place];
    if (!(size >= ORR_CMAP_MIN_SIZE && size <= ORR_CMAP_MAX_SIZE)) return NULL;
    const int64_t points = (int64_t)size * (int64_t)size;
    numbers[place] = 1 + *patch_count;
    *patch_count += points;
    place += 1 + points;
    if (place > table->data_count) return NULL;
  }
  return numbers;
}

static bool is_sound(orr_context *context, const orr_table *table, int64_t *patch_count) {
  int64_t *numbers = number_patches(context, table, patch_count);
  bool sound = numbers && table->arity == ORR_CMAP_ATOMS && table->columns == 1;
  for (int64_t row = 0; row < table->count && sound; row++) {
    const double place = table->parameters[row];
    sound = place >= 0 && place < (double)table->data_count && numbers[(int64_t)place];
  }
  if (numbers) orr->release(context, numbers);
  return sound;
}

static orr_status verify(void *instance, orr_context *context) {
  cmap *self = instance;
  EACH_TABLE(table, context) {
    table->claimed = true; /* again, since a transform may have replaced it */
    self->row_count += table->count;
    if (!is_sound(context, table, &self->patch_count))
      return orr->reject(context, "system.topology", "the topology's cmap table is not laid out as orrery/cmap.h says");
  }
  if (self->row_count <= INT32_MAX && self->patch_count <= INT32_MAX) return ORR_OK;
  return orr->reject(context, "system.topology", "the system has more than %d CMAP terms or grid points", INT32_MAX);
}

static void fill_table(orr_context *context, const orr_table *table, int32_t *rows, double *patches,
                       int64_t *patch_count) {
  int64_t *numbers = number_patches(context, table, patch_count);
  for (int64_t place = 0; place < table->data_count; place++)
    if (numbers[place])
      cmap_make_patches(context, (int)table->data[place], table->data + place + 1,
                        patches + CMAP_PATCH_WORDS * (numbers[place] - 1));
  for (int64_t row = 0; row < table->count; row++, rows += CMAP_ROW_WORDS) {
    const int64_t place = (int64_t)table->parameters[row];
    memcpy(rows, table->atoms + ORR_CMAP_ATOMS * row, ORR_CMAP_ATOMS * sizeof *rows);
    rows[CMAP_FIRST_PATCH] = (int32_t)(numbers[place] - 1);
    rows[CMAP_SIZE] = (int32_t)table->data[place];
  }
  orr->release(context, numbers);
}

static orr_status setup(void *instance, orr_context *context) {
  cmap *self = instance;
  if (!self->row_count) return ORR_OK;
  const size_t row_words = (size_t)self->row_count * CMAP_ROW_WORDS;
  const size_t patch_words = (size_t)self->patch_count * CMAP_PATCH_WORDS;
  int32_t *rows = orr->allocate(context, row_words, sizeof *rows);
  double *patches = orr->allocate(context, patch_words, sizeof *patches);
  int64_t rows_done = 0, patches_done = 0;
  EACH_TABLE(table, context) {
    fill_table(context, table, rows + CMAP_ROW_WORDS * rows_done, patches, &patches_done);
    rows_done += table->count;
  }
  self->rows = (orr_rows){orr_array_of(context, "cmap_rows", ORR_INT32, row_words, rows), ORR_CMAP_ATOMS,
                          .count = (int)self->row_count};
  orr->divide_rows(context, &self->rows);
  orr_array_of(context, "cmap_patches", ORR_REAL, patch_words, patches);
  orr->release(context, rows);
  orr->release(context, patches);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const cmap *self = instance;
  if (slot != ORR_SLOT_FORCES || !self->row_count) return;
  orr_emit_in_group(context, "cmap",
                    &(orr_call){.op = "cmap",
                                .count = self->rows.count,
                                .live = self->rows.live,
                                .harmless = true,
                                .urgent = true,
                                .with = ORR_WITH({"energy_index", .number = self->energy_index})});
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = "cmap", .summary = "Backbone corrections: a bicubic spline over two dihedrals",
           .size = sizeof(cmap), .prepare = prepare, .verify = verify, .setup = setup, .plan = plan, .divides = true,
           .citation = "MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400 (2004). doi:10.1002/jcc.20065");
