/* periodic-torsion.c: one cosine of a dihedral. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                 \
  X(k, "kJ/mol", "Half the barrier")  \
  X(n, NULL, "Maxima in a full turn") \
  X(phase, "rad", "n times the dihedral at a maximum", .fallback = "0 rad")

ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  orr_real sine, cosine;
  orr_sincos(p.n * phi - p.phase, &sine, &cosine);
  return orr_listed(p.k * (1 + cosine), -p.k * p.n * sine);
}

ORR_TERM_PLUGIN("periodic-torsion", "Proper and improper torsions: k (1 + cos(n phi - phase))");
