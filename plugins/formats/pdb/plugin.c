/* plugin.c: the Protein Data Bank's format, as coordinates for a topology or as a system of bare atoms. Serial numbers
 * are never read, since programs disagree on what follows 99999. Columns count from 0 here. */
#include "../amber.h"
#include "../atom_types.h"
#include "../columns.h"
#include "../name_check.h"

#include <ctype.h>
#include <orrery/plugin.h>
#include <orrery/text.h>

enum {
  NAME = 12,
  ALTERNATE = 16,
  RESIDUE_NAME = 17,
  CHAIN = 21,
  RESIDUE_NUMBER = 22,
  X = 30,
  SEGMENT = 72,
  ELEMENT = 76
};
enum { NAME_WIDTH = 4, NUMBER_WIDTH = 5, COORDINATE_WIDTH = 8 };

#define UNKNOWN_COORDINATE 9999.0 /* as CHARMM writes it */

/* A walk over the atoms of the first model. */
typedef struct {
  orr_text text;
  orr_text cell;      /* at the CRYST1 record; its line is NULL if there is none */
  orr_text alternate; /* at the first atom with alternate locations in the latest residue that has any */
  long long atoms, skipped;
} walk;

static bool is_atom(const orr_text *text) {
  return orr_text_begins(text, "ATOM") || orr_text_begins(text, "HETATM");
}

static bool recognizes(const char *path, const char *head, size_t length) {
  orr_text text = {.next = orr_text_start(head), .end = head + length};
  while (orr_text_next(&text))
    if (is_atom(&text) && text.length > X + 12 && text.line[X + 4] == '.' && text.line[X + 12] == '.') return true;
  return orr_has_extension(path, ".pdb") || orr_has_extension(path, ".ent");
}

static bool same_columns(const orr_text *first, const orr_text *second, size_t column, size_t width) {
  char fields[2][ORR_MAX_FIELD_WIDTH + 1];
  orr_text_field(first, column, width, fields[0]);
  orr_text_field(second, column, width, fields[1]);
  return !strcmp(fields[0], fields[1]);
}

static bool same_residue(const orr_text *first, const orr_text *second) {
  return same_columns(first, second, CHAIN, 1 + NUMBER_WIDTH) && same_columns(first, second, SEGMENT, NAME_WIDTH);
}

static bool is_other_location(walk *at) {
  const orr_text *text = &at->text;
  if (text->length <= ALTERNATE || text->line[ALTERNATE] == ' ') return false;
  if (at->alternate.line && same_residue(&at->alternate, text))
    return at->alternate.line[ALTERNATE] != text->line[ALTERNATE];
  at->alternate = *text;
  return false;
}

static bool ends_model(const walk *at) {
  const orr_text *text = &at->text;
  return at->atoms && (orr_text_begins(text, "ENDMDL") || orr_text_begins(text, "MODEL") ||
                       (orr_text_begins(text, "END") && (text->length == 3 || text->line[3] == ' ')));
}

static bool next_atom(walk *at) {
  while (orr_text_next(&at->text) && !ends_model(at)) {
    if (orr_text_begins(&at->text, "CRYST1") && !at->cell.line) at->cell = at->text;
    if (!is_atom(&at->text)) continue;
    if (!is_other_location(at)) return ++at->atoms;
    at->skipped++;
  }
  return false;
}

/* Files with no box give edges of 1 or 0. */
static orr_status read_box(const orr_text *text, orr_system *system) {
  double cell[6];
  for (size_t k = 0; k < 3; k++) ORR_TRY(orr_text_real(text, 6 + 9 * k, 9, &cell[k]));
  for (size_t k = 0; k < 3; k++) ORR_TRY(orr_text_real(text, 33 + 7 * k, 7, &cell[3 + k]));
  if (cell[0] == cell[1] && cell[1] == cell[2] && (cell[0] == 0 || cell[0] == 1)) return ORR_OK;
  if (!amber_box(cell, system->box)) return orr_text_reject(text, "these lengths and angles enclose no volume");
  system->periodic = true;
  char group[12];
  orr_text_field(text, 55, sizeof group - 1, group);
  if (*group && strcmp(group, "P 1") != 0 && strcmp(group, "P1") != 0)
    orr->note(text->context, "%s: the box is a crystal's cell, and no copies are made for its space group, %s",
              text->path, group);
  return ORR_OK;
}

static orr_status read_position(const orr_text *text, double position[3]) {
  for (size_t k = 0; k < 3; k++) ORR_TRY(orr_text_real(text, X + k * COORDINATE_WIDTH, COORDINATE_WIDTH, &position[k]));
  if (position[0] == UNKNOWN_COORDINATE && position[1] == UNKNOWN_COORDINATE)
    return orr_text_reject(text, "this atom has no position: 9999.000 stands for an unknown one");
  for (int k = 0; k < 3; k++) position[k] *= NM_PER_ANGSTROM;
  return ORR_OK;
}

/* Without the element's column only plain cases are guessed, since CA may be a carbon or calcium. */
static int find_element(const orr_text *text, const char *name, const char *residue_name) {
  char symbol[3];
  orr_text_field(text, ELEMENT, 2, symbol);
  if (isalpha((unsigned char)*symbol)) return orr_element_number(symbol);
  const bool is_plain = strlen(name) == 1 || islower((unsigned char)name[1]) || !strcmp(name, residue_name);
  return is_plain ? orr_element_number(name) : 0;
}

/* A number that has outgrown its columns follows the one before. */
static void number_residue(const orr_text *text, const orr_text *previous, int32_t atom, orr_system *system) {
  const bool is_new = !atom || !same_residue(previous, text) || !same_columns(previous, text, RESIDUE_NAME, NAME_WIDTH);
  char field[NUMBER_WIDTH + 1], *rest;
  orr_text_field(text, RESIDUE_NUMBER, NUMBER_WIDTH, field);
  const long number = strtol(field, &rest, 10);
  const bool is_number = rest > field && (!*rest || (!rest[1] && text->line[RESIDUE_NUMBER + 4] == *rest));
  system->residue[atom] = atom ? system->residue[atom - 1] + is_new : 0;
  system->residue_number[atom] = is_number ? (int32_t)number : (atom ? system->residue_number[atom - 1] : 0) + is_new;
}

static void name_atom(const orr_text *text, int32_t atom, orr_system *system) {
  char *name = system->atom_name[atom].text, *segment = system->segment_name[atom].text;
  orr_text_field(text, NAME, NAME_WIDTH, name);
  orr_text_field(text, RESIDUE_NAME, NAME_WIDTH, system->residue_name[atom].text);
  orr_text_field(text, SEGMENT, NAME_WIDTH, segment);
  if (!*segment) orr_text_field(text, CHAIN, 1, segment);
  const int element = system->element[atom] = find_element(text, name, system->residue_name[atom].text);
  snprintf(system->type_name[atom].text, sizeof(orr_name), "%s", element ? orr_element_of(element)->symbol : name);
}

static void compare_names(walk at, const orr_system *system) {
  name_check check = {.system = system, .width = NAME_WIDTH};
  for (int32_t atom = 0; next_atom(&at); atom++) {
    char name[NAME_WIDTH + 1];
    orr_text_field(&at.text, NAME, NAME_WIDTH, name);
    check_name(&check, &at.text, atom, name);
  }
  report_names(&check, &at.text);
}

static orr_status read_atoms(walk at, orr_system *system, bool names_atoms) {
  orr_text previous = {0};
  for (int32_t atom = 0; next_atom(&at); atom++) {
    ORR_TRY(read_position(&at.text, system->position[atom]));
    if (!names_atoms) continue;
    name_atom(&at.text, atom, system);
    number_residue(&at.text, &previous, atom, system);
    previous = at.text;
  }
  return ORR_OK;
}

/* Walks to the end of the first model. */
static orr_status count_atoms(walk *at, const orr_system *system) {
  while (next_atom(at))
    if (at->atoms > ORR_MAX_ATOMS) return orr_text_reject(&at->text, "the limit is %d atoms", ORR_MAX_ATOMS);
  if (!at->atoms) return orr_text_reject(&at->text, "the file has no ATOM or HETATM records");
  if (at->skipped)
    orr->note(at->text.context, "%s: using each residue's first alternate location, which leaves out %lld records",
              at->text.path, at->skipped);
  orr_text rest = at->text;
  bool has_more = false;
  while (!has_more && orr_text_next(&rest)) has_more = is_atom(&rest);
  if (has_more)
    orr->note(rest.context, "%s: using the first model, which ends at line %lld", rest.path, at->text.number);
  if (!system->atom_count || at->atoms == system->atom_count) return ORR_OK;
  return orr_text_reject(&at->text, "the file has %lld atoms, but the topology has %d", at->atoms, system->atom_count);
}

static orr_status read_model(const orr_text *text, orr_system *system) {
  const walk start = {.text = *text};
  walk end = start;
  ORR_TRY(count_atoms(&end, system));
  const bool names_atoms = !system->atom_count;
  const size_t count = (size_t)end.atoms;
  if (names_atoms) {
    allocate_bare_atoms(text->context, system, (int32_t)count);
    system->segment_name = orr->allocate(text->context, count, sizeof *system->segment_name);
    system->residue_number = orr->allocate(text->context, count, sizeof *system->residue_number);
  }
  system->position = orr->allocate(text->context, count, sizeof *system->position);
  ORR_TRY(read_atoms(start, system, names_atoms));
  if (!names_atoms) compare_names(start, system);
  return end.cell.line ? read_box(&end.cell, system) : ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  orr_text text;
  orr_status status = open_columns(&text, context, path);
  if (status == ORR_OK) status = read_model(&text, system);
  orr_text_close(&text);
  return status;
}

static const orr_format format = {
    .role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file, .names_atoms = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "pdb", .summary = "Reads PDB coordinates (.pdb), with or without a topology",
           .interface = &format);
