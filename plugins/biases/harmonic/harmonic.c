/* harmonic.c: a spring on a variable. */
#include <orrery/kernel/bias.h>

#define PARAMETERS(X)                                                                                   \
  X(center, ORR_ITS_UNIT, "Where the energy is least. A periodic variable takes the shorter way there") \
  X(k, "kJ/mol/" ORR_ITS_UNIT "^2", "The energy is k/2 (s - center)^2, so k is twice AMBER's rk", .at_least = "0")

ORR_BIAS_FUNCTION(PARAMETERS) {
  const orr_real stretch = orr_wrapped(s - p.center, period);
  return orr_biased(p.k / 2 * stretch * stretch, p.k * stretch);
}

ORR_BIAS_PLUGIN("harmonic", "Holds a variable near a centre, which may move: k/2 (s - center)^2");
