/* harmonic-bond.c: a spring between two atoms. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(k, "kJ/mol/nm^2", "Force constant") X(r0, "nm", "Length at rest")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real stretch = r - p.r0, slope = p.k * stretch;
  return orr_listed(ORR_R(0.5) * slope * stretch, slope);
}

ORR_FUNCTION double rest(const double *row) {
  return row[term_column_r0];
}

ORR_TERM_PLUGIN("harmonic-bond", "Bonds: k/2 (r - r0)^2", .rest = rest);
