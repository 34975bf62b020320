/* torsion-restraint.c: a flat-bottomed well for a dihedral. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                         \
  X(k, "kJ/mol/rad^2", "Force constant")      \
  X(phi0, "rad", "Middle of the flat bottom") \
  X(tolerance, "rad", "Half the width of the flat bottom")

ORR_DIHEDRAL_FUNCTION(PARAMETERS) {
  const orr_real pi = ORR_R(ORR_PI), turn = phi - p.phi0;
  const orr_real twist = turn > pi ? turn - 2 * pi : turn < -pi ? turn + 2 * pi : turn;
  const orr_real excess = twist - orr_max(-p.tolerance, orr_min(twist, p.tolerance));
  return orr_listed(ORR_R(0.5) * p.k * excess * excess, p.k * excess);
}

/* The function wraps by one turn at most. */
ORR_DERIVE(derive) {
  p->phi0 = ORR_MATH(remainder)(p->phi0, ORR_R(2 * ORR_PI));
}

ORR_TERM_PLUGIN("torsion-restraint",
                "Keeps a dihedral near phi0: k/2 (|phi - phi0| - tolerance)^2 beyond the tolerance", .derive = derive);
