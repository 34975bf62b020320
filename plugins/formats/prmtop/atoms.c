/* atoms.c: the per-atom columns of a prmtop: names, masses, charges, types and residues. */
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
  for (int atom = 0; atom < count; atom++) {
    ORR_TRY(prmtop_check_range(file, "ATOM_TYPE_INDEX", atom, types[atom], 1, system->type_count));
    if (masses[atom] <= 0)
      return prmtop_reject(file, "MASS", atom, "atom %d (%s) has a mass of %g: %s", atom + 1, names[atom].text,
                           masses[atom],
                           masses[atom] < 0 ? "it must be positive" : "extra points are not supported yet");
    system->atom_name[atom] = names[atom];
    system->charge[atom] = charges[atom] / AMBER_CHARGE_PER_E;
    system->mass[atom] = masses[atom];
    system->type[atom] = types[atom] - 1;
  }
  return read_residues(file, system);
}
