/* plugin.c: LAMMPS data files, with the settings of an input script that give them their meaning. */
#include "../angstrom.h"
#include "../elements.h"
#include "lammps.h"

#include <orrery/elements.h>
#include <orrery/pairs.h>
#include <orrery/plugin.h>

#define STYLE_KEYS(kind, keyword, example)                                                                      \
  {keyword "_style", ORR_TEXT, offsetof(lammps_settings, styles[kind]), .optional = true,                       \
   .help = "The " keyword " style, if the heading of the coefficients does not name it"},                       \
  {                                                                                                             \
    keyword "_coeff", ORR_TEXT_LIST, offsetof(lammps_settings, coefficients[kind]),                             \
        .optional = true, .help = "Lines such as \"" example "\", in the file's units. They replace the file's" \
  }

static const orr_parameter keys[] = {
    {"units", ORR_CHOICE, offsetof(lammps_settings, units), .choices = "real | metal | lj",
     .help = "The units of a LAMMPS data file. With lj, epsilon is 1 kJ/mol, sigma 1 nm and the mass 1 u"},
    {"atom_style", ORR_TEXT, offsetof(lammps_settings, atom_style), .optional = true,
     .help = "atomic, charge, molecular or full, if the heading Atoms does not name it"},
    {"elements", ORR_TEXT_LIST, offsetof(lammps_settings, elements), .optional = true,
     .help = "The element of each atom type; by default they follow from the masses"},
    STYLE_KEYS(ATOM, "pair", "1 1 0.238 3.4"),
    {"pair_mixing", ORR_CHOICE, offsetof(lammps_settings, mixing), .fallback = "geometric",
     .choices = "geometric | arithmetic | sixthpower", .help = "For pairs of types that have no coefficients"},
    STYLE_KEYS(BOND, "bond", "1 450 0.96"),
    STYLE_KEYS(ANGLE, "angle", "1 55 104.5"),
    STYLE_KEYS(DIHEDRAL, "dihedral", "1 0.16 1 3"),
    STYLE_KEYS(IMPROPER, "improper", "1 1.1 -1 2"),
    {"special_bonds", ORR_TEXT, offsetof(lammps_settings, special_bonds), .optional = true,
     .help = "Weights of 1-2, 1-3 and 1-4 pairs, such as \"lj/coul 0 0 0.5\". A file with dihedrals needs them"},
    {0}};

static bool recognizes(const char *path, const char *head, size_t length) {
  word_reader reader = {.text = {.next = head, .end = head + length}};
  int32_t count;
  for (next_line(&reader); next_record(&reader);)
    if (word_as_integer(&reader, &count) && next_word(&reader) && word_is(&reader, "ATOMS") && !next_word(&reader))
      return true;
  return orr_has_extension(path, ".data") || orr_has_extension(path, ".lmp");
}

static void name_atoms(const data_file *file) {
  orr_system *system = file->system;
  const orr_texts listed = file->given->elements;
  if (!listed.count && !file->units.is_reduced) find_elements(file->context, system, NULL);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const int element = system->element[atom];
    if (element || listed.count)
      snprintf(system->atom_name[atom].text, sizeof(orr_name), "%s",
               listed.count ? listed.items[system->type[atom]] : orr_element_of(element)->symbol);
    if (!system->residue_name[atom].text[0]) system->residue_name[atom] = system->atom_name[atom];
  }
}

static orr_status read_system(data_file *file) {
  ORR_TRY(find_sections(file));
  ORR_TRY(read_atoms(file));
  ORR_TRY(add_pair_term(file));
  for (item_kind kind = BOND; kind < KINDS; kind++) ORR_TRY(add_bonded_terms(file, kind));
  ORR_TRY(add_special_pairs(file));
  name_atoms(file);
  file->system->preset = "lammps";
  return ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  /* In reduced units the Coulomb constant is 1. */
  const unit_system units[] = {{NM_PER_ANGSTROM, KJ_PER_KCAL, 1000 * NM_PER_ANGSTROM, 1, false},
                               {NM_PER_ANGSTROM, KJ_PER_MOL_PER_EV, NM_PER_ANGSTROM, 1, false},
                               {1, 1, 1, 1 / sqrt(ORR_COULOMB), true}};
  lammps_settings *given = self;
  data_file file = {.context = context, .system = system, .given = given, .units = units[given->units]};
  orr_status status = orr_text_open(&file.reader.text, context, path);
  if (status == ORR_OK) status = read_system(&file);
  orr->release(context, file.ids);
  orr_text_close(&file.reader.text);
  return status;
}

static orr_status verify(void *self, orr_context *context) {
  const lammps_settings *given = self;
  if (given->has_bare_charges && orr_has_coulomb_pairs(context))
    orr->note(context, "warning: the data file has charges but no pair coefficients. Give system.pair_style and "
                       "pair_coeff, or forcefield.type, or pair_style: zero if that is meant");
  const double stated = given->pair_cutoff, used = orr->number(context, "cutoff", stated);
  if (stated == 0 || fabs(used / stated - 1) < 1e-5) return ORR_OK;
  return orr->reject(context, "forcefield.cutoff", "the pair coefficients are cut at %g nm, not %g nm", stated, used);
}

static const orr_format format = {
    .role = ORR_TOPOLOGY_FILE, .recognizes = recognizes, .read = read_file, .holds_positions = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "lammps", .summary = "Reads LAMMPS data files", .parameters = keys,
           .size = sizeof(lammps_settings), .interface = &format, .verify = verify);
