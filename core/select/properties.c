/* properties.c: the tests of a selection that look at one property of each atom. */
#include "config/spelling.h"
#include "select/parser.h"

#include <fnmatch.h>
#include <orrery/elements.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_NAMES = 509 };

/* A test's values are the words from `first` up to the parser's next. */
struct property {
  const char *name;
  bool (*test)(parser *self, const property *which, const word *first, bool *chosen);
  size_t names;                                      /* for test_names: the offset of an array in orr_system */
  long long (*number)(const orr_system *, int atom); /* for test_numbers */
};

typedef struct {
  long long first, last;
} range;

static bool matches_any(const word *first, const word *end, const char *name) {
  for (const word *value = first; value < end; value++)
    if ((value->is_quoted ? strcmp(value->text, name) : fnmatch(value->text, name, 0)) == 0) return true;
  return false;
}

/* A large system has few distinct names, so verdicts are remembered. */
static bool test_names(parser *self, const property *which, const word *first, bool *chosen) {
  const orr_name *names = *(orr_name *const *)((const char *)self->system + which->names);
  if (!names) return reject_word(self, first - 1, "the system's files give its atoms no %s", which->name);
  int judged[REMEMBERED_NAMES] = {0}; /* an atom's index + 1 */
  for (int atom = 0; atom < self->system->atom_count; atom++) {
    unsigned hash = 0;
    for (const char *letter = names[atom].text; *letter; letter++) hash = 31 * hash + (unsigned char)*letter;
    int *earlier = &judged[hash % REMEMBERED_NAMES];
    const bool is_known = *earlier && strcmp(names[*earlier - 1].text, names[atom].text) == 0;
    chosen[atom] = is_known ? chosen[*earlier - 1] : matches_any(first, self->next, names[atom].text);
    *earlier = atom + 1;
  }
  return true;
}

static bool test_elements(parser *self, const property *which, const word *first, bool *chosen) {
  (void)which;
  bool wanted[ORR_LAST_ELEMENT + 1] = {false};
  for (const word *value = first; value < self->next; value++) {
    const int number = orr_element_number(value->text);
    if (!number) return reject_word(self, value, "'%s' is not the symbol of an element", value->text);
    wanted[number] = true;
  }
  const int32_t *elements = self->system->element;
  for (int atom = 0; atom < self->system->atom_count; atom++)
    chosen[atom] = elements && (uint32_t)elements[atom] <= ORR_LAST_ELEMENT && wanted[elements[atom]];
  return true;
}

static const orr_column *find_group(parser *self, const word *name) {
  int count = 0;
  const char *names = NULL;
  for (const orr_column *column = self->system->columns; column; column = column->next) {
    if (!column->is_selection) continue;
    if (strcmp(column->name, name->text) == 0) return column;
    if (count++ < TREE_MAX_CHILDREN) names = workspace_join(self->work, names, column->name);
  }
  reject_word(self, name, "there is no group '%s'; %s", name->text,
              names ? spelling_advice(self->work, name->text, names) : "groups come from an index file, system.index");
  return NULL;
}

static bool test_groups(parser *self, const property *which, const word *first, bool *chosen) {
  (void)which;
  memset(chosen, 0, (size_t)self->system->atom_count);
  for (const word *value = first; value < self->next; value++) {
    const orr_column *group = find_group(self, value);
    if (!group) return false;
    for (int atom = 0; atom < self->system->atom_count; atom++) chosen[atom] |= group->values[atom] != 0;
  }
  return true;
}

static long long index_of(const orr_system *system, int atom) {
  (void)system;
  return atom + 1;
}

static long long residue_of(const orr_system *system, int atom) {
  return system->residue ? system->residue[atom] + 1 : 1;
}

static long long resid_of(const orr_system *system, int atom) {
  return system->residue_number ? system->residue_number[atom] : residue_of(system, atom);
}

/* Reads "3", "3:10", "3-10" or "3 to 10", and leaves `value` on its last word. */
static bool read_range(parser *self, const word **value, range *read) {
  const word *start = *value;
  const char *text = start->text;
  char *rest;
  read->first = read->last = strtoll(text, &rest, 10);
  const bool is_joined = *rest == ':' || *rest == '-';
  if (rest > text && (is_joined || (!*rest && word_is(start + 1, "to")))) {
    if (!is_joined) *value += 2;
    if (*value == self->next) return reject_word(self, *value, "expected a number after 'to'");
    text = is_joined ? rest + 1 : (*value)->text;
    read->last = strtoll(text, &rest, 10);
  }
  if (rest == text || *rest)
    return reject_word(self, *value, "expected a whole number or a range such as 3 to 10, not '%s'", (*value)->text);
  return read->first <= read->last || reject_word(self, start, "this range runs backward");
}

static int compare_ranges(const void *first, const void *second) {
  const range *a = first, *b = second;
  return (a->first > b->last) - (a->last < b->first);
}

static int compare_starts(const void *first, const void *second) {
  const range *a = first, *b = second;
  return (a->first > b->first) - (a->first < b->first);
}

/* Sorts ranges and joins those that overlap. Returns their new count. */
static size_t merge_ranges(range *ranges, size_t count) {
  qsort(ranges, count, sizeof *ranges, compare_starts);
  range *kept = ranges;
  for (const range *next = ranges + 1; next < ranges + count; next++) {
    if (next->first > kept->last) *++kept = *next;
    if (next->last > kept->last) kept->last = next->last;
  }
  return (size_t)(kept - ranges) + 1;
}

static bool test_numbers(parser *self, const property *which, const word *first, bool *chosen) {
  const orr_system *system = self->system;
  const long long highest = which->number(system, system->atom_count - 1);
  range *ranges = workspace_allocate(self->work, (size_t)(self->next - first) * sizeof *ranges);
  size_t count = 0;
  for (const word *value = first; value < self->next; value++, count++) {
    const word *start = value;
    if (!read_range(self, &value, &ranges[count])) return false;
    if (which->number != resid_of && (ranges[count].first < 1 || ranges[count].last > highest))
      return reject_word(self, start, "%s counts from 1 to %lld in this system", which->name, highest);
  }
  count = merge_ranges(ranges, count);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const long long number = which->number(system, atom);
    chosen[atom] = bsearch(&(range){number, number}, ranges, count, sizeof *ranges, compare_ranges) != NULL;
  }
  return true;
}

static const property properties[] = {
    {"name", test_names, .names = offsetof(orr_system, atom_name)},
    {"type", test_names, .names = offsetof(orr_system, type_name)},
    {"resname", test_names, .names = offsetof(orr_system, residue_name)},
    {"segid", test_names, .names = offsetof(orr_system, segment_name)},
    {"segname", test_names, .names = offsetof(orr_system, segment_name)},
    {"chain", test_names, .names = offsetof(orr_system, segment_name)},
    {"resid", test_numbers, .number = resid_of},
    {"resnum", test_numbers, .number = resid_of},
    {"residue", test_numbers, .number = residue_of},
    {"index", test_numbers, .number = index_of},
    {"bynum", test_numbers, .number = index_of},
    {"element", .test = test_elements},
    {"group", .test = test_groups},
};

const property *find_property(const word *name) {
  for (size_t i = 0; i < COUNT_OF(properties); i++)
    if (word_is(name, properties[i].name)) return &properties[i];
  return NULL;
}

const char *property_names(workspace *work) {
  const char *names = NULL;
  for (size_t i = 0; i < COUNT_OF(properties); i++) names = workspace_join(work, names, properties[i].name);
  return names;
}

/* A keyword among the values most likely follows a forgotten operator, and would quietly match nothing. */
static bool starts_a_test(const parser *self, const word *value) {
  return find_property(value) || (!value->is_quoted && node_get(self->keywords, value->text));
}

bool test_property(parser *self, const property *which, bool *chosen) {
  const word *first = self->next;
  while (word_is_value(self->next) && (self->next == first || !starts_a_test(self, self->next))) self->next++;
  if (self->next == first) return reject_word(self, first, "expected a value after '%s'", which->name);
  return which->test(self, which, first, chosen);
}
