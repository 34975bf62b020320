/* scaled-pair.c: the energy of a 1-4 pair, which has no cutoff and no modifier. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                 \
  X(c12, "kJ nm^12/mol", "Repulsion") \
  X(c6, "kJ nm^6/mol", "Dispersion")  \
  X(charges, "kJ nm/mol", "The product of both charges, the Coulomb constant and the scale")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real inverse_r = 1 / r, inverse_r3 = inverse_r * inverse_r * inverse_r,
                 inverse_r6 = inverse_r3 * inverse_r3;
  const orr_real repulsion = p.c12 * inverse_r6 * inverse_r6, dispersion = p.c6 * inverse_r6;
  const orr_real coulomb = p.charges * inverse_r;
  const orr_listed_result result = {repulsion - dispersion + coulomb,
                                    (6 * dispersion - 12 * repulsion - coulomb) * inverse_r, coulomb};
  return result;
}

ORR_TERM_PLUGIN("scaled-pair", "1-4 pairs: c12 / r^12 - c6 / r^6 + charges / r");
