/* elements.c: tells each atom's element from its mass, its bonds and its name. */
#include "elements.h"

#include <ctype.h>
#include <math.h>
#include <orrery/elements.h>

#define HYDROGEN_MASS 1.008
#define MASS_TOLERANCE 0.1 /* u; force fields round their masses */

/* Or 0. */
static int32_t element_of_mass(double mass, char initial) {
  for (int number = 2; number <= ORR_LAST_ELEMENT; number++) {
    const orr_element *element = orr_element_of(number);
    if (fabs(mass - element->mass) < MASS_TOLERANCE && (!initial || initial == element->symbol[0])) return number;
  }
  return 0;
}

/* Repartitioning can leave a methyl carbon as light as its hydrogens, but with four bonds. A hydrogen has one, or two
 * in water. A light atom with no bonds may be helium. */
static bool is_hydrogen(double mass, int bonds, int32_t stated) {
  if (mass == 0) return false;
  if (!bonds) return mass < 2.5;
  return bonds <= 2 && (mass < 6 || (stated == 1 && mass < 15));
}

/* `restored` is the mass with any repartitioning undone. Where a mass and the name agree they beat the stated number,
 * which tools guess from the mass alone. */
static int32_t heavy_element(double mass, double restored, const orr_name *name, int32_t stated) {
  const char initial = (char)toupper((unsigned char)name->text[0]);
  int32_t number = element_of_mass(restored, initial);
  if (!number) number = element_of_mass(mass, initial);
  if (!number && stated > 1 && stated <= ORR_LAST_ELEMENT) number = stated;
  return number ? number : element_of_mass(restored, 0);
}

/* H2 keeps its bond. So do the hydrogens of an atom with a third partner, such as OPC3-pol's Drude particle: theirs is
 * no plain water, and is rigid only if its H-H bond is constrained with the other bonds to hydrogen. */
static void drop_water_hydrogen_bonds(orr_context *context, orr_system *system, const int32_t *bond_counts) {
  bool *is_in_water = orr->allocate(context, (size_t)system->atom_count, sizeof *is_in_water);
  for (int64_t k = 0; k < system->bond_count; k++)
    for (int end = 0; end < 2; end++) {
      const int32_t atom = system->bonds[k][end], partner = system->bonds[k][!end];
      if (system->element[atom] == 1 && system->element[partner] != 1 && bond_counts[partner] == 2)
        is_in_water[atom] = true;
    }
  int64_t kept = 0;
  for (int64_t k = 0; k < system->bond_count; k++) {
    const int32_t first = system->bonds[k][0], second = system->bonds[k][1];
    if (is_in_water[first] && is_in_water[second]) continue;
    system->bonds[kept][0] = first;
    system->bonds[kept++][1] = second;
  }
  system->bond_count = kept;
  orr->release(context, is_in_water);
}

void find_elements(orr_context *context, orr_system *system, const int32_t *stated) {
  const size_t count = (size_t)system->atom_count;
  int32_t *bond_counts = orr->allocate(context, count, sizeof *bond_counts);
  double *lent_mass = orr->allocate(context, count, sizeof *lent_mass);
  system->element = orr->allocate(context, count, sizeof *system->element);

  for (int64_t k = 0; k < system->bond_count; k++)
    for (int end = 0; end < 2; end++) bond_counts[system->bonds[k][end]] += system->mass[system->bonds[k][!end]] > 0;
  for (size_t atom = 0; atom < count; atom++)
    system->element[atom] = is_hydrogen(system->mass[atom], bond_counts[atom], stated ? stated[atom] : 0);
  drop_water_hydrogen_bonds(context, system, bond_counts);
  for (int64_t k = 0; k < system->bond_count; k++)
    for (int end = 0; end < 2; end++) {
      const int32_t atom = system->bonds[k][end];
      if (system->element[atom] == 1) lent_mass[system->bonds[k][!end]] += system->mass[atom] - HYDROGEN_MASS;
    }
  for (size_t atom = 0; atom < count; atom++)
    if (system->element[atom] != 1 && system->mass[atom] > 0)
      system->element[atom] = heavy_element(system->mass[atom], system->mass[atom] + lent_mass[atom],
                                            &system->atom_name[atom], stated ? stated[atom] : 0);

  orr->release(context, bond_counts);
  orr->release(context, lent_mass);
}
