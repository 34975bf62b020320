/* classes.c: sorts atoms into the classes that index the pair terms' tables. */
#include "topology.h"

#include <string.h>

/* Tables grow with its square. A topology's own types may be more. */
enum { MAX_CLASSES = 2048 };

typedef struct {
  uint64_t bits;
  int32_t before, number; /* `number` counts from 1; 0 marks a free place */
} new_class;

bool refine_classes(atom_classes *classes, orr_context *context, double (*value)(const void *user, int atom),
                    const void *user) {
  const int atom_count = orr->system(context)->atom_count;
  const size_t room = 4 * (size_t)classes->limit;
  new_class *known = orr->allocate(context, room, sizeof *known);
  classes->count = 0;
  for (int atom = 0; atom < atom_count; atom++) {
    const double own = value(user, atom);
    new_class wanted = {.before = classes->of_atom[atom]};
    memcpy(&wanted.bits, &own, sizeof own);
    size_t at =
        (((wanted.bits ^ wanted.bits >> 32) + 4099U * (uint64_t)wanted.before) * 0x9E3779B97F4A7C15U >> 32) % room;
    while (known[at].number && (known[at].bits != wanted.bits || known[at].before != wanted.before))
      at = (at + 1) % room;
    if (!known[at].number) {
      if (classes->count == classes->limit) return false;
      classes->member[classes->count] = atom;
      wanted.number = ++classes->count;
      known[at] = wanted;
    }
    classes->of_atom[atom] = known[at].number - 1;
  }
  orr->release(context, known);
  return true;
}

static double type_of(const void *system, int atom) {
  return ((const orr_system *)system)->type[atom];
}

void start_classes(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  const int limit = system->type_count > MAX_CLASSES ? system->type_count : MAX_CLASSES;
  self->classes = (atom_classes){.count = 1,
                                 .limit = limit,
                                 .of_atom = orr->allocate(context, (size_t)system->atom_count, sizeof(int32_t)),
                                 .member = orr->allocate(context, (size_t)limit, sizeof(int32_t)),
                                 .place = orr->allocate(context, (size_t)limit, sizeof(int32_t))};
  if (self->pairs) refine_classes(&self->classes, context, type_of, system);
}

void spread_over_classes(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  const int64_t count = self->classes.count;
  const int32_t *member = self->classes.member;
  EACH_TERM(pair, self->pairs) {
    orr_table *table = private_table(context, pair->table, count * count);
    for (int64_t row = 0; row < table->count; row++) {
      const int64_t first = system->type[member[row / count]], second = system->type[member[row % count]];
      memcpy(table->parameters + row * table->columns, term_row(pair, first * system->type_count + second),
             table->columns * sizeof(double));
    }
    pair->table = table;
  }
}
