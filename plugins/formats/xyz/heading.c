/* heading.c: the keys Lattice, pbc, time and Properties on the second line of an extended XYZ file. */
#include "xyz.h"

#include <strings.h>

#define LIST_MARKS BLANKS ",[]"

orr_status read_number(const orr_text *text, const char *word, double *value) {
  char *rest;
  *value = strtod(word, &rest);
  if (rest > word && !*rest && isfinite(*value)) return ORR_OK;
  return orr_text_reject(text, "expected a finite number, but found '%.40s'", word);
}

/* The length of a value, with its quotation marks or brackets. */
static size_t measure_value(const char *value) {
  size_t length = 0;
  int depth = 0;
  for (bool is_quoted = false; value[length] && (is_quoted || depth > 0 || !strchr(BLANKS, value[length])); length++) {
    const char letter = value[length];
    if (letter == '\\' && value[length + 1]) length++;
    is_quoted ^= letter == '"';
    if (!is_quoted) depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
  }
  return length;
}

/* Cuts the next key and its value, which is empty if it has none, out of a line. */
static bool next_pair(char **rest, char **key, char **value) {
  *key = *rest + strspn(*rest, BLANKS);
  if (!**key) return false;
  char *key_end = *key + strcspn(*key, BLANKS "="), *mark = key_end + strspn(key_end, BLANKS), *end = key_end;
  *value = key_end;
  if (*mark == '=') {
    *value = mark + 1 + strspn(mark + 1, BLANKS);
    end = *value + measure_value(*value);
  }
  *rest = *end ? end + 1 : end;
  *key_end = *end = 0;
  for (char *letter = *value; *letter; letter++)
    if (strchr("\"{}", *letter)) *letter = ' ';
  return true;
}

static orr_status read_lattice(const orr_text *text, char *value, double lattice[3][3]) {
  int count = 0;
  char *rest;
  for (const char *word = strtok_r(value, LIST_MARKS, &rest); word; word = strtok_r(NULL, LIST_MARKS, &rest), count++) {
    double number;
    ORR_TRY(read_number(text, word, &number));
    if (count < 9) lattice[count / 3][count % 3] = NM_PER_ANGSTROM * number;
  }
  return count == 9 ? ORR_OK : orr_text_reject(text, "Lattice needs 9 numbers, but has %d", count);
}

static orr_status read_periodicity(const orr_text *text, char *value, bool *periodic) {
  int count = 0, periodic_count = 0;
  char *rest;
  for (const char *word = strtok_r(value, LIST_MARKS, &rest); word; word = strtok_r(NULL, LIST_MARKS, &rest), count++) {
    if (!strchr("TtFf", *word)) return orr_text_reject(text, "expected T or F in pbc, but found '%.40s'", word);
    periodic_count += *word == 'T' || *word == 't';
  }
  *periodic = periodic_count > 0;
  if (count && (!periodic_count || periodic_count == count)) return ORR_OK;
  return orr_text_reject(text, "pbc must be \"T T T\" or \"F F F\". For a slab or a wire, use a periodic box with room "
                               "around it");
}

static orr_status place_property(const orr_text *text, const char *name, long width, xyz_heading *heading) {
  static const struct {
    const char *name;
    property meaning;
  } known[] = {{"species", SPECIES}, {"pos", POSITION},  {"velo", VELOCITY},  {"mass", MASS},
               {"masses", MASS},     {"charge", CHARGE}, {"charges", CHARGE}, {"initial_charges", CHARGE}};
  for (size_t k = 0; k < sizeof known / sizeof *known; k++) {
    if (strcasecmp(name, known[k].name) != 0) continue;
    const property meaning = known[k].meaning;
    if (width != (meaning == POSITION || meaning == VELOCITY ? 3 : 1))
      return orr_text_reject(text, "%s cannot have %ld columns", name, width);
    if (heading->columns[meaning] >= 0) return orr_text_reject(text, "%s repeats an earlier property", name);
    heading->columns[meaning] = heading->column_count;
    return ORR_OK;
  }
  if (text->number == 2) orr->note(text->context, "%s: the property '%.40s' is not used", text->path, name);
  return ORR_OK;
}

static orr_status read_properties(const orr_text *text, char *value, xyz_heading *heading) {
  heading->column_count = 0;
  memset(heading->columns, -1, sizeof heading->columns);
  char *rest;
  for (const char *name = strtok_r(value, ": ", &rest); name; name = strtok_r(NULL, ": ", &rest)) {
    const char *type = strtok_r(NULL, ": ", &rest), *digits = type ? strtok_r(NULL, ": ", &rest) : NULL;
    const long width = digits ? strtol(digits, NULL, 10) : 0;
    if (width < 1 || width > MAX_COLUMNS - heading->column_count)
      return orr_text_reject(text, "expected Properties such as species:S:1:pos:R:3, of at most %d columns",
                             MAX_COLUMNS);
    ORR_TRY(place_property(text, name, width, heading));
    heading->column_count += (int)width;
  }
  if (heading->columns[SPECIES] >= 0 && heading->columns[POSITION] >= 0) return ORR_OK;
  return orr_text_reject(text, "Properties must include species and pos");
}

orr_status read_heading(const orr_text *text, xyz_heading *heading) {
  *heading = (xyz_heading){.columns = {[SPECIES] = 0, [POSITION] = 1, [VELOCITY] = -1, [MASS] = -1, [CHARGE] = -1},
                           .time = NAN};
  bool has_lattice = false, has_periodicity = false;
  for (char *rest = cut_line(text), *key, *value; next_pair(&rest, &key, &value);) {
    if (!*value) continue;
    if (!strcasecmp(key, "Properties")) ORR_TRY(read_properties(text, value, heading));
    if (!strcasecmp(key, "time")) heading->time = strtod(value, NULL);
    if (!strcasecmp(key, "Lattice")) {
      has_lattice = true;
      ORR_TRY(read_lattice(text, value, heading->lattice));
    }
    if (!strcasecmp(key, "pbc")) {
      has_periodicity = true;
      ORR_TRY(read_periodicity(text, value, &heading->periodic));
    }
  }
  if (!has_periodicity) heading->periodic = has_lattice;
  return heading->periodic && !has_lattice ? orr_text_reject(text, "pbc is true, but there is no Lattice") : ORR_OK;
}
