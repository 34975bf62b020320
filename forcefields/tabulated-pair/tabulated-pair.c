/* tabulated-pair.c: a spline through given energies, between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                                                                  \
  X(table, NULL, "Columns r and energy, with their units; it must reach the cutoff", .is_curve = true) \
  X(scale, NULL, "Multiplies the energies", .fallback = "1", .mixing = ORR_GEOMETRIC)

ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_curve_point point = orr_curve(data, p.table, r);
  return orr_pair(p.scale * point.energy, -p.scale * point.slope * inverse_r);
}

ORR_TERM_PLUGIN("tabulated-pair", "All pairs: a cubic spline through a table of energies");
