/* tabulated-bond.c: a spline through given energies, between two listed atoms. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                                                        \
  X(table, NULL, "Columns r and energy, with their units", .is_curve = true) \
  X(scale, NULL, "Multiplies the energies", .fallback = "1")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_curve_point point = orr_curve(data, p.table, r);
  return orr_listed(p.scale * point.energy, p.scale * point.slope);
}

ORR_TERM_PLUGIN("tabulated-bond", "Bonds: a cubic spline through a table of energies");
