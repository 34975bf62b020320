/* pairs.c: the passes over the pair list, and their tables as the kernel reads them. */
#include "topology.h"

#include <orrery/pairs.h>
#include <string.h>

static int64_t count_off(const term *pair) {
  int64_t count = 0;
  for (int64_t row = 0; pair->is_off && row < pair->table->count; row++) count += pair->is_off[row];
  return count;
}

/* Zeros turn a pair off at no cost, if the function vanishes with them. */
static void simplify_rows_that_are_off(term *pair) {
  const double zeros[MAX_COLUMNS] = {0};
  const int columns = pair->table->columns;
  if (count_off(pair) && !term_vanishes(pair, zeros)) return;
  for (int64_t row = 0; row < pair->table->count; row++)
    if (row_is_off(pair, row)) memset(pair->table->parameters + row * columns, 0, columns * sizeof(double));
  pair->is_off = NULL;
}

static bool is_idle(const term *pair, int64_t row) {
  return row_is_off(pair, row) || term_vanishes(pair, term_row(pair, row));
}

static bool feels_a_term(const forcefield *self, int64_t class) {
  const int64_t count = self->classes.count;
  EACH_TERM(pair, self->pairs) {
    for (int64_t other = 0; other < count; other++)
      if (!is_idle(pair, class * count + other) || !is_idle(pair, other * count + class)) return true;
  }
  return false;
}

static bool has_charges(const orr_system *system) {
  for (int atom = 0; system->charge && atom < system->atom_count; atom++)
    if (system->charge[atom] != 0) return true;
  return false;
}

/* Only a term's loop computes Coulomb, so charges alone get one that no atom feels. */
static orr_status add_empty_term(forcefield *self, orr_context *context) {
  term *empty = self->pairs = orr->allocate(context, 1, sizeof *empty);
  empty->plugin = orr->find_plugin(context, "lennard-jones");
  if (!empty->plugin) return orr->reject(context, "", "charges need the plugin lennard-jones, which was not found");
  empty->form = empty->plugin->interface;
  empty->range = (pair_range){.cutoff = self->range.cutoff, .switch_distance = NAN};
  const orr_table model = {.form = empty->plugin->name, .energy = "coulomb", .columns = empty->form->columns};
  empty->table = private_table(context, &model, (int64_t)self->classes.count * self->classes.count);
  return load_term(empty, context);
}

orr_status arrange_pairs(forcefield *self, orr_context *context) {
  for (term **link = &self->pairs; *link;)
    if (count_off(*link) == (*link)->table->count)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  if (has_charges(orr->system(context))) {
    if (!self->pairs) ORR_TRY(add_empty_term(self, context));
    self->pairs->carries_coulomb = true;
  }
  EACH_TERM(pair, self->pairs) {
    ORR_TRY(check_range(pair, context));
    const bool has_step = pair->range.modifier == MODIFIER_NONE && orr->system(context)->periodic;
    if (pair->range.has_tail || has_step) ORR_TRY(integrate_tail(self, pair, context));
  }
  int active_count = 0, first_inactive = self->classes.count;
  for (int class = 0; class < self->classes.count; class ++)
    self->classes.place[class] = feels_a_term(self, class) ? active_count++ : --first_inactive;
  orr_publish(context, "active_types", active_count);
  EACH_TERM(pair, self->pairs) simplify_rows_that_are_off(pair);
  return ORR_OK;
}

void upload_pair_types(const forcefield *self, orr_context *context) {
  const int atom_count = orr->system(context)->atom_count;
  int32_t *pair_type = orr->allocate(context, (size_t)atom_count, sizeof *pair_type);
  for (int atom = 0; atom < atom_count; atom++) pair_type[atom] = self->classes.place[self->classes.of_atom[atom]];
  orr_write_pair_types(context, pair_type);
  orr->release(context, pair_type);
}

double loop_cutoff(const forcefield *self, const term *pair) {
  return pair->carries_coulomb ? self->range.cutoff : pair->range.cutoff;
}

bool skips_pairs(const forcefield *self, const term *pair) {
  return pair->is_off || pair->range.cutoff < loop_cutoff(self, pair);
}

bool has_wide_rows(const forcefield *self, const term *pair) {
  return is_switch(pair->range.modifier) || skips_pairs(self, pair);
}

double *pack_pair_rows(const forcefield *self, const term *pair, orr_context *context, size_t *words) {
  const int64_t count = self->classes.count;
  const int columns = pair->form->columns, stride = ORR_ROW_WIDTH(columns + (has_wide_rows(self, pair) ? 2 : 0));
  int64_t stand_in = 0; /* a row that is off is computed all the same, so it borrows harmless values */
  while (row_is_off(pair, stand_in)) stand_in++;
  *words = (size_t)(count * count * stride);
  double *packed = orr->allocate(context, *words, sizeof *packed);
  for (int64_t row = 0; row < count * count; row++) {
    double *words_of_row =
        packed + (self->classes.place[row / count] * count + self->classes.place[row % count]) * stride;
    derive_row(pair, term_row(pair, row_is_off(pair, row) ? stand_in : row), words_of_row);
    if (!has_wide_rows(self, pair)) continue;
    const force_switch added =
        row_is_off(pair, row) ? (force_switch){ORR_PAIR_OFF, 0} : force_switch_of(pair, words_of_row);
    words_of_row[columns] = added.quadratic;
    words_of_row[columns + 1] = added.cubic;
  }
  return packed;
}
