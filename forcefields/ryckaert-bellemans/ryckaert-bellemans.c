/* ryckaert-bellemans.c: a polynomial in the cosine of a dihedral. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                       \
  X(c0, "kJ/mol", "Constant")               \
  X(c1, "kJ/mol", "Coefficient of power 1") \
  X(c2, "kJ/mol", "Coefficient of power 2") \
  X(c3, "kJ/mol", "Coefficient of power 3") \
  X(c4, "kJ/mol", "Coefficient of power 4") \
  X(c5, "kJ/mol", "Coefficient of power 5")

ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  orr_real sine, cosine;
  orr_sincos(phi, &sine, &cosine);
  const orr_real x = -cosine;
  return orr_listed(p.c0 + x * (p.c1 + x * (p.c2 + x * (p.c3 + x * (p.c4 + x * p.c5)))),
                    sine * (p.c1 + x * (2 * p.c2 + x * (3 * p.c3 + x * (4 * p.c4 + x * 5 * p.c5)))));
}

ORR_TERM_PLUGIN("ryckaert-bellemans", "Torsions of OPLS: the sum of cn cos^n(phi - 180 degrees) for n from 0 to 5");
