/* term.h: the energy of a periodic torsion. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(16) {
  orr_real k, n, phase, padding;
} torsion_parameters;

ORR_FUNCTION orr_listed_result periodic_torsion(orr_real phi, torsion_parameters p) {
  orr_real sine, cosine;
  orr_sincos(p.n * phi - p.phase, &sine, &cosine);
  return orr_listed(p.k * (1 + cosine), -p.k * p.n * sine);
}
ORR_DIHEDRAL_TERM(periodic_torsion, torsion_parameters)
