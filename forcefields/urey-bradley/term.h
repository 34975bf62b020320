/* term.h: the energy of a spring between the end atoms of an angle. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, r0;
} urey_bradley_parameters;

ORR_FUNCTION orr_listed_result urey_bradley(orr_real r, urey_bradley_parameters p) {
  const orr_real stretch = r - p.r0, slope = p.k * stretch;
  return orr_listed(ORR_R(0.5) * slope * stretch, slope);
}
ORR_BOND_TERM(urey_bradley, urey_bradley_parameters)
