/* electric-field.c: a uniform field that is static or oscillates. */
#include <orrery/kernel/external.h>

#define PARAMETERS(X)                                                               \
  X(ex, "kJ/mol/nm/e", "Amplitude along x, such as 0.1 V/nm", .fallback = "0 V/nm") \
  X(ey, "kJ/mol/nm/e", "Amplitude along y", .fallback = "0 V/nm")                   \
  X(ez, "kJ/mol/nm/e", "Amplitude along z", .fallback = "0 V/nm")                   \
  X(frequency, "/ps", "Cycles in a unit of time", .fallback = "0 /ps")              \
  X(phase, "rad", "At time 0", .fallback = "0 rad")                                 \
  X(charge, "e", "What the field pulls on", .atom_property = "charge")

ORR_POSITION_FUNCTION(PARAMETERS) {
  const double cycles = (double)p.frequency * t; /* whole ones go before it is rounded */
  const orr_real pull = p.charge * orr_cos(ORR_R(2 * ORR_PI * (cycles - rint(cycles))) + p.phase);
  const orr_vec gradient = orr_times(-pull, orr_vector(p.ex, p.ey, p.ez));
  return orr_external(orr_dot(gradient, x), gradient);
}

ORR_TERM_PLUGIN("electric-field", "Positions: -charge (E . x) cos(2 pi frequency t + phase)");
