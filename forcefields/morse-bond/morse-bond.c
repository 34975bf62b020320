/* morse-bond.c: the Morse potential between two listed atoms. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                     \
  X(depth, "kJ/mol", "Depth of the well") \
  X(beta, "/nm", "Steepness")             \
  X(r0, "nm", "Length at rest")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real decay = orr_exp(-p.beta * (r - p.r0)), rise = 1 - decay;
  return orr_listed(p.depth * rise * rise, 2 * p.depth * p.beta * rise * decay);
}

ORR_FUNCTION double rest(const double *row) {
  return row[term_column_r0];
}

ORR_TERM_PLUGIN("morse-bond", "Bonds that can break: depth (1 - exp(-beta (r - r0)))^2", .rest = rest);
