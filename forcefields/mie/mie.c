/* mie.c: a well of any two powers of the distance, between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                                                                            \
  X(epsilon, "kJ/mol", "Depth of the well", .mixing = ORR_GEOMETRIC)                                             \
  X(sigma, "nm", "Distance at which the energy is zero", .above = "0 nm", .mixing = ORR_ARITHMETIC)              \
  X(n, NULL, "Power of the repulsion; not equal to m", .fallback = "12", .above = "0", .mixing = ORR_ARITHMETIC) \
  X(m, NULL, "Power of the attraction", .fallback = "6", .above = "0", .mixing = ORR_ARITHMETIC)

/* `derive` has multiplied epsilon by C. */
ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real closeness = orr_log(p.sigma * inverse_r);
  const orr_real repulsion = p.epsilon * orr_exp(p.n * closeness), attraction = p.epsilon * orr_exp(p.m * closeness);
  return orr_pair(repulsion - attraction, (p.n * repulsion - p.m * attraction) * inverse_r * inverse_r);
}

ORR_DERIVE(derive) {
  p->epsilon *= p->n / (p->n - p->m) * orr_pow(p->n / p->m, p->m / (p->n - p->m));
}

ORR_TERM_PLUGIN("mie", "All pairs: C epsilon ((sigma / r)^n - (sigma / r)^m), with C such that the depth is epsilon",
                .derive = derive);
