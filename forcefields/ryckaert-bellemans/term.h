/* term.h: the energy of a Ryckaert-Bellemans torsion. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real c0, c1, c2, c3, c4, c5;
} ryckaert_bellemans_parameters;

ORR_FUNCTION orr_listed_result ryckaert_bellemans(orr_real phi, ryckaert_bellemans_parameters p) {
  orr_real sine, cosine;
  orr_sincos(phi, &sine, &cosine);
  const orr_real x = -cosine;
  return orr_listed(p.c0 + x * (p.c1 + x * (p.c2 + x * (p.c3 + x * (p.c4 + x * p.c5)))),
                    sine * (p.c1 + x * (2 * p.c2 + x * (3 * p.c3 + x * (4 * p.c4 + x * 5 * p.c5)))));
}
ORR_DIHEDRAL_TERM(ryckaert_bellemans, ryckaert_bellemans_parameters)
