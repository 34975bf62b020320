/* bonded.c: the bonds, angles, torsions and 1-4 pairs of a prmtop. */
#include "prmtop.h"

#define DEFAULT_SCEE 1.2
#define DEFAULT_SCNB 2.0

/* A prmtop keeps each kind of term in two sections, with and without hydrogen. A row is 3 x the index from 0 of each
 * atom, then the term's type from 1. */
typedef struct {
  const char *names[2];
  prmtop_pointer counts[2], type_count;
  int arity;
} list_layout;

static const list_layout bond_layout = {{"BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN"}, {NBONH, NBONA}, NUMBND, 2};
static const list_layout angle_layout = {
    {"ANGLES_INC_HYDROGEN", "ANGLES_WITHOUT_HYDROGEN"}, {NTHETH, NTHETA}, NUMANG, 3};
static const list_layout dihedral_layout = {
    {"DIHEDRALS_INC_HYDROGEN", "DIHEDRALS_WITHOUT_HYDROGEN"}, {NPHIH, NPHIA}, NPTRA, 4};

/* Both sections, checked, as one. */
typedef struct {
  const int32_t *rows[2];
  int64_t first_count, count;
  int arity;
} term_list;

typedef struct {
  int32_t atoms[4], type;
  bool has_pair; /* a dihedral's end atoms are a 1-4 pair */
} term;

static orr_status check_row(prmtop *file, const list_layout *layout, const char *name, const int32_t *values,
                            int64_t start) {
  const int32_t *row = values + start, last = 3 * (file->pointers[NATOM] - 1);
  for (int k = 0; k < layout->arity; k++) {
    const bool may_be_negative = layout->arity == 4 && k >= 2;
    ORR_TRY(prmtop_check_range(file, name, start + k, row[k], may_be_negative ? -last : 0, last));
    if (row[k] % 3) return prmtop_reject(file, name, start + k, "the atom index %d is not a multiple of 3", row[k]);
    for (int earlier = 0; earlier < k; earlier++)
      if (abs(row[earlier]) == abs(row[k]))
        return prmtop_reject(file, name, start + k, "a term names atom %d twice", abs(row[k]) / 3 + 1);
  }
  return prmtop_check_range(file, name, start + layout->arity, row[layout->arity], 1,
                            file->pointers[layout->type_count]);
}

static orr_status read_list(prmtop *file, const list_layout *layout, term_list *list) {
  *list = (term_list){.first_count = file->pointers[layout->counts[0]], .arity = layout->arity};
  for (int part = 0; part < 2; part++) {
    const int64_t count = file->pointers[layout->counts[part]], stride = layout->arity + 1;
    ORR_TRY(prmtop_integers(file, layout->names[part], count * stride, &list->rows[part]));
    for (int64_t row = 0; row < count; row++)
      ORR_TRY(check_row(file, layout, layout->names[part], list->rows[part], row * stride));
    list->count += count;
  }
  return ORR_OK;
}

static term term_at(const term_list *list, int64_t index) {
  const bool second = index >= list->first_count;
  const int32_t *row = list->rows[second] + (second ? index - list->first_count : index) * (list->arity + 1);
  term found = {.type = row[list->arity] - 1, .has_pair = list->arity == 4 && row[2] >= 0 && row[3] >= 0};
  for (int k = 0; k < list->arity; k++) found.atoms[k] = abs(row[k]) / 3;
  return found;
}

/* AMBER drops the terms that name an extra point, since its frame holds it. */
static bool counts(const orr_system *system, const term_list *list, const term *found) {
  for (int k = 0; k < list->arity; k++)
    if (is_extra_point(system, found->atoms[k])) return false;
  return true;
}

orr_status prmtop_read_bonds(prmtop *file, orr_system *system) {
  const double *stiffness, *lengths;
  term_list list;
  ORR_TRY(prmtop_reals(file, "BOND_FORCE_CONSTANT", file->pointers[NUMBND], &stiffness));
  ORR_TRY(prmtop_reals(file, "BOND_EQUIL_VALUE", file->pointers[NUMBND], &lengths));
  ORR_TRY(read_list(file, &bond_layout, &list));
  system->bond_count = file->bond_count = list.count;
  system->bonds = orr->allocate(file->context, (size_t)list.count, sizeof *system->bonds);
  file->bonds = orr->allocate(file->context, (size_t)list.count, sizeof *file->bonds);
  table_rows rows = rows_of(file->context, "harmonic-bond", "bond", 2, 2);
  for (int64_t k = 0; k < list.count; k++) {
    const term found = term_at(&list, k);
    memcpy(system->bonds[k], found.atoms, sizeof *system->bonds);
    file->bonds[k] = (prmtop_bond){{found.atoms[0], found.atoms[1]}, NM_PER_ANGSTROM * lengths[found.type]};
    if (counts(system, &list, &found))
      append_harmonic(&rows, found.atoms, stiffness[found.type], lengths[found.type], NM_PER_ANGSTROM);
  }
  return ORR_OK;
}

static orr_status read_angles(prmtop *file, const orr_system *system) {
  const double *stiffness, *angles;
  term_list list;
  ORR_TRY(prmtop_reals(file, "ANGLE_FORCE_CONSTANT", file->pointers[NUMANG], &stiffness));
  ORR_TRY(prmtop_reals(file, "ANGLE_EQUIL_VALUE", file->pointers[NUMANG], &angles));
  ORR_TRY(read_list(file, &angle_layout, &list));
  table_rows rows = rows_of(file->context, "harmonic-angle", "angle", 3, 2);
  for (int64_t k = 0; k < list.count; k++) {
    const term found = term_at(&list, k);
    if (counts(system, &list, &found))
      append_harmonic(&rows, found.atoms, stiffness[found.type], angles[found.type], 1);
  }
  return ORR_OK;
}

/* Leaves out terms of zero height, which are there only to carry a 1-4 pair. */
static orr_status read_torsions(prmtop *file, const orr_system *system, const term_list *list) {
  const double *heights, *periodicities, *phases;
  ORR_TRY(prmtop_reals(file, "DIHEDRAL_FORCE_CONSTANT", file->pointers[NPTRA], &heights));
  ORR_TRY(prmtop_reals(file, "DIHEDRAL_PERIODICITY", file->pointers[NPTRA], &periodicities));
  ORR_TRY(prmtop_reals(file, "DIHEDRAL_PHASE", file->pointers[NPTRA], &phases));
  table_rows rows = rows_of(file->context, "periodic-torsion", "torsion", 4, 3);
  for (int64_t k = 0; k < list->count; k++) {
    const term found = term_at(list, k);
    const double periodicity = periodicities[found.type];
    if (periodicity < 0 || periodicity != rint(periodicity))
      return prmtop_reject(file, "DIHEDRAL_PERIODICITY", found.type, "%g is not a whole number from 0 up", periodicity);
    if (heights[found.type] != 0 && counts(system, list, &found))
      append_row(&rows, found.atoms, (double[]){KJ_PER_KCAL * heights[found.type], periodicity, phases[found.type]});
  }
  return ORR_OK;
}

/* What the 1-4 pairs of each dihedral type are divided by. */
typedef struct {
  const char *name;
  double fallback;
  const double *values; /* NULL if the file has none */
} divisors;

static orr_status read_divisors(prmtop *file, divisors *section) {
  if (!prmtop_find(file, section->name)) return ORR_OK;
  return prmtop_reals(file, section->name, file->pointers[NPTRA], &section->values);
}

static orr_status find_divisor(prmtop *file, const divisors *section, int32_t type, double *divisor) {
  *divisor = section->values ? section->values[type] : section->fallback;
  if (*divisor > 0) return ORR_OK;
  return prmtop_reject(file, section->name, type, "dihedral type %d has 1-4 pairs, so its divisor cannot be %g",
                       type + 1, *divisor);
}

static void append_pairs(const prmtop *file, const orr_system *system, table_rows *rows, const term *dihedral,
                         double scee, double scnb) {
  WITH_RIDERS(first, dihedral->atoms[0], file->next_rider) {
    WITH_RIDERS(last, dihedral->atoms[3], file->next_rider) {
      double c12_c6[2];
      prmtop_one_four(file, system->type[first], system->type[last], c12_c6);
      const double charges = ORR_COULOMB * system->charge[first] * system->charge[last];
      append_row(rows, (int32_t[]){first, last}, (double[]){c12_c6[0] / scnb, c12_c6[1] / scnb, charges / scee});
    }
  }
}

static orr_status read_pairs(prmtop *file, const orr_system *system, const term_list *list) {
  divisors coulomb = {"SCEE_SCALE_FACTOR", file->is_chamber ? 1 : DEFAULT_SCEE, NULL};
  divisors vdw = {"SCNB_SCALE_FACTOR", file->is_chamber ? 1 : DEFAULT_SCNB, NULL};
  ORR_TRY(read_divisors(file, &coulomb));
  ORR_TRY(read_divisors(file, &vdw));
  table_rows rows = rows_of(file->context, "scaled-pair", "vdw", 2, 3);
  for (int64_t k = 0; k < list->count; k++) {
    const term found = term_at(list, k);
    if (!found.has_pair || !counts(system, list, &found)) continue;
    double scee, scnb;
    ORR_TRY(find_divisor(file, &coulomb, found.type, &scee));
    ORR_TRY(find_divisor(file, &vdw, found.type, &scnb));
    append_pairs(file, system, &rows, &found, scee, scnb);
  }
  return ORR_OK;
}

orr_status prmtop_read_angles_and_dihedrals(prmtop *file, const orr_system *system) {
  term_list dihedrals;
  ORR_TRY(read_angles(file, system));
  ORR_TRY(read_list(file, &dihedral_layout, &dihedrals));
  ORR_TRY(read_torsions(file, system, &dihedrals));
  return read_pairs(file, system, &dihedrals);
}
