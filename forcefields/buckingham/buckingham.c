/* buckingham.c: exponential repulsion and dispersion between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                                                    \
  X(a, "kJ/mol", "Repulsion at no distance", .mixing = ORR_GEOMETRIC)                    \
  X(rho, "nm", "Decay length of the repulsion", .above = "0 nm", .mixing = ORR_HARMONIC) \
  X(c6, "kJ nm^6/mol", "Dispersion", .mixing = ORR_GEOMETRIC)                            \
  X(rate, "/nm", "1 / rho", .is_derived = true)

ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real inverse_r2 = inverse_r * inverse_r;
  const orr_real repulsion = p.a * orr_exp(-p.rate * r), dispersion = p.c6 * inverse_r2 * inverse_r2 * inverse_r2;
  return orr_pair(repulsion - dispersion, p.rate * repulsion * inverse_r - 6 * dispersion * inverse_r2);
}

ORR_DERIVE(derive) {
  p->rate = 1 / p->rho;
}

ORR_TERM_PLUGIN("buckingham", "All pairs: a exp(-r / rho) - c6 / r^6", .derive = derive);
