/* term.h: the energy of a 1-4 pair, which has no cutoff and no modifier. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(16) {
  orr_real c12, c6, charges, padding;
} scaled_pair_parameters;

ORR_FUNCTION orr_listed_result scaled_pair(orr_real r, scaled_pair_parameters p) {
  const orr_real inverse_r = 1 / r, inverse_r3 = inverse_r * inverse_r * inverse_r,
                 inverse_r6 = inverse_r3 * inverse_r3;
  const orr_real repulsion = p.c12 * inverse_r6 * inverse_r6, dispersion = p.c6 * inverse_r6;
  const orr_real coulomb = p.charges * inverse_r;
  const orr_listed_result result = {repulsion - dispersion + coulomb,
                                    (6 * dispersion - 12 * repulsion - coulomb) * inverse_r, coulomb};
  return result;
}
ORR_BOND_TERM(scaled_pair, scaled_pair_parameters)
