/* plugin.c: CHARMM's card coordinates: a title, the atom count, then a line for each atom. They hold no box. */
#include "../angstrom.h"
#include "../columns.h"
#include "../name_check.h"
#include "../words.h"

#include <orrery/plugin.h>

#define UNPLACED 9999.0 /* angstroms; CHARMM's mark for an atom with no position */

/* Columns count from 0. */
typedef struct {
  size_t name_column, name_width, x_column, width, decimals;
} layout;

static const layout normal = {16, 4, 20, 10, 5}, extended = {32, 8, 40, 20, 10};

/* Moves to the first word after the title. */
static bool skip_title(word_reader *reader) {
  while (next_line(reader))
    if (next_word(reader) && reader->word[0] != '*') return true;
  return false;
}

/* An AMBER restart may be named .crd too, but has only numbers after its count. */
static bool recognizes(const char *path, const char *head, size_t length) {
  (void)path;
  word_reader reader = {.text = {.next = orr_text_start(head), .end = head + length}};
  int32_t number;
  if (!skip_title(&reader) || !word_as_integer(&reader, &number)) return false;
  if (next_word(&reader)) return word_is(&reader, "EXT");
  return skip_title(&reader) && word_as_integer(&reader, &number) && next_word(&reader) && !strchr(reader.word, '.');
}

static bool fits(const orr_text *text, const layout *columns) {
  bool fitting = text->length >= columns->x_column + 3 * columns->width;
  for (size_t k = 1; k <= 3 && fitting; k++)
    fitting = text->line[columns->x_column + k * columns->width - columns->decimals - 1] == '.';
  return fitting;
}

/* In CHARMM's own columns numbers may touch. Other programs keep only the order of the words. */
static orr_status read_atom(word_reader *reader, const layout *columns, orr_name *name, double position[3]) {
  if (fits(&reader->text, columns)) {
    orr_text_field(&reader->text, columns->name_column, columns->name_width, name->text);
    for (size_t k = 0; k < 3; k++)
      ORR_TRY(orr_text_real(&reader->text, columns->x_column + k * columns->width, columns->width, &position[k]));
    return ORR_OK;
  }
  for (int k = 0; k < 3; k++) next_word(reader);
  ORR_TRY(take_name(reader, "an atom's name", name));
  for (int k = 0; k < 3; k++) {
    next_word(reader);
    if (!strchr(reader->word, '.') || !word_as_real(reader, &position[k])) return reject_word(reader, "a coordinate");
  }
  return next_word(reader) ? ORR_OK : reject_word(reader, "the atom's segment");
}

static orr_status read_atoms(word_reader *reader, const layout *columns, orr_system *system) {
  name_check check = {.system = system, .width = normal.name_width};
  system->position = orr->allocate(reader->text.context, (size_t)system->atom_count, sizeof *system->position);
  for (int atom = 0; atom < system->atom_count; atom++) {
    if (!skip_title(reader))
      return orr_text_reject(&reader->text, "the file is cut short: it has %d atoms out of %d", atom,
                             system->atom_count);
    orr_name name;
    double *position = system->position[atom];
    ORR_TRY(read_atom(reader, columns, &name, position));
    if (position[0] == UNPLACED && system->mass[atom] > 0)
      return orr_text_reject(&reader->text, "atom %d (%s) is at 9999, CHARMM's mark for an atom that was never placed",
                             atom + 1, name.text);
    for (int k = 0; k < 3; k++) position[k] *= NM_PER_ANGSTROM;
    check_name(&check, &reader->text, atom, name.text);
  }
  report_names(&check, &reader->text);
  if (!skip_title(reader) || word_is(reader, "END")) return ORR_OK;
  return orr_text_reject(&reader->text, "expected the file to end after the topology's %d atoms", system->atom_count);
}

static orr_status read_cards(word_reader *reader, orr_system *system) {
  int32_t count = 0;
  skip_title(reader);
  ORR_TRY(take_integer(reader, "the atom count", &count));
  /* A count of 0 means all the lines that follow. */
  if (count && count != system->atom_count)
    return orr_text_reject(&reader->text, "the file has %d atoms, but the topology has %d", count, system->atom_count);
  next_word(reader);
  return read_atoms(reader, word_is(reader, "EXT") ? &extended : &normal, system);
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  word_reader reader = {0};
  orr_status status = open_columns(&reader.text, context, path);
  if (status == ORR_OK) status = read_cards(&reader, system);
  orr_text_close(&reader.text);
  return status;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "crd", .summary = "Reads CHARMM coordinates (.crd, .cor)", .interface = &format);
