/* plugin.c: places massless atoms from their parents, and hands their forces back to them. */
#include "sites.h"

#include <inttypes.h>
#include <stdio.h>

enum { RECIPES_RECALLED = 16 }; /* a solvent's few recipes repeat, and are stored once */

typedef struct {
  site_list sites;
  recipe *recipes;
  int recipe_count;
  int grouped_parts, loose_parts, places_used;
  orr_rows levels[MAX_LEVELS + 1]; /* of loose_site, from 1 */
} virtual_sites;

static orr_status verify(void *instance, orr_context *context) {
  virtual_sites *self = instance;
  ORR_TRY(list_sites(context, &self->sites));
  return arrange_sites(context, &self->sites);
}

static bool same_recipe(const recipe *a, const recipe *b) {
  for (int k = 0; k < RECIPE_WORDS; k++)
    if (a->word[k] != b->word[k]) return false;
  return true;
}

static int store_recipe(virtual_sites *self, recipe made, int *parts_used) {
  *parts_used |= (int)made.word[PARTS];
  for (int k = self->recipe_count - 1; k >= 0 && k >= self->recipe_count - RECIPES_RECALLED; k--)
    if (same_recipe(&self->recipes[k], &made)) return k;
  self->recipes[self->recipe_count] = made;
  return self->recipe_count++;
}

static recipe recipe_among(const site *of, const int32_t *members) {
  int places[ARMS + 1] = {0};
  for (int k = 0; k < of->parent_count; k++)
    while (members[places[k]] != of->parents[k]) places[k]++;
  return recipe_in_group(of, places);
}

static void upload_grouped(virtual_sites *self, orr_context *context) {
  const size_t atom_count = (size_t)orr->system(context)->atom_count;
  const int32_t *starts, *atoms;
  const int count = orr->groups(context, &starts, &atoms);
  int32_t *recipe_of_atom = orr->allocate(context, atom_count, sizeof *recipe_of_atom);
  for (int group = 0; group < count; group++)
    for (int k = starts[group]; k < starts[group + 1]; k++) {
      const int index = self->sites.of_atom[atoms[k]];
      if (index < 0) continue;
      const recipe made = recipe_among(&self->sites.items[index], atoms + starts[group]);
      recipe_of_atom[atoms[k]] = store_recipe(self, made, &self->grouped_parts);
      self->places_used |= 1 << (k - starts[group]);
    }
  const orr_atom_layout layout = {ORR_INT32, 1, .use = ORR_TRAVELS};
  if (self->places_used) orr->write(context, orr->atom_array(context, "recipe_of_atom", layout), recipe_of_atom);
  orr->release(context, recipe_of_atom);
}

static void upload_level(virtual_sites *self, orr_context *context, int level, const loose_site *sites, int count) {
  char name[32];
  snprintf(name, sizeof name, "loose_sites_%d", level);
  orr_array *array = orr_array_of(context, name, ORR_INT32, (size_t)count * sizeof *sites / sizeof(int32_t), sites);
  self->levels[level] = (orr_rows){array, .arity = ARMS + 2, .count = count};
  orr->divide_rows(context, &self->levels[level]);
}

static void upload_loose(virtual_sites *self, orr_context *context) {
  const site *begin = self->sites.items, *end = begin + self->sites.count;
  size_t room = 0;
  for (const site *each = begin; each < end; each++) room += (size_t)each->parent_count;
  loose_site *loose = orr->allocate(context, (size_t)self->sites.count, sizeof *loose);
  int32_t *further = orr->allocate(context, room, sizeof *further);
  double *weights = orr->allocate(context, room, sizeof *weights);
  int used = 0;
  for (int level = 1; level <= MAX_LEVELS; level++) {
    int count = 0;
    for (const site *each = begin; each < end; each++) {
      if (each->level != level) continue;
      loose_site *row = &loose[count++];
      *row = (loose_site){each->atom, .recipe = store_recipe(self, recipe_of(each), &self->loose_parts), .begin = used};
      for (int k = 0; k <= ARMS; k++) row->parent[k] = each->parents[k < each->parent_count ? k : 0];
      for (int k = ARMS + 1; k < each->parent_count; k++, used++)
        further[used] = each->parents[k], weights[used] = each->weights[k];
      row->end = used;
    }
    if (count) upload_level(self, context, level, loose, count);
  }
  orr_array_of(context, "further", ORR_INT32, (size_t)used, further);
  orr_array_of(context, "further_weights", ORR_REAL, (size_t)used, weights);
  orr->release(context, loose);
  orr->release(context, further);
  orr->release(context, weights);
}

static orr_status setup(void *instance, orr_context *context) {
  virtual_sites *self = instance;
  self->recipes = orr->allocate(context, (size_t)self->sites.count, sizeof *self->recipes);
  upload_grouped(self, context);
  upload_loose(self, context);
  orr_array_of(context, "recipes", ORR_REAL, (size_t)self->recipe_count * RECIPE_WORDS, self->recipes);
  orr->release(context, self->recipes);
  return ORR_OK;
}

static void emit_grouped(const virtual_sites *self, orr_context *context, const char *op) {
  if (self->places_used)
    orr->emit(context, &(orr_call){.op = op,
                                   .with = ORR_WITH({"parts_used", .number = self->grouped_parts},
                                                    {"places_used", .number = self->places_used})});
}

static void emit_level(const virtual_sites *self, orr_context *context, const char *op, int level) {
  const orr_rows *rows = &self->levels[level];
  if (!rows->atoms) return;
  orr->emit(context, &(orr_call){.op = op,
                                 .count = rows->count,
                                 .live = rows->live,
                                 .with = ORR_WITH({"parts_used", .number = self->loose_parts},
                                                  {"loose_sites", .array = rows->atoms},
                                                  {"site_force", .array = orr->find_array(context, "force")},
                                                  {"site_spill", .array = orr->find_array(context, "force_spill")})});
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const virtual_sites *self = instance;
  if (slot == ORR_SLOT_PLACE) {
    emit_grouped(self, context, "place_grouped");
    for (int level = 1; level <= MAX_LEVELS; level++) emit_level(self, context, "place_loose", level);
  }
  if (slot == ORR_SLOT_FORCES_SUMMED)
    for (int level = MAX_LEVELS; level > 0; level--) emit_level(self, context, "spread_loose", level);
  if (slot == ORR_SLOT_FORCES_TAKEN) emit_grouped(self, context, "spread_grouped");
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  (void)self;
  return orr->fail(context,
                   "step %" PRId64 ": the virtual site %s has no place, as its parents coincide or lie on one line",
                   fault->step, orr->describe_atom(context, fault->atom));
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = "virtual-sites",
           .summary = "Places massless atoms from their parents, and hands their forces back to them",
           .size = sizeof(virtual_sites), .verify = verify, .setup = setup, .plan = plan, .divides = true,
           .repair = repair);
