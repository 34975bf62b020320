/* atoms.c: the per-atom columns of a prmtop: names, masses, charges, types, residues and Born radii. */
#include "../elements.h"
#include "prmtop.h"

static orr_status read_residues(prmtop *file, orr_system *system) {
  const int32_t count = file->pointers[NRES], *firsts;
  const orr_name *labels;
  ORR_TRY(prmtop_names(file, "RESIDUE_LABEL", count, &labels));
  ORR_TRY(prmtop_integers(file, "RESIDUE_POINTER", count, &firsts));
  for (int k = 0; k < count; k++)
    ORR_TRY(prmtop_check_range(file, "RESIDUE_POINTER", k, firsts[k], k ? firsts[k - 1] + 1 : 1,
                               k ? system->atom_count : 1));
  system->residue = orr->allocate(file->context, (size_t)system->atom_count, sizeof *system->residue);
  system->residue_name = orr->allocate(file->context, (size_t)system->atom_count, sizeof *system->residue_name);
  for (int atom = 0, residue = 0; atom < system->atom_count; atom++) {
    if (residue + 1 < count && atom + 1 == firsts[residue + 1]) residue++;
    system->residue[atom] = residue;
    system->residue_name[atom] = labels[residue];
  }
  return ORR_OK;
}

/* A file with no names for its types gets their numbers. */
static orr_status read_type_names(prmtop *file, const int32_t *types, orr_system *system) {
  const orr_name *names = NULL;
  if (prmtop_find(file, "AMBER_ATOM_TYPE")) ORR_TRY(prmtop_names(file, "AMBER_ATOM_TYPE", system->atom_count, &names));
  system->type_name = orr->allocate(file->context, (size_t)system->atom_count, sizeof *system->type_name);
  for (int atom = 0; atom < system->atom_count; atom++) {
    if (names)
      system->type_name[atom] = names[atom];
    else
      snprintf(system->type_name[atom].text, sizeof names->text, "%d", types[atom]);
  }
  return ORR_OK;
}

/* `unit` is the file's unit in ours. */
static orr_status read_column(prmtop *file, const char *section, const char *name, double unit) {
  if (!prmtop_find(file, section)) return ORR_OK;
  const double *values;
  ORR_TRY(prmtop_reals(file, section, file->pointers[NATOM], &values));
  orr_column *column = orr->add_column(file->context, name);
  for (int atom = 0; atom < file->pointers[NATOM]; atom++) column->values[atom] = unit * values[atom];
  return ORR_OK;
}

orr_status prmtop_read_elements(prmtop *file, orr_system *system) {
  const int32_t *stated = NULL;
  if (prmtop_find(file, "ATOMIC_NUMBER")) ORR_TRY(prmtop_integers(file, "ATOMIC_NUMBER", system->atom_count, &stated));
  find_elements(file->context, system, stated);
  return ORR_OK;
}

orr_status prmtop_read_atoms(prmtop *file, orr_system *system) {
  const int32_t count = file->pointers[NATOM], *types;
  const orr_name *names;
  const double *charges, *masses;
  ORR_TRY(prmtop_names(file, "ATOM_NAME", count, &names));
  ORR_TRY(prmtop_reals(file, "CHARGE", count, &charges));
  ORR_TRY(prmtop_reals(file, "MASS", count, &masses));
  ORR_TRY(prmtop_integers(file, "ATOM_TYPE_INDEX", count, &types));
  system->atom_count = count;
  system->type_count = file->pointers[NTYPES];
  system->atom_name = orr->allocate(file->context, (size_t)count, sizeof *system->atom_name);
  system->charge = orr->allocate(file->context, (size_t)count, sizeof *system->charge);
  system->mass = orr->allocate(file->context, (size_t)count, sizeof *system->mass);
  system->type = orr->allocate(file->context, (size_t)count, sizeof *system->type);
  ORR_TRY(read_type_names(file, types, system));
  const double charge_unit = file->is_chamber ? sqrt(CHAMBER_COULOMB) : AMBER_CHARGE_PER_E;
  for (int atom = 0; atom < count; atom++) {
    ORR_TRY(prmtop_check_range(file, "ATOM_TYPE_INDEX", atom, types[atom], 1, system->type_count));
    if (masses[atom] < 0)
      return prmtop_reject(file, "MASS", atom, "atom %d (%s) has a negative mass, %g", atom + 1, names[atom].text,
                           masses[atom]);
    system->atom_name[atom] = names[atom];
    system->charge[atom] = charges[atom] / charge_unit;
    system->mass[atom] = has_extra_point_type(system, atom) ? 0 : masses[atom];
    system->type[atom] = types[atom] - 1;
  }
  ORR_TRY(read_column(file, "RADII", "born_radius", NM_PER_ANGSTROM));
  ORR_TRY(read_column(file, "SCREEN", "born_screen", 1));
  return read_residues(file, system);
}
