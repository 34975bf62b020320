/* frame.c: a gro file is a title, the atom count, a line of fixed columns for each atom, and the box. */
#include "frame.h"

#include "../atom_types.h"
#include "../columns.h"
#include "../name_check.h"

enum { NAME_WIDTH = 5, RESIDUE_NAME_COLUMN = 5, ATOM_NAME_COLUMN = 10, FIRST_COLUMN = 20 };

static orr_status read_count(orr_text *text, const orr_system *system, int32_t *count) {
  while (text->number < 2)
    if (!orr_text_next(text)) return orr_text_reject(text, "the file ends before the atom count on its second line");
  char line[ORR_MAX_FIELD_WIDTH + 1], *rest;
  orr_text_field(text, 0, ORR_MAX_FIELD_WIDTH, line);
  const long long number = strtoll(line, &rest, 10);
  if ((*rest && *rest != ' ') || number < 1 || number > ORR_MAX_ATOMS)
    return orr_text_reject(text, "expected an atom count from 1 to %d, but found '%s'", ORR_MAX_ATOMS, line);
  if (system->atom_count && number != system->atom_count)
    return orr_text_reject(text, "the file has %lld atoms, but the topology has %d", number, system->atom_count);
  orr_text last = *text;
  while (last.number < number + 3)
    if (!orr_text_next(&last))
      return orr_text_reject(&last, "the file is cut short: %lld atoms and a box need %lld lines", number, number + 3);
  *count = (int32_t)number;
  return ORR_OK;
}

/* The width of every number is the gap between the first atom's decimal points. */
static orr_status find_width(orr_text text, size_t *width) {
  orr_text_next(&text);
  const char *end = text.line + text.length;
  const char *first =
      text.length > FIRST_COLUMN ? memchr(text.line + FIRST_COLUMN, '.', text.length - FIRST_COLUMN) : NULL;
  const char *second = first ? memchr(first + 1, '.', (size_t)(end - first - 1)) : NULL;
  if (!second || second - first > ORR_MAX_FIELD_WIDTH)
    return orr_text_reject(&text, "expected three coordinates of equal width from column %d on", FIRST_COLUMN + 1);
  *width = (size_t)(second - first);
  return ORR_OK;
}

static orr_status read_vector(const orr_text *text, size_t column, size_t width, double vector[3]) {
  for (size_t k = 0; k < 3; k++) ORR_TRY(orr_text_real(text, column + k * width, width, &vector[k]));
  return ORR_OK;
}

/* Tools write zeros where they have no velocities, and leave them out for the solvent that they add. */
static orr_status read_atoms(orr_text *text, orr_system *system) {
  size_t width = 0;
  ORR_TRY(find_width(*text, &width));
  system->position = orr->allocate(text->context, (size_t)system->atom_count, sizeof *system->position);
  double(*velocity)[3] = orr->allocate(text->context, (size_t)system->atom_count, sizeof *velocity);
  int given = 0;
  bool moves = false;
  for (int atom = 0; atom < system->atom_count; atom++) {
    orr_text_next(text);
    ORR_TRY(read_vector(text, FIRST_COLUMN, width, system->position[atom]));
    if (text->length == FIRST_COLUMN + 3 * width) continue;
    ORR_TRY(read_vector(text, FIRST_COLUMN + 3 * width, width, velocity[atom]));
    moves |= velocity[atom][0] != 0 || velocity[atom][1] != 0 || velocity[atom][2] != 0;
    given++;
  }
  if (moves && given < system->atom_count)
    orr->note(text->context, "%s has velocities for only %d of its %d atoms, so none are used", text->path, given,
              system->atom_count);
  system->velocity = moves && given == system->atom_count ? velocity : NULL;
  if (!system->velocity) orr->release(text->context, velocity);
  return ORR_OK;
}

static void read_names(orr_text text, orr_system *system) {
  const size_t count = (size_t)system->atom_count;
  allocate_bare_atoms(text.context, system, system->atom_count);
  for (size_t atom = 0; atom < count; atom++) {
    const char *before = text.line;
    orr_text_next(&text);
    orr_text_field(&text, RESIDUE_NAME_COLUMN, NAME_WIDTH, system->residue_name[atom].text);
    orr_text_field(&text, ATOM_NAME_COLUMN, NAME_WIDTH, system->atom_name[atom].text);
    system->type_name[atom] = system->atom_name[atom];
    if (atom) system->residue[atom] = system->residue[atom - 1] + (memcmp(before, text.line, ATOM_NAME_COLUMN) != 0);
  }
}

static void compare_names(orr_text text, const orr_system *system) {
  name_check check = {.system = system, .width = NAME_WIDTH};
  for (int32_t atom = 0; atom < system->atom_count; atom++) {
    char name[NAME_WIDTH + 1];
    orr_text_next(&text);
    orr_text_field(&text, ATOM_NAME_COLUMN, NAME_WIDTH, name);
    check_name(&check, &text, atom, name);
  }
  report_names(&check, &text);
}

/* The numbers are in free format: ax by cz, and then perhaps ay az bx bz cx cy. Zeros mean no box. */
static orr_status read_box(orr_text *text, orr_system *system) {
  static const int places[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
  orr_text_next(text);
  double(*box)[3] = memset(system->box, 0, sizeof system->box);
  const char *next = text->line, *end = text->line + text->length;
  int count = 0;
  for (char *rest; next < end && count < 9; next = rest, count++) {
    const double value = strtod(next, &rest);
    if (rest == next || !isfinite(value)) break;
    box[places[count][0]][places[count][1]] = value;
  }
  if (next != end || (count != 3 && count != 9))
    return orr_text_reject(text, "expected a box of 3 or 9 numbers after the %d atoms", system->atom_count);
  system->periodic = box[0][0] != 0 || box[1][1] != 0 || box[2][2] != 0;
  if (system->periodic && (box[0][0] <= 0 || box[1][1] <= 0 || box[2][2] <= 0))
    return orr_text_reject(text, "the box's first three numbers must be positive, or all 0 for no box");
  if (box[0][1] != 0 || box[0][2] != 0 || box[1][2] != 0)
    return orr_text_reject(text, "the box's 4th, 5th and 7th numbers must be 0: a lies along x, and b in the xy plane");
  if (orr_text_next_filled(text))
    return orr_text_reject(text, "expected the file to end after the box. It may hold only one frame");
  return ORR_OK;
}

static orr_status read_frame(orr_text *text, orr_system *system) {
  const bool is_named = system->atom_count > 0;
  ORR_TRY(read_count(text, system, &system->atom_count));
  const orr_text start = *text;
  ORR_TRY(read_atoms(text, system));
  ORR_TRY(read_box(text, system));
  if (is_named)
    compare_names(start, system);
  else
    read_names(start, system);
  return ORR_OK;
}

orr_status read_gro(orr_context *context, const char *path, orr_system *system) {
  orr_text text;
  orr_status status = open_columns(&text, context, path);
  if (status == ORR_OK) status = read_frame(&text, system);
  orr_text_close(&text);
  return status;
}
