/* elements.c: tell each atom's element, though ATOMIC_NUMBER may be absent or wrong and masses repartitioned. */
#include "prmtop.h"

#include <ctype.h>

#define HYDROGEN_MASS 1.008
#define MASS_TOLERANCE 0.1 /* u; force fields round their masses */

enum { LAST_ELEMENT = 118 };

typedef struct {
  char initial;
  int32_t number;
  double mass;
} element;

static const element elements[] = {
    {'H', 2, 4.003},  {'L', 3, 6.94},    {'B', 5, 10.81},  {'C', 6, 12.011},  {'N', 7, 14.007},  {'O', 8, 15.999},
    {'F', 9, 18.998}, {'N', 10, 20.18},  {'N', 11, 22.99}, {'M', 12, 24.305}, {'S', 14, 28.085}, {'P', 15, 30.974},
    {'S', 16, 32.06}, {'C', 17, 35.45},  {'A', 18, 39.95}, {'K', 19, 39.098}, {'C', 20, 40.078}, {'M', 25, 54.938},
    {'F', 26, 55.85}, {'C', 29, 63.546}, {'Z', 30, 65.38}, {'S', 34, 78.97},  {'B', 35, 79.904}, {'R', 37, 85.468},
    {'I', 53, 126.9}, {'C', 55, 132.91}};

/* Or 0. */
static int32_t element_of_mass(double mass, char initial) {
  for (size_t k = 0; k < sizeof elements / sizeof *elements; k++)
    if (fabs(mass - elements[k].mass) < MASS_TOLERANCE && (!initial || initial == elements[k].initial))
      return elements[k].number;
  return 0;
}

/* Repartitioning can leave a methyl carbon as light as its hydrogens, but with four bonds. A hydrogen has one, or two
 * in AMBER's water. A light atom with no bonds may be helium. */
static bool is_hydrogen(double mass, int bonds, int32_t stated) {
  if (!bonds) return mass < 2.5;
  return bonds <= 2 && (mass < 6 || (stated == 1 && mass < 15));
}

/* `restored` is the mass with any repartitioning undone. Where a mass and the name agree they beat the stated number,
 * which tools guess from the mass alone. */
static int32_t heavy_element(double mass, double restored, const orr_name *name, int32_t stated) {
  const char initial = (char)toupper((unsigned char)name->text[0]);
  int32_t number = element_of_mass(restored, initial);
  if (!number) number = element_of_mass(mass, initial);
  if (!number && stated > 1 && stated <= LAST_ELEMENT) number = stated;
  return number ? number : element_of_mass(restored, 0);
}

/* Leaves H2 its bond. */
static void drop_water_hydrogen_bonds(orr_system *system, const int32_t *bond_counts) {
  int64_t kept = 0;
  for (int64_t k = 0; k < system->bond_count; k++) {
    const int32_t first = system->bonds[k][0], second = system->bonds[k][1];
    if (system->element[first] == 1 && system->element[second] == 1 && bond_counts[first] > 1) continue;
    system->bonds[kept][0] = first;
    system->bonds[kept++][1] = second;
  }
  system->bond_count = kept;
}

orr_status prmtop_find_elements(prmtop *file, orr_system *system) {
  const size_t count = (size_t)system->atom_count;
  const int32_t *stated = NULL;
  if (prmtop_find(file, "ATOMIC_NUMBER")) ORR_TRY(prmtop_integers(file, "ATOMIC_NUMBER", system->atom_count, &stated));
  int32_t *bond_counts = orr->allocate(file->context, count, sizeof *bond_counts);
  double *lent_mass = orr->allocate(file->context, count, sizeof *lent_mass);
  system->element = orr->allocate(file->context, count, sizeof *system->element);

  for (int64_t k = 0; k < system->bond_count; k++)
    for (int end = 0; end < 2; end++) bond_counts[system->bonds[k][end]]++;
  for (size_t atom = 0; atom < count; atom++)
    system->element[atom] = is_hydrogen(system->mass[atom], bond_counts[atom], stated ? stated[atom] : 0);
  drop_water_hydrogen_bonds(system, bond_counts);
  for (int64_t k = 0; k < system->bond_count; k++)
    for (int end = 0; end < 2; end++) {
      const int32_t atom = system->bonds[k][end];
      if (system->element[atom] == 1) lent_mass[system->bonds[k][!end]] += system->mass[atom] - HYDROGEN_MASS;
    }
  for (size_t atom = 0; atom < count; atom++)
    if (system->element[atom] != 1)
      system->element[atom] = heavy_element(system->mass[atom], system->mass[atom] + lent_mass[atom],
                                            &system->atom_name[atom], stated ? stated[atom] : 0);

  orr->release(file->context, bond_counts);
  orr->release(file->context, lent_mass);
  return ORR_OK;
}
