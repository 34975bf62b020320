/* quartic-bond.c: a bond that is harmonic in its squared length. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                   \
  X(k, "kJ/mol/nm^4", "Force constant") \
  X(r0, "nm", "Length at rest")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real stretch = (r - p.r0) * (r + p.r0);
  return orr_listed(ORR_R(0.25) * p.k * stretch * stretch, p.k * stretch * r);
}

ORR_FUNCTION double rest(const double *row) {
  return row[term_column_r0];
}

ORR_TERM_PLUGIN("quartic-bond", "Bonds of GROMOS: k/4 (r^2 - r0^2)^2", .rest = rest);
