/* term.h: the energy of a harmonic torsion. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, phi0;
} harmonic_torsion_parameters;

ORR_FUNCTION orr_listed_result harmonic_torsion(orr_real phi, harmonic_torsion_parameters p) {
  const orr_real plain = phi - p.phi0, turn = plain > 0 ? ORR_R(2 * ORR_PI) : ORR_R(-2 * ORR_PI);
  const orr_real twist = orr_abs(plain) > ORR_R(ORR_PI) ? plain - turn : plain, slope = p.k * twist;
  return orr_listed(ORR_R(0.5) * slope * twist, slope);
}
ORR_DIHEDRAL_TERM(harmonic_torsion, harmonic_torsion_parameters)
