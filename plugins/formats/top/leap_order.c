/* leap_order.c: the order of an improper's atoms in force fields that define _FF_AMBER_LEAP_ATOM_REORDERING. */
#include "top.h"

typedef struct {
  const char *name; /* of the type in the matching entry; a wildcard sorts first */
  int32_t type, atom;
} corner;

static void swap(corner *a, corner *b) {
  const corner kept = *a;
  *a = *b;
  *b = kept;
}

static void sort_two(corner *a, corner *b) {
  const int order = strcmp(a->name, b->name);
  if (order > 0 || (order == 0 && a->atom > b->atom)) swap(a, b);
}

/* Whether no earlier improper that was itself a first had these types, or these atom numbers. */
static bool is_first_of_its_kind(topology *top, int32_t number, const corner corners[4]) {
  int32_t keys[2][5] = {{number}, {-number}};
  for (int k = 0; k < 4; k++) {
    keys[0][k + 1] = corners[k].type;
    keys[1][k + 1] = corners[k].atom;
  }
  for (int k = 0; k < 2; k++)
    if (map_get(&top->seen_impropers, keys[k], sizeof keys[k]) != ABSENT) return false;
  for (int k = 0; k < 2; k++) *map_at(top->context, &top->seen_impropers, keys[k], sizeof keys[k]) = 1;
  return true;
}

/* The improper is turned so that its types read in alphabetical order. Then, unless it is the first of its kind, the
 * three atoms around the third are sorted. */
void order_like_leap(topology *top, const bonded_entry *entry, interaction *improper) {
  corner corners[4];
  for (int k = 0; k < 4; k++) {
    const int32_t type = entry->types[k];
    corners[k] = (corner){type == WILDCARD ? "" : top->bonded_types.items[type], type, improper->atoms[k]};
  }
  const int outer = strcmp(corners[0].name, corners[3].name), inner = strcmp(corners[1].name, corners[2].name);
  const double force_constant = top->values.items[entry->values + 1];
  if (force_constant != 0 && (outer ? outer : inner) > 0) {
    swap(&corners[0], &corners[3]);
    swap(&corners[1], &corners[2]);
  }
  if (!is_first_of_its_kind(top, improper->function->number, corners)) {
    sort_two(&corners[0], &corners[1]);
    sort_two(&corners[1], &corners[3]);
    sort_two(&corners[0], &corners[1]);
  }
  for (int k = 0; k < 4; k++) improper->atoms[k] = corners[k].atom;
}
