/* support.c: which sections and pointers of a prmtop are understood, and why the others are refused. */
#include "prmtop.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const char *const known_sections[] = {
    /* Read. */
    "POINTERS", "ATOM_NAME", "CHARGE", "ATOMIC_NUMBER", "MASS", "ATOM_TYPE_INDEX", "NUMBER_EXCLUDED_ATOMS",
    "NONBONDED_PARM_INDEX", "RESIDUE_LABEL", "RESIDUE_POINTER", "BOND_FORCE_CONSTANT", "BOND_EQUIL_VALUE",
    "ANGLE_FORCE_CONSTANT", "ANGLE_EQUIL_VALUE", "DIHEDRAL_FORCE_CONSTANT", "DIHEDRAL_PERIODICITY", "DIHEDRAL_PHASE",
    "SCEE_SCALE_FACTOR", "SCNB_SCALE_FACTOR", "LENNARD_JONES_ACOEF", "LENNARD_JONES_BCOEF", "BONDS_INC_HYDROGEN",
    "BONDS_WITHOUT_HYDROGEN", "ANGLES_INC_HYDROGEN", "ANGLES_WITHOUT_HYDROGEN", "DIHEDRALS_INC_HYDROGEN",
    "DIHEDRALS_WITHOUT_HYDROGEN", "EXCLUDED_ATOMS_LIST", "HBOND_ACOEF", "HBOND_BCOEF", "BOX_DIMENSIONS", "IPOL",
    "AMBER_ATOM_TYPE", "RADII", "SCREEN", "LENNARD_JONES_CCOEF", "CMAP_COUNT", "CMAP_RESOLUTION", "CMAP_INDEX",
    /* Read, from chamber. */
    "CHARMM_UREY_BRADLEY_COUNT", "CHARMM_UREY_BRADLEY", "CHARMM_UREY_BRADLEY_FORCE_CONSTANT",
    "CHARMM_UREY_BRADLEY_EQUIL_VALUE", "CHARMM_NUM_IMPROPERS", "CHARMM_IMPROPERS", "CHARMM_NUM_IMPR_TYPES",
    "CHARMM_IMPROPER_FORCE_CONSTANT", "CHARMM_IMPROPER_PHASE", "LENNARD_JONES_14_ACOEF", "LENNARD_JONES_14_BCOEF",
    "CHARMM_CMAP_COUNT", "CHARMM_CMAP_RESOLUTION", "CHARMM_CMAP_INDEX",
    /* Skipped: labels and unused fields. */
    "TITLE", "CTITLE", "FORCE_FIELD_TYPE", "SOLTY", "HBCUT", "TREE_CHAIN_CLASSIFICATION", "JOIN_ARRAY", "IROTAT",
    "SOLVENT_POINTERS", "ATOMS_PER_MOLECULE", "RADIUS_SET", "RESIDUE_NUMBER", "RESIDUE_CHAINID", "RESIDUE_ICODE",
    "ATOM_NUMBER", "ATOM_ELEMENT", "ATOM_ALTLOC", "ATOM_OCCUPANCY", "ATOM_BFACTOR"};

/* These go on with the number of a grid. */
static const char *const known_prefixes[] = {"CMAP_PARAMETER_", "CHARMM_CMAP_PARAMETER_"};

static const struct {
  const char *prefix, *feature;
} refused_sections[] = {
    {"LENNARD_JONES_D", "the pairwise 12-6-4 ion model"},
    {"POLARIZABILITY", "polarizable atoms"},
    {"DIPOLE_DAMP_FACTOR", "polarizable atoms"},
    {"POL_GAUSS_", "the polarizable Gaussian multipole model"},
    {"AMOEBA_", "the AMOEBA force field"},
    {"PERT_", "a perturbed topology"},
    {"ALL_ATOM_TYPE_INDEX", "a perturbed topology"},
    {"CAP_INFO", "a solvent cap"},
    {"LES_", "locally enhanced sampling"},
    {"VIRTUAL_SITE_", "extra points in custom frames"},
};

static const struct {
  prmtop_pointer pointer;
  int32_t most;
  const char *name, *feature;
} refused_pointers[] = {
    {NPARM, 0, "NPARM", "locally enhanced sampling"},
    {IFPERT, 0, "IFPERT", "a perturbed topology"},
    {IFCAP, 0, "IFCAP", "a solvent cap"},
    {NCOPY, 1, "NCOPY", "path-integral copies"},
};

orr_status prmtop_check_name(const prmtop_section *section) {
  for (size_t k = 0; k < COUNT_OF(known_sections); k++)
    if (!strcmp(section->name, known_sections[k])) return ORR_OK;
  for (size_t k = 0; k < COUNT_OF(known_prefixes); k++)
    if (!strncmp(section->name, known_prefixes[k], strlen(known_prefixes[k]))) return ORR_OK;
  for (size_t k = 0; k < COUNT_OF(refused_sections); k++)
    if (!strncmp(section->name, refused_sections[k].prefix, strlen(refused_sections[k].prefix)))
      return orr_text_reject(&section->flag, "section %s (%s) is not supported yet", section->name,
                             refused_sections[k].feature);
  return orr_text_reject(&section->flag,
                         "section %s is unknown and may change the physics. If it does not, delete it from the file",
                         section->name);
}

static orr_status check_features(prmtop *file) {
  const int32_t *pointers = file->pointers;
  for (size_t k = 0; k < COUNT_OF(refused_pointers); k++) {
    const prmtop_pointer pointer = refused_pointers[k].pointer;
    if (pointers[pointer] > refused_pointers[k].most)
      return prmtop_reject(file, "POINTERS", pointer, "%s = %d (%s) is not supported yet", refused_pointers[k].name,
                           pointers[pointer], refused_pointers[k].feature);
  }
  if (pointers[NBONA] != pointers[MBONA] || pointers[NTHETA] != pointers[MTHETA] || pointers[NPHIA] != pointers[MPHIA])
    return prmtop_reject(file, "POINTERS", NBONA,
                         "NBONA, NTHETA and NPHIA differ from MBONA, MTHETA and MPHIA: "
                         "restraints in a topology are not supported");
  if (!prmtop_find(file, "IPOL")) return ORR_OK;
  const int32_t *ipol;
  ORR_TRY(prmtop_integers(file, "IPOL", 1, &ipol));
  return *ipol ? prmtop_reject(file, "IPOL", 0, "%d (polarizable atoms) is not supported yet", *ipol) : ORR_OK;
}

orr_status prmtop_read_pointers(prmtop *file) {
  /* Older files stop before NUMEXTRA or NCOPY. */
  const prmtop_section *section = prmtop_find(file, "POINTERS");
  const int64_t count =
      section && section->count >= NUMEXTRA && section->count <= POINTER_COUNT ? section->count : NUMEXTRA + 1;
  const int32_t *values;
  ORR_TRY(prmtop_integers(file, "POINTERS", count, &values));
  for (int k = 0; k < count; k++) {
    ORR_TRY(prmtop_check_range(file, "POINTERS", k, values[k], k == NATOM || k == NTYPES || k == NRES, INT32_MAX));
    file->pointers[k] = values[k];
  }
  if (values[NATOM] > ORR_MAX_ATOMS)
    return prmtop_reject(file, "POINTERS", NATOM, "%d atoms are more than the limit of %d", values[NATOM],
                         ORR_MAX_ATOMS);
  file->is_chamber = prmtop_find(file, "CTITLE") || prmtop_has_prefix(file, "CHARMM_UREY") ||
                     prmtop_has_prefix(file, "CHARMM_IMPROPER") || prmtop_has_prefix(file, "LENNARD_JONES_14_");
  return check_features(file);
}

/* A file that ends inside a skipped section may have lost later ones that matter, such as CMAP. */
orr_status prmtop_check_ending(prmtop *file) {
  const prmtop_section *last = &file->sections[file->section_count - 1];
  const int32_t *integers;
  const double *reals;
  if (!strcmp(last->name, "JOIN_ARRAY") || !strcmp(last->name, "IROTAT"))
    return prmtop_integers(file, last->name, file->pointers[NATOM], &integers);
  const orr_name *names;
  if (!strcmp(last->name, "TREE_CHAIN_CLASSIFICATION"))
    return prmtop_names(file, last->name, file->pointers[NATOM], &names);
  if (!strcmp(last->name, "RADIUS_SET")) return prmtop_reals(file, "RADII", file->pointers[NATOM], &reals);
  return ORR_OK;
}
