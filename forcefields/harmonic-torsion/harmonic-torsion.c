/* harmonic-torsion.c: a spring on a dihedral. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(k, "kJ/mol/rad^2", "Force constant") X(phi0, "rad", "Dihedral at rest")

ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  const orr_real plain = phi - p.phi0, turn = plain > 0 ? ORR_R(2 * ORR_PI) : ORR_R(-2 * ORR_PI);
  const orr_real twist = orr_abs(plain) > ORR_R(ORR_PI) ? plain - turn : plain, slope = p.k * twist;
  return orr_listed(ORR_R(0.5) * slope * twist, slope);
}

/* The function wraps by one turn at most. */
ORR_DERIVE(derive) {
  p->phi0 = ORR_MATH(remainder)(p->phi0, ORR_R(2 * ORR_PI));
}

ORR_TERM_PLUGIN("harmonic-torsion",
                "Improper torsions: k/2 (phi - phi0)^2, with the difference taken the short way round",
                .derive = derive);
