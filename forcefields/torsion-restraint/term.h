/* term.h: the energy of a flat-bottomed torsion restraint. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(16) {
  orr_real k, phi0, tolerance, padding;
} torsion_restraint_parameters;

ORR_FUNCTION orr_listed_result torsion_restraint(orr_real phi, torsion_restraint_parameters p) {
  const orr_real pi = ORR_R(ORR_PI), turn = phi - p.phi0;
  const orr_real twist = turn > pi ? turn - 2 * pi : turn < -pi ? turn + 2 * pi : turn;
  const orr_real excess = twist - orr_max(-p.tolerance, orr_min(twist, p.tolerance));
  return orr_listed(ORR_R(0.5) * p.k * excess * excess, p.k * excess);
}
ORR_DIHEDRAL_TERM(torsion_restraint, torsion_restraint_parameters)
