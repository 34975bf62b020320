/* restricted-torsion.c: a dihedral whose energy diverges in a plane. */
#include "../restricted-angle/cosine.h"

#define PARAMETERS(X)              \
  X(k, "kJ/mol", "Force constant") \
  X(phi0, "rad", "Dihedral at rest")

ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  return restricted_cosine(phi, p.k, p.phi0);
}

/* The function takes the cosine in the place of phi0. */
ORR_DERIVE(derive) {
  p->phi0 = orr_cos(p->phi0);
}

ORR_TERM_PLUGIN("restricted-torsion", "Torsions that are never planar: k/2 (cos phi - cos phi0)^2 / sin^2 phi",
                .derive = derive);
