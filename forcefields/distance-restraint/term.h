/* term.h: the energy of a flat-bottomed distance restraint. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(16) {
  orr_real k, lower, upper, linear;
} distance_restraint_parameters;

ORR_FUNCTION orr_listed_result distance_restraint(orr_real r, distance_restraint_parameters p) {
  const orr_real bounded = orr_min(r, p.linear);
  const orr_real excess = r < p.lower ? r - p.lower : orr_max(bounded - p.upper, 0);
  return orr_listed(p.k * excess * (ORR_R(0.5) * excess + r - bounded), p.k * excess);
}
ORR_BOND_TERM(distance_restraint, distance_restraint_parameters)
