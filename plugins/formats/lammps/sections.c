/* sections.c: the header of a data file, and where its sections lie. */
#include "lammps.h"

/* The pair term keeps a table of the square of the first. */
enum { MAX_ATOM_TYPES = 2048, MAX_TYPES = 100000, PHRASE_SIZE = 80 };

const kind_names names_of[KINDS] = {{"atom", "pair", "Atoms", "Pair Coeffs", 1},
                                    {"bond", "bond", "Bonds", "Bond Coeffs", 2},
                                    {"angle", "angle", "Angles", "Angle Coeffs", 3},
                                    {"dihedral", "dihedral", "Dihedrals", "Dihedral Coeffs", 4},
                                    {"improper", "improper", "Impropers", "Improper Coeffs", 4}};

/* The rest of the line, with single spaces. */
static void read_phrase(word_reader reader, char phrase[PHRASE_SIZE]) {
  *phrase = 0;
  for (size_t used = 0; reader.length; next_word(&reader), used = strlen(phrase))
    snprintf(phrase + used, PHRASE_SIZE - used, "%s%.*s", used ? " " : "", (int)strlen(reader.word), reader.start);
  for (char *letter = phrase; *letter; letter++)
    if ((unsigned char)*letter < ' ') *letter = '?';
}

static bool is_number(const word_reader *reader) {
  double value;
  return word_as_real(reader, &value);
}

static bool phrase_is(const char *phrase, const char *start, const char *end) {
  return !strncmp(phrase, start, strlen(start)) && !strcmp(phrase + strlen(start), end);
}

static orr_status read_box_line(data_file *file, word_reader line, int axis) {
  double(*box)[3] = file->system->box, values[3] = {0};
  for (int k = 0; k < (axis < 3 ? 2 : 3); k++) {
    ORR_TRY(shift_real(&line, "a length", &values[k]));
    values[k] *= file->units.length;
  }
  if (is_number(&line)) return reject_word(&line, "the names of these lengths");
  if (axis == 3) {
    box[1][0] = values[0], box[2][0] = values[1], box[2][1] = values[2];
    return ORR_OK;
  }
  box[axis][axis] = values[1] - values[0];
  return box[axis][axis] > 0 ? ORR_OK : orr_text_reject(&line.text, "the upper bound must lie above the lower");
}

static orr_status read_header_line(data_file *file) {
  static const char *const box_lines[] = {"xlo xhi", "ylo yhi", "zlo zhi", "xy xz yz"};
  word_reader line = file->reader, after_numbers = line;
  while (is_number(&after_numbers)) next_word(&after_numbers);
  char phrase[PHRASE_SIZE];
  read_phrase(after_numbers, phrase);
  for (int axis = 0; axis < 4; axis++)
    if (!strcmp(phrase, box_lines[axis])) return read_box_line(file, line, axis);
  const bool has_one_number = count_words(line) - count_words(after_numbers) == 1;
  for (item_kind kind = ATOM; kind < KINDS && has_one_number; kind++) {
    if (phrase_is(phrase, names_of[kind].item, "s"))
      return shift_integer(&line, "a count", 0, kind == ATOM ? ORR_MAX_ATOMS : INT32_MAX, &file->counts[kind]);
    if (phrase_is(phrase, names_of[kind].item, " types"))
      return shift_integer(&line, "a count of types", 0, kind == ATOM ? MAX_ATOM_TYPES : MAX_TYPES,
                           &file->type_counts[kind]);
  }
  const bool reserves_room = !strncmp(phrase, "extra ", strlen("extra "));
  if (has_one_number && (reserves_room || word_is(&line, "0"))) return ORR_OK;
  read_phrase(line, phrase);
  return orr_text_reject(&line.text, "the header line '%s' is not supported", phrase);
}

static orr_status read_header(data_file *file) {
  next_line(&file->reader);
  while (next_record(&file->reader) && is_number(&file->reader)) ORR_TRY(read_header_line(file));
  const orr_text *text = &file->reader.text;
  if (!file->counts[ATOM] || !file->type_counts[ATOM])
    return orr_text_reject(text, "the header ends here, without a count of %s",
                           file->counts[ATOM] ? "atom types" : "atoms");
  for (int axis = 0; axis < 3; axis++)
    if (file->system->box[axis][axis] == 0)
      return orr_text_reject(text, "the header ends here, without the line '%clo %chi'", 'x' + axis, 'x' + axis);
  file->system->periodic = true;
  return ORR_OK;
}

/* Or -1. */
static int section_named(const data_file *file, const char *name, int64_t *lines) {
  const int64_t types = file->type_counts[ATOM];
  for (int kind = ATOM; kind < KINDS; kind++) {
    if (!strcmp(name, names_of[kind].list)) return *lines = file->counts[kind], LISTS + kind;
    if (!strcmp(name, names_of[kind].coefficients)) return *lines = file->type_counts[kind], COEFFICIENTS + kind;
  }
  if (!strcmp(name, "PairIJ Coeffs")) return *lines = types * (types + 1) / 2, PAIR_IJ;
  if (!strcmp(name, "Masses")) return *lines = types, MASSES;
  if (!strcmp(name, "Velocities")) return *lines = file->counts[ATOM], VELOCITIES;
  return -1;
}

static void read_comment(section *found) {
  word_reader comment = found->heading;
  const char *mark = comment.text.line + comment.text.length;
  if (mark == comment.text.end || *mark != '#') return;
  comment.text.next = mark + 1;
  next_line(&comment);
  next_word(&comment);
  for (size_t k = 0; comment.word[k]; k++) found->style[k] = (char)tolower((unsigned char)comment.word[k]);
}

/* Leaves the reader on the next heading. */
static orr_status find_section(data_file *file) {
  word_reader *reader = &file->reader;
  char name[PHRASE_SIZE];
  read_phrase(*reader, name);
  int64_t wanted = 0, lines = 0;
  const int index = section_named(file, name, &wanted);
  if (index < 0) return orr_text_reject(&reader->text, "the section '%s' is not supported", name);
  section *found = &file->sections[index];
  if (found->is_present) return orr_text_reject(&reader->text, "this is a second section %s", name);
  *found = (section){.is_present = true, .heading = *reader};
  read_comment(found);
  while (next_record(reader) && !isalpha((unsigned char)*reader->word)) lines++;
  if (lines == wanted) return ORR_OK;
  return orr_text_reject(&found->heading.text, "the section %s has %lld lines, but the header asks for %lld%s", name,
                         (long long)lines, (long long)wanted,
                         lines < wanted && !reader->length ? ": the file is cut short" : "");
}

orr_status find_sections(data_file *file) {
  ORR_TRY(read_header(file));
  while (file->reader.length) ORR_TRY(find_section(file));
  for (item_kind kind = ATOM; kind < KINDS; kind++)
    if (file->counts[kind] && !file->sections[LISTS + kind].is_present)
      return orr_text_reject(&file->reader.text, "the header counts %d %ss, but the file has no section %s",
                             file->counts[kind], names_of[kind].item, names_of[kind].list);
  return ORR_OK;
}
