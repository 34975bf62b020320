/* urey-bradley.c: a spring between the ends of an angle. It gives no rest length, so no constraint ever replaces it. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(k, "kJ/mol/nm^2", "Force constant") X(r0, "nm", "Length at rest")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real stretch = r - p.r0, slope = p.k * stretch;
  return orr_listed(ORR_R(0.5) * slope * stretch, slope);
}

ORR_TERM_PLUGIN("urey-bradley", "Springs between the ends of angles: k/2 (r - r0)^2");
