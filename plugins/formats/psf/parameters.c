/* parameters.c: reads one block of topology or parameters into the library. */
#include "../rows.h"
#include "library.h"

#include <orrery/cmap.h>

const entry_layout entry_layouts[KIND_COUNT] = {
    [BOND] = {"bond", 2, 2, 2, "Kb and b0"},
    [ANGLE] = {"angle", 3, 2, 4, "Ktheta and theta0, then perhaps Kub and S0"},
    [DIHEDRAL] = {"dihedral", 4, 3, 3, "Kchi, the multiplicity and delta"},
    [IMPROPER] = {"improper", 4, 3, 3, "Kpsi, the multiplicity and psi0"},
    [CMAP] = {"CMAP", 8, 1, 1, "the grid's size"},
    [NONBONDED] = {"NONBONDED", 1, 3, 6,
                   "an unused number, -epsilon and Rmin/2, then perhaps three more for 1-4 pairs"},
    [NBFIX] = {"NBFIX", 2, 2, 4, "-epsilon and Rmin, then perhaps both for 1-4 pairs"},
    [MASS] = {"MASS", 1, 2, 2, "a number, a type and its mass"}};

/* Sections that give no entries. Thole's pairs bear only on Drude particles. */
enum { HYDROGEN_BONDS = KIND_COUNT, THOLE, EQUIVALENCES, NO_SECTION };

static const struct {
  const char *keyword;
  int section;
} headings[] = {{"ATOM", MASS},           {"BOND", BOND},      {"ANGL", ANGLE},     {"THET", ANGLE},
                {"DIHE", DIHEDRAL},       {"PHI", DIHEDRAL},   {"IMPR", IMPROPER},  {"IMPH", IMPROPER},
                {"CMAP", CMAP},           {"NONB", NONBONDED}, {"NBON", NONBONDED}, {"NBFI", NBFIX},
                {"HBON", HYDROGEN_BONDS}, {"THOL", THOLE},     {"NBTH", THOLE},     {"EQUI", EQUIVALENCES}};

static int section_of(const word_reader *reader) {
  for (size_t k = 0; k < sizeof headings / sizeof *headings; k++)
    if (is_keyword(reader, headings[k].keyword)) return headings[k].section;
  return NO_SECTION;
}

bool begins_parameters(const word_reader *reader) {
  return section_of(reader) != NO_SECTION;
}

static entry *add_entry(library *self, entry_kind kind, const word_reader *reader) {
  entry_list *list = &self->lists[kind];
  list->items = with_room(self->context, list->items, list->count, sizeof *list->items);
  entry *added = &list->items[list->count++];
  *added = (entry){.place = -1, .block = self->block_count, .path = reader->text.path, .line = reader->text.number};
  return added;
}

static orr_status read_mass(library *self, word_reader *reader) {
  entry *added = add_entry(self, MASS, reader);
  int32_t number = 0;
  next_argument(reader);
  ORR_TRY(take_integer(reader, "a type's number, or -1", &number));
  added->values[0] = number;
  next_argument(reader);
  ORR_TRY(take_name(reader, "an atom type", added->names));
  next_argument(reader);
  return take_real(reader, "a mass", &added->values[1]);
}

static orr_status read_grid(const library *self, word_reader *reader, entry *added) {
  const double size = added->values[0];
  if (size != rint(size) || size < ORR_CMAP_MIN_SIZE || size > ORR_CMAP_MAX_SIZE)
    return orr_text_reject(&reader->text, "expected a grid's size from %d to %d, but found %g", ORR_CMAP_MIN_SIZE,
                           ORR_CMAP_MAX_SIZE, size);
  const int count = (int)(size * size);
  added->grid = orr->allocate(self->context, (size_t)count, sizeof *added->grid);
  for (int k = 0; k < count; k++) {
    if (!next_argument(reader)) next_statement(reader);
    ORR_TRY(take_real(reader, "more of the CMAP grid", &added->grid[k]));
  }
  return next_argument(reader) ? reject_word(reader, "the CMAP grid to end") : ORR_OK;
}

static orr_status read_entry(library *self, entry_kind kind, word_reader *reader) {
  const entry_layout *layout = &entry_layouts[kind];
  entry *added = add_entry(self, kind, reader);
  for (int k = 0; k < layout->names; k++, next_argument(reader))
    ORR_TRY(take_name(reader, "an atom type", &added->names[k]));
  for (; added->count < layout->most && word_as_real(reader, &added->values[added->count]); added->count++)
    next_argument(reader);
  if (*reader->word || (added->count != layout->least && added->count != layout->most)) {
    char wanted[160];
    snprintf(wanted, sizeof wanted, "the %s's %d type%s and then only %s", layout->name, layout->names,
             layout->names > 1 ? "s" : "", layout->numbers);
    return reject_word(reader, wanted);
  }
  return kind == CMAP ? read_grid(self, reader, added) : ORR_OK;
}

static orr_status read_hydrogen_bond(word_reader *reader) {
  double depth = 0;
  for (int k = 0; k < 2; k++) next_argument(reader);
  ORR_TRY(take_real(reader, "two types and the depth of their hydrogen bond", &depth));
  return depth == 0 ? ORR_OK : orr_text_reject(&reader->text, "explicit hydrogen-bond terms are not supported");
}

/* The cutoff, its functions and the pair list are left to the run file. */
static const char *const idle_options[] = {
    "ATOM", "GROU", "ELEC", "CDIE", "SHIF", "SWIT", "FSHI", "FSWI", "VDW",  "VATO", "VGRO", "VDIS", "VSHI", "VSWI",
    "VFSW", "CUTN", "CTOF", "CTON", "CTEX", "WMIN", "WRNM", "BYGR", "BYCU", "BYCB", "NOEX", "NOEW", "INBF", NULL};

static orr_status read_nonbonded_option(library *self, word_reader *reader) {
  double number = 1;
  if (is_keyword(reader, "NBXM")) {
    next_argument(reader);
    if (!word_as_integer(reader, &self->nbxmod) || !self->nbxmod || abs(self->nbxmod) > 5)
      return reject_word(reader, "an NBXMOD from 1 to 5, or from -1 to -5");
  } else if (is_keyword(reader, "E14F")) {
    next_argument(reader);
    return take_real(reader, "the value of E14FAC", &self->e14fac);
  } else if (word_is(reader, "EPS")) {
    next_argument(reader);
    if (!word_as_real(reader, &number) || number != 1)
      return reject_word(reader, "an EPS of 1, as no other is supported");
  } else if (is_keyword(reader, "GEOM") || is_keyword(reader, "ARIT")) {
    self->geometric = is_keyword(reader, "GEOM");
  } else if (!is_any_keyword(reader, idle_options) && !word_as_real(reader, &number)) {
    return orr_text_reject(&reader->text, "the NONBONDED option %s is unknown or not supported", reader->word);
  }
  return ORR_OK;
}

static orr_status read_nonbonded_options(library *self, word_reader *reader) {
  const library before = *self;
  while (next_argument(reader)) ORR_TRY(read_nonbonded_option(self, reader));
  if (self->lists[NONBONDED].count &&
      (self->nbxmod != before.nbxmod || self->e14fac != before.e14fac || self->geometric != before.geometric))
    orr->note(self->context, "%s:%lld: these NONBONDED options replace those of earlier files, for all atoms",
              reader->text.path, reader->text.number);
  return ORR_OK;
}

static orr_status read_heading(library *self, int section, word_reader *reader) {
  if (section == NONBONDED) return read_nonbonded_options(self, reader);
  if (section >= KIND_COUNT)
    while (next_argument(reader)) continue;
  if (!next_argument(reader)) return ORR_OK;
  return reject_word(reader, "a section's name alone on its line (X-PLOR's parameter format is not read)");
}

static orr_status read_line(library *self, int section, word_reader *reader) {
  if (is_keyword(reader, "MASS")) return read_mass(self, reader);
  if (section == THOLE || is_keyword(reader, "PRIN")) return ORR_OK;
  if (section == HYDROGEN_BONDS) return read_hydrogen_bond(reader);
  if (section == EQUIVALENCES) return orr_text_reject(&reader->text, "equivalences of atom types are not supported");
  if (section == MASS || section == NO_SECTION) return reject_word(reader, "MASS, or a section's name such as BONDS");
  return read_entry(self, section, reader);
}

static orr_status reject_cut(const word_reader *reader) {
  return orr_text_reject(&reader->text, "the file ends without END. If it is not cut short, add that line");
}

orr_status read_parameter_block(library *self, word_reader *reader) {
  int section = NO_SECTION;
  self->block_count++;
  for (; *reader->word; next_statement(reader)) {
    if (word_is(reader, "END")) return ORR_OK;
    if (begins_parameters(reader)) {
      section = section_of(reader);
      ORR_TRY(read_heading(self, section, reader));
    } else {
      ORR_TRY(read_line(self, section, reader));
    }
  }
  return reject_cut(reader);
}

/* The psf holds all that residues would give, so only the MASS lines are of use. */
orr_status read_topology_block(library *self, word_reader *reader) {
  self->block_count++;
  for (; *reader->word; next_statement(reader)) {
    if (word_is(reader, "END")) return ORR_OK;
    if (is_keyword(reader, "READ")) return reject_word(reader, "END before the next block");
    if (is_keyword(reader, "MASS")) ORR_TRY(read_mass(self, reader));
  }
  return reject_cut(reader);
}
