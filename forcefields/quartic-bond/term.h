/* term.h: the energy of a quartic bond, as GROMOS has it. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, r0;
} quartic_bond_parameters;

ORR_FUNCTION orr_listed_result quartic_bond(orr_real r, quartic_bond_parameters p) {
  const orr_real stretch = (r - p.r0) * (r + p.r0);
  return orr_listed(ORR_R(0.25) * p.k * stretch * stretch, p.k * stretch * r);
}
ORR_BOND_TERM(quartic_bond, quartic_bond_parameters)
