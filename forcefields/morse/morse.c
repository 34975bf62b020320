/* morse.c: the Morse potential between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                                      \
  X(depth, "kJ/mol", "Depth of the well", .mixing = ORR_GEOMETRIC)         \
  X(alpha, "/nm", "Steepness", .above = "0 /nm", .mixing = ORR_ARITHMETIC) \
  X(r0, "nm", "Distance at the minimum", .mixing = ORR_ARITHMETIC)

ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real decay = orr_exp(-p.alpha * (r - p.r0));
  const orr_real energy = p.depth * decay * (decay - 2);
  const orr_real force = 2 * p.alpha * p.depth * decay * (decay - 1);
  return orr_pair(energy, force * inverse_r);
}

ORR_TERM_PLUGIN("morse", "All pairs: depth (exp(-2 alpha (r - r0)) - 2 exp(-alpha (r - r0)))");
