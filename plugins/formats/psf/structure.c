/* structure.c: the sections of a psf. Each begins with a line of one or two counts and a name, such as "4 !NBOND". */
#include "psf.h"

typedef struct {
  int32_t counts[2];
  char name[WORD_SIZE];
} heading;

static const char *const term_sections[TERM_KINDS] = {"NBOND", "NTHETA", "NPHI", "NIMPHI", "NCRTERM"};

/* Sections with no bearing on the energy, and how many numbers they have for each row and each atom. */
static const struct {
  const char *name;
  int by_row, by_atom;
} skipped_sections[] = {{"NDON", 2, 0}, {"NACC", 2, 0}, {"NGRP", 3, 0}, {"MOLNT", 0, 1}, {"AUTOGEN", 0, 1}};

bool next_value(word_reader *reader) {
  while (!reader->text.line || !next_word(reader))
    if (!next_line(reader)) return false;
  return true;
}

static bool is_heading(const orr_text *text) {
  return memchr(text->line, '!', text->length);
}

/* From the line's first word. It leaves the reader at the end of the line. */
static bool parse_heading(word_reader *reader, heading *found) {
  *found = (heading){{0, 0}, ""};
  int count = 0;
  for (; count < 2 && word_as_integer(reader, &found->counts[count]); count++) next_word(reader);
  if (!count || reader->word[0] != '!') return false;
  if (word_is(reader, "!")) next_word(reader);
  const char *name = reader->word + (reader->word[0] == '!');
  memcpy(found->name, name, strcspn(name, ":"));
  reader->column = reader->text.length;
  return true;
}

/* Counts are checked against the file's size before any memory is set aside for them. */
static orr_status check_counts(const psf *file, const heading *section) {
  const orr_text *text = &file->reader.text;
  for (int k = 0; k < 2; k++) {
    if (section->counts[k] < 0) return orr_text_reject(text, "the count of !%s is negative", section->name);
    if (section->counts[k] > (text->end - text->next + 1) / 2)
      return orr_text_reject(text, "the file is cut short: it has no room for the %d entries of !%s",
                             section->counts[k], section->name);
  }
  return ORR_OK;
}

static orr_status read_number(psf *file, const char *what, int32_t least, int32_t most, int32_t *value) {
  word_reader *reader = &file->reader;
  if (next_value(reader) && is_heading(&reader->text))
    return orr_text_reject(&reader->text, "expected %s: the section before this line is shorter than its count", what);
  ORR_TRY(take_integer(reader, what, value));
  if (*value >= least && *value <= most) return ORR_OK;
  return orr_text_reject(&reader->text, "expected %s from %d to %d, but found %d", what, least, most, *value);
}

orr_status psf_read_atom_number(psf *file, int32_t *atom) {
  ORR_TRY(read_number(file, "an atom number", 1, file->system->atom_count, atom));
  --*atom;
  return ORR_OK;
}

static orr_status begin_list(psf *file, psf_list *list, const heading *section, int arity) {
  if (list->atoms) return orr_text_reject(&file->reader.text, "!%s was already given", section->name);
  *list = (psf_list){file->reader, arity, section->counts[0], NULL};
  list->atoms = orr->allocate(file->context, (size_t)list->count, (size_t)arity * sizeof *list->atoms);
  return ORR_OK;
}

static orr_status read_terms(psf *file, entry_kind kind, const heading *section) {
  psf_list *list = &file->terms[kind];
  ORR_TRY(begin_list(file, list, section, entry_layouts[kind].names));
  const int distinct = kind == CMAP ? 4 : list->arity; /* a cross-term is two dihedrals */
  for (int64_t k = 0; k < list->count * list->arity; k++) {
    ORR_TRY(psf_read_atom_number(file, &list->atoms[k]));
    for (int64_t earlier = k - k % distinct; earlier < k; earlier++)
      if (list->atoms[earlier] == list->atoms[k])
        return orr_text_reject(&file->reader.text, "a term names atom %d twice", list->atoms[k] + 1);
  }
  return ORR_OK;
}

/* Programs differ in how fully they write these sections, so the length matters only where the file ends. */
static orr_status skip_section(psf *file, const heading *section, int64_t length) {
  int64_t count = 0;
  for (word_reader ahead = file->reader; next_value(&ahead); file->reader = ahead, count++)
    if (is_heading(&ahead.text)) return ORR_OK;
  if (count >= length || (!count && !section->counts[0])) return ORR_OK;
  return orr_text_reject(&file->reader.text, "the file is cut short in !%s", section->name);
}

/* The partners of all atoms, then for each atom where its partners end. */
static orr_status read_exclusions(psf *file, const heading *section) {
  psf_list *list = &file->exclusions;
  ORR_TRY(begin_list(file, list, section, 2));
  if (!list->count) return skip_section(file, section, file->system->atom_count);
  for (int64_t row = 0; row < list->count; row++) ORR_TRY(psf_read_atom_number(file, &list->atoms[2 * row + 1]));
  for (int32_t atom = 0, row = 0, end = 0; atom < file->system->atom_count; atom++) {
    const int32_t least = atom + 1 < file->system->atom_count ? row : section->counts[0];
    ORR_TRY(read_number(file, "a place in the exclusions", least, section->counts[0], &end));
    for (; row < end; row++) list->atoms[2 * (int64_t)row] = atom;
  }
  return ORR_OK;
}

static orr_status refuse_drude(const psf *file) {
  return orr_text_reject(&file->reader.text, "the polarizable Drude force field is not supported");
}

static orr_status read_section(psf *file, const heading *section) {
  const int32_t count = section->counts[0];
  if (!strcmp(section->name, "NUMANISO")) return count ? refuse_drude(file) : ORR_OK;
  for (size_t k = 0; k < sizeof skipped_sections / sizeof *skipped_sections; k++)
    if (!strcmp(section->name, skipped_sections[k].name))
      return skip_section(file, section,
                          (int64_t)skipped_sections[k].by_row * count +
                              (int64_t)skipped_sections[k].by_atom * file->system->atom_count);
  ORR_TRY(check_counts(file, section));
  for (int kind = 0; kind < TERM_KINDS; kind++)
    if (!strcmp(section->name, term_sections[kind])) return read_terms(file, kind, section);
  if (!strcmp(section->name, "NNB")) return read_exclusions(file, section);
  if (!strcmp(section->name, "NUMLP")) return psf_read_lone_pairs(file, count, section->counts[1]);
  if (!count) return ORR_OK;
  return orr_text_reject(&file->reader.text, "the section !%s is unknown, and may change the physics", section->name);
}

static orr_status read_flags(psf *file) {
  word_reader *reader = &file->reader;
  next_value(reader);
  if (!word_is(reader, "PSF")) return reject_word(reader, "PSF, the first word of a CHARMM structure file");
  while (next_word(reader)) {
    if (word_is(reader, "DRUDE")) return refuse_drude(file);
    file->is_xplor |= word_is(reader, "XPLOR");
    file->has_cmap |= word_is(reader, "CMAP");
  }
  return ORR_OK;
}

/* The title's own count of lines is often wrong. */
static orr_status find_atoms(psf *file, heading *section) {
  word_reader *reader = &file->reader;
  while (next_line(reader))
    if (next_word(reader) && parse_heading(reader, section) && !strcmp(section->name, "NATOM")) return ORR_OK;
  return orr_text_reject(&reader->text, "the file ends without !NATOM: is it cut short?");
}

static orr_status check_complete(const psf *file) {
  for (int kind = 0; kind < TERM_KINDS; kind++)
    if (!file->terms[kind].atoms && (kind != CMAP || file->has_cmap))
      return orr_text_reject(&file->reader.text, "the file ends without !%s: is it cut short?", term_sections[kind]);
  for (int32_t atom = 0; atom < file->system->atom_count; atom++) {
    if (file->system->mass[atom] > 0 || file->is_lone_pair[atom]) continue;
    const orr_text line = psf_atom_line(file, atom);
    return orr_text_reject(&line, "atom %d (%s) has no mass, and no entry of !NUMLP makes it a lone pair", atom + 1,
                           file->system->atom_name[atom].text);
  }
  return ORR_OK;
}

orr_status psf_read_structure(psf *file) {
  heading section = {{0, 0}, ""};
  ORR_TRY(read_flags(file));
  ORR_TRY(find_atoms(file, &section));
  ORR_TRY(psf_read_atoms(file, section.counts[0]));
  while (next_value(&file->reader)) {
    const heading previous = section;
    if (!parse_heading(&file->reader, &section))
      return orr_text_reject(&file->reader.text, "expected a section's count and !NAME: %s",
                             file->reader.text.next == file->reader.text.end ? "is the file cut short?"
                             : previous.counts[0] ? "the section before is longer than its count"
                                                  : "the section before has a count of 0");
    ORR_TRY(read_section(file, &section));
  }
  return check_complete(file);
}

orr_text psf_row_line(const psf_list *list, int64_t row) {
  word_reader reader = list->heading;
  for (int64_t k = 0; k <= row * list->arity; k++) next_value(&reader);
  return reader.text;
}
