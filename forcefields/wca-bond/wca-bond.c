/* wca-bond.c: the repulsive core of Lennard-Jones between two listed atoms, which goes with FENE in bead-spring chains.
 */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(sigma, "nm", "Distance at which the energy is epsilon") X(epsilon, "kJ/mol", "Energy scale")

ORR_BOND_FUNCTION(PARAMETERS) {
  const orr_real squared = p.sigma * p.sigma / (r * r), sixth = squared * squared * squared;
  const orr_real excess = orr_max(2 * sixth - 1, 0);
  return orr_listed(p.epsilon * excess * excess, -24 * p.epsilon * excess * sixth / r);
}

ORR_TERM_PLUGIN("wca-bond", "Repulsive bonds: 4 epsilon ((sigma / r)^12 - (sigma / r)^6) + epsilon, up to its minimum");
