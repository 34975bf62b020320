/* library.c: finds the entries for a term's types, in either direction and with X for any type. */
#include "library.h"

enum { ANY = -1 };

/* Where X stands, as bits, in the order of precedence. Each is tried from both ends. CHARMM's manual has A-B-C-D and
 * X-B-C-X for dihedrals, and for impropers A-B-C-D, A-X-X-D, X-B-C-D, X-B-C-X and X-X-C-D. */
static const unsigned dihedral_patterns[] = {0, 1, 2, 9, 6, 3, 5, 7, 11, 15};
static const unsigned improper_patterns[] = {0, 6, 1, 9, 3, 2, 5, 7, 11, 15};

static int compare_names(const void *first, const void *second) {
  return strcmp(((const orr_name *)first)->text, ((const orr_name *)second)->text);
}

int library_type(const library *self, const orr_name *name) {
  const orr_name *found = bsearch(name, self->types, (size_t)self->type_count, sizeof *name, compare_names);
  return found ? (int)(found - self->types) : -1;
}

static int compare_types(const entry_key *first, const entry_key *second) {
  for (int k = 0; k < MAX_NAMES; k++)
    if (first->types[k] != second->types[k]) return first->types[k] - second->types[k];
  return 0;
}

static int compare_keys(const void *first, const void *second) {
  const entry_key *a = first, *b = second;
  const int order = compare_types(a, b);
  return order ? order : (a->source < b->source) - (a->source > b->source);
}

/* A CMAP grid has a direction. */
static entry_key key_of(entry_kind kind, const int32_t *types, unsigned pattern) {
  const int count = entry_layouts[kind].names;
  entry_key forward = {0}, backward = {0};
  for (int k = 0; k < count; k++) forward.types[k] = backward.types[count - 1 - k] = pattern >> k & 1 ? ANY : types[k];
  return kind == CMAP || compare_types(&forward, &backward) <= 0 ? forward : backward;
}

static unsigned mirrored(unsigned pattern) {
  return (pattern & 1) << 3 | (pattern & 2) << 1 | (pattern & 4) >> 1 | (pattern & 8) >> 3;
}

static bool takes_wildcards(entry_kind kind) {
  return kind == DIHEDRAL || kind == IMPROPER;
}

/* An entry that names a type which the system lacks gets no key. */
static void add_key(library *self, entry_kind kind, entry *source) {
  entry_list *list = &self->lists[kind];
  int32_t types[MAX_NAMES] = {0};
  unsigned pattern = 0;
  for (int k = 0; k < entry_layouts[kind].names; k++) {
    types[k] = library_type(self, &source->names[k]);
    if (takes_wildcards(kind) && !strcmp(source->names[k].text, "X"))
      pattern |= 1U << k;
    else if (types[k] < 0)
      return;
  }
  list->wildcards |= 1U << pattern | 1U << mirrored(pattern);
  list->keys[list->key_count] = key_of(kind, types, pattern);
  list->keys[list->key_count++].source = source;
}

void library_index(library *self) {
  for (int kind = 0; kind < TERM_KINDS; kind++) {
    entry_list *list = &self->lists[kind];
    list->keys = orr->allocate(self->context, (size_t)list->count, sizeof *list->keys);
    for (int64_t k = 0; k < list->count; k++) add_key(self, kind, &list->items[k]);
    qsort(list->keys, (size_t)list->key_count, sizeof *list->keys, compare_keys);
  }
}

/* The first key whose types come after the wanted ones, or with `or_equal` are not before them. */
static int64_t bound(const entry_list *list, const entry_key *wanted, bool or_equal) {
  int64_t low = 0, high = list->key_count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (compare_types(&list->keys[middle], wanted) < !or_equal)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int64_t find_pattern(const library *self, entry_kind kind, const int32_t *types, unsigned pattern,
                            const entry_key **found) {
  const entry_list *list = &self->lists[kind];
  if (!(list->wildcards >> pattern & 1)) return 0;
  const entry_key wanted = key_of(kind, types, pattern);
  const int64_t first = bound(list, &wanted, true);
  *found = list->keys + first;
  return bound(list, &wanted, false) - first;
}

int64_t library_find(const library *self, entry_kind kind, const int32_t *types, const entry_key **found) {
  const unsigned *patterns = kind == IMPROPER ? improper_patterns : dihedral_patterns;
  int64_t count = 0;
  for (size_t k = 0; k < sizeof dihedral_patterns / sizeof *dihedral_patterns && !count; k++) {
    count = find_pattern(self, kind, types, patterns[k], found);
    if (!count) count = find_pattern(self, kind, types, mirrored(patterns[k]), found);
  }
  return count;
}

void library_free(library *self) {
  for (entry_list *list = self->lists; list < self->lists + KIND_COUNT; list++) {
    for (int64_t k = 0; k < list->count; k++) orr->release(self->context, list->items[k].grid);
    orr->release(self->context, list->items);
    orr->release(self->context, list->keys);
  }
  orr->release(self->context, self->types);
}

orr_status reject_entry(const library *self, const entry *at, const char *format, ...) {
  char cause[400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  return orr_text_reject(&(orr_text){.context = self->context, .path = at->path, .number = at->line}, "%s", cause);
}
