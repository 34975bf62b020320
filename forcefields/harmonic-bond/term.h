/* term.h: the energy of a harmonic bond. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, r0;
} bond_parameters;

ORR_FUNCTION orr_listed_result harmonic_bond(orr_real r, bond_parameters p) {
  const orr_real stretch = r - p.r0, slope = p.k * stretch;
  return orr_listed(ORR_R(0.5) * slope * stretch, slope);
}
ORR_BOND_TERM(harmonic_bond, bond_parameters)
