/* atoms.c: the atoms of a psf. Every flavour has its own column widths, but the same words in the same order:
 * number, segment, residue number, residue name, name, type, charge, mass, a flag, and with CHEQ two more numbers. */
#include "psf.h"

enum { LEAST_LINE_LENGTH = 16 };

/* VMD leaves the segment blank if it knows none. The charge is then the sixth word, and a type has no point. */
static bool has_segment(word_reader reader) {
  for (int k = 0; k < 5; k++) next_word(&reader);
  return !strchr(reader.word, '.');
}

static orr_status read_name(word_reader *reader, const char *what, orr_name *name) {
  next_word(reader);
  return take_name(reader, what, name);
}

/* Labels keep their case, for selections. */
static orr_status read_label(word_reader *reader, const char *what, orr_name *name) {
  ORR_TRY(read_name(reader, what, name));
  for (size_t k = 0; k < reader->length; k++)
    if (islower((unsigned char)reader->start[k])) name->text[k] = reader->start[k];
  return ORR_OK;
}

/* `residue_id` is that of the atom before, and becomes this one's. It may end with an insertion code. */
static orr_status read_labels(psf *file, int32_t atom, orr_name *residue_id) {
  word_reader *reader = &file->reader;
  orr_system *system = file->system;
  const orr_name last_id = *residue_id;
  if (has_segment(*reader)) ORR_TRY(read_label(reader, "a segment's name", &system->segment_name[atom]));
  ORR_TRY(read_name(reader, "a residue number", residue_id));
  ORR_TRY(read_label(reader, "a residue's name", &system->residue_name[atom]));
  ORR_TRY(read_label(reader, "an atom's name", &system->atom_name[atom]));
  system->residue_number[atom] = (int32_t)strtol(residue_id->text, NULL, 10);
  if (!atom) return ORR_OK;
  const bool continues = !strcmp(residue_id->text, last_id.text) &&
                         !strcmp(system->segment_name[atom].text, system->segment_name[atom - 1].text) &&
                         !strcmp(system->residue_name[atom].text, system->residue_name[atom - 1].text);
  system->residue[atom] = system->residue[atom - 1] + !continues;
  return ORR_OK;
}

static orr_status read_atom(psf *file, int32_t atom, orr_name *residue_id) {
  word_reader *reader = &file->reader;
  orr_system *system = file->system;
  int32_t number = 0, fixed = 0;
  if (!next_value(reader) || memchr(reader->text.line, '!', reader->text.length))
    return orr_text_reject(&reader->text, "!NATOM promises %d atoms, but %s after %d", system->atom_count,
                           *reader->word ? "they end" : "the file is cut short", atom);
  ORR_TRY(take_integer(reader, "an atom number", &number));
  if (number != atom + 1) return orr_text_reject(&reader->text, "expected atom %d, but found %d", atom + 1, number);
  ORR_TRY(read_labels(file, atom, residue_id));
  ORR_TRY(read_name(reader, "an atom type", &system->type_name[atom]));
  if (word_is(reader, "DRUD")) return orr_text_reject(&reader->text, "Drude particles are not supported");
  next_word(reader);
  ORR_TRY(take_real(reader, "a charge", &system->charge[atom]));
  next_word(reader);
  if (!word_as_real(reader, &system->mass[atom]) || system->mass[atom] < 0) return reject_word(reader, "a mass");
  if (next_word(reader)) ORR_TRY(take_integer(reader, "0, the flag of an atom that may move", &fixed));
  if (fixed > 0)
    return orr_text_reject(
        &reader->text, "atom %d is marked as fixed, which is not supported. Set the flag after its mass to 0", number);
  reader->column = reader->text.length;
  return ORR_OK;
}

orr_status psf_read_atoms(psf *file, int32_t count) {
  const orr_text *text = &file->reader.text;
  if (count < 1 || count > ORR_MAX_ATOMS)
    return orr_text_reject(text, "expected from 1 to %d atoms, but found %d", ORR_MAX_ATOMS, count);
  if (count > (text->end - text->next) / LEAST_LINE_LENGTH)
    return orr_text_reject(text, "the file is cut short: it has no room for %d atoms", count);
  orr_system *system = file->system;
  system->atom_count = count;
#define BY_ATOM(column) (column) = orr->allocate(file->context, (size_t)count, sizeof *(column))
  BY_ATOM(system->segment_name);
  BY_ATOM(system->residue);
  BY_ATOM(system->residue_number);
  BY_ATOM(system->residue_name);
  BY_ATOM(system->atom_name);
  BY_ATOM(system->type_name);
  BY_ATOM(system->type);
  BY_ATOM(system->charge);
  BY_ATOM(system->mass);
  BY_ATOM(file->is_lone_pair);
  file->next_rider = no_riders(file->context, count);
  file->atom_heading = file->reader;
  orr_name residue_id = {""};
  for (int32_t atom = 0; atom < count; atom++) ORR_TRY(read_atom(file, atom, &residue_id));
  return ORR_OK;
}

orr_text psf_atom_line(const psf *file, int32_t atom) {
  orr_text line = file->atom_heading.text;
  for (int32_t k = 0; k <= atom; k++) orr_text_next_filled(&line);
  return line;
}
