/* distance-restraint.c: a flat-bottomed well for a distance. */
#include <orrery/kernel/flat_well.h>

#define PARAMETERS(X)                        \
  X(k, "kJ/mol/nm^2", "Force constant")      \
  X(lower, "nm", "Start of the flat bottom") \
  X(upper, "nm", "End of the flat bottom")   \
  X(linear, "nm", "Distance beyond which the force is constant")

ORR_BOND_FUNCTION(PARAMETERS) {
  return orr_flat_well(r, p.k, p.lower, p.upper, p.linear);
}

ORR_TERM_PLUGIN("distance-restraint",
                "Keeps a distance between two bounds with harmonic walls, of which the outer turns linear far out");
