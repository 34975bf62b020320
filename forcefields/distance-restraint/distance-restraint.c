/* distance-restraint.c: a flat-bottomed well for a distance. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                        \
  X(k, "kJ/mol/nm^2", "Force constant")      \
  X(lower, "nm", "Start of the flat bottom") \
  X(upper, "nm", "End of the flat bottom")   \
  X(linear, "nm", "Distance beyond which the force is constant")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real bounded = orr_min(r, p.linear);
  const orr_real excess = r < p.lower ? r - p.lower : orr_max(bounded - p.upper, 0);
  return orr_listed(p.k * excess * (ORR_R(0.5) * excess + r - bounded), p.k * excess);
}

ORR_TERM_PLUGIN("distance-restraint",
                "Keeps a distance between two bounds with harmonic walls, of which the outer turns linear far out");
