/* yukawa.c: a screened Coulomb potential between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                                       \
  X(a, "kJ nm/mol", "Strength; negative attracts", .mixing = ORR_GEOMETRIC) \
  X(kappa, "/nm", "1 / the screening length", .at_least = "0 /nm", .mixing = ORR_ARITHMETIC)

ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real energy = p.a * orr_exp(-p.kappa * r) * inverse_r;
  return orr_pair(energy, energy * (p.kappa + inverse_r) * inverse_r);
}

ORR_TERM_PLUGIN("yukawa", "All pairs: a exp(-kappa r) / r");
