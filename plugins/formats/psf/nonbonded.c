/* nonbonded.c: the Lennard-Jones coefficients of each pair of types, for ordinary pairs and for 1-4 pairs. */
#include "psf.h"

typedef struct {
  psf *file;
  double *rows[2];   /* c12 and c6 by pair of types: ordinary, then 1-4 */
  const entry **own; /* the NONBONDED line of each type */
  int *matches[2];   /* room for a list of types */
} pair_tables;

/* A * stands for any characters and a % for one; a # for any digits and a + for one. */
static bool fits_pattern(const char *pattern, const char *name) {
  const size_t length = strlen(name);
  uint32_t reached = 1; /* bit k: the pattern so far fits the name's first k characters */
  for (; *pattern; pattern++) {
    const bool repeats = *pattern == '*' || *pattern == '#';
    uint32_t next = repeats ? reached : 0;
    for (size_t k = 0; k < length; k++) {
      const bool is_digit = isdigit((unsigned char)name[k]);
      const bool fits = strchr("*%", *pattern) || (strchr("#+", *pattern) && is_digit) || *pattern == name[k];
      if (fits && (repeats ? next : reached) >> k & 1) next |= 2U << k;
    }
    reached = next;
  }
  return reached >> length & 1;
}

/* Ports of AMBER's force fields have types such as C* and NA+. */
static bool is_pattern(const library *self, const orr_name *name) {
  if (!strpbrk(name->text, "*%#+") || library_type(self, name) >= 0) return false;
  for (int64_t k = 0; k < self->lists[MASS].count; k++)
    if (!strcmp(self->lists[MASS].items[k].names->text, name->text)) return false;
  return true;
}

/* Lists the system's types that a name stands for, and returns how many there are. */
static int match_types(const library *self, const orr_name *name, int *types) {
  if (!is_pattern(self, name)) {
    *types = library_type(self, name);
    return *types >= 0;
  }
  int count = 0;
  for (int type = 0; type < self->type_count; type++)
    if (fits_pattern(name->text, self->types[type].text)) types[count++] = type;
  return count;
}

/* `depth` (kcal/mol) and `distance` (angstroms) are those of the minimum. */
static void set_pair(const pair_tables *made, int table, int64_t first, int64_t second, double depth, double distance) {
  const int64_t types = made->file->system->type_count;
  const double sixth = pow(NM_PER_ANGSTROM * distance, 6);
  const double row[2] = {KJ_PER_KCAL * depth * sixth * sixth, 2 * KJ_PER_KCAL * depth * sixth};
  memcpy(made->rows[table] + 2 * (first * types + second), row, sizeof row);
  memcpy(made->rows[table] + 2 * (second * types + first), row, sizeof row);
}

/* The -epsilon of a line for one of the two tables; its radius comes next. */
static const double *minimum_of(const entry *line, entry_kind kind, int table) {
  const int width = entry_layouts[kind].least;
  return line->values + (table && line->count > width ? width : 0) + width - 2;
}

static orr_status check_depths(const library *self, const entry *line, entry_kind kind) {
  if (*minimum_of(line, kind, 0) <= 0 && *minimum_of(line, kind, 1) <= 0) return ORR_OK;
  return reject_entry(self, line, "expected -epsilon, the energy at the minimum, but found a positive number%s",
                      kind == NONBONDED ? ". CHARMM would use the Slater-Kirkwood formula, which is not supported"
                                        : "");
}

static orr_status find_own_lines(const pair_tables *made) {
  const library *self = &made->file->library;
  const orr_system *system = made->file->system;
  for (int64_t k = 0; k < self->lists[NONBONDED].count; k++) {
    const entry *line = &self->lists[NONBONDED].items[k];
    for (int count = match_types(self, line->names, made->matches[0]); count--;)
      made->own[made->matches[0][count]] = line;
  }
  for (int32_t atom = 0; atom < system->atom_count; atom++) {
    if (made->own[system->type[atom]]) continue;
    const orr_text line = psf_atom_line(made->file, atom);
    return orr_text_reject(&line,
                           "system.parameters has no NONBONDED parameters for the type %s, of atom %d (%s) in %s %d",
                           system->type_name[atom].text, atom + 1, system->atom_name[atom].text,
                           system->residue_name[atom].text, system->residue_number[atom]);
  }
  return ORR_OK;
}

static orr_status combine(const pair_tables *made) {
  const library *self = &made->file->library;
  for (int first = 0; first < self->type_count; first++) {
    ORR_TRY(check_depths(self, made->own[first], NONBONDED));
    for (int second = 0; second <= first; second++)
      for (int table = 0; table < 2; table++) {
        const double *a = minimum_of(made->own[first], NONBONDED, table);
        const double *b = minimum_of(made->own[second], NONBONDED, table);
        set_pair(made, table, first, second, sqrt(a[0] * b[0]),
                 self->geometric ? 2 * sqrt(fabs(a[1] * b[1])) : a[1] + b[1]);
      }
  }
  return ORR_OK;
}

static orr_status apply_fix(const pair_tables *made, const entry *line) {
  const library *self = &made->file->library;
  const int first_count = match_types(self, &line->names[0], made->matches[0]);
  const int second_count = match_types(self, &line->names[1], made->matches[1]);
  if (first_count && second_count) ORR_TRY(check_depths(self, line, NBFIX));
  for (int first = 0; first < first_count; first++)
    for (int second = 0; second < second_count; second++)
      for (int table = 0; table < 2; table++) {
        const double *minimum = minimum_of(line, NBFIX, table);
        set_pair(made, table, made->matches[0][first], made->matches[1][second], -minimum[0], minimum[1]);
      }
  return ORR_OK;
}

static orr_status fill_tables(const pair_tables *made) {
  const entry_list *fixes = &made->file->library.lists[NBFIX];
  ORR_TRY(find_own_lines(made));
  ORR_TRY(combine(made));
  for (int64_t k = 0; k < fixes->count; k++) ORR_TRY(apply_fix(made, &fixes->items[k]));
  return psf_add_exclusions(made->file, made->rows[1]);
}

orr_status psf_add_nonbonded(psf *file) {
  orr_context *context = file->context;
  const size_t types = (size_t)file->system->type_count;
  int *matches = orr->allocate(context, 2 * types, sizeof *matches);
  const pair_tables made = {
      .file = file,
      .rows = {orr->add_table(context, "lennard-jones", "vdw", 0, 2, (int64_t)(types * types))->parameters,
               orr->allocate(context, 2 * types * types, sizeof(double))},
      .own = orr->allocate(context, types, sizeof(const entry *)),
      .matches = {matches, matches + types}};
  const orr_status status = fill_tables(&made);
  orr->release(context, made.rows[1]);
  orr->release(context, made.own);
  orr->release(context, matches);
  return status;
}
