/* quartic-angle.c: a polynomial of degree 4 in an angle. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)                             \
  X(c0, "kJ/mol", "Constant")                     \
  X(c1, "kJ/mol/rad", "Coefficient of power 1")   \
  X(c2, "kJ/mol/rad^2", "Coefficient of power 2") \
  X(c3, "kJ/mol/rad^3", "Coefficient of power 3") \
  X(c4, "kJ/mol/rad^4", "Coefficient of power 4") \
  X(theta0, "rad", "Origin of the polynomial")

ORR_ANGLE_FUNCTION(PARAMETERS) {
  const orr_real x = theta - p.theta0;
  return orr_listed(p.c0 + x * (p.c1 + x * (p.c2 + x * (p.c3 + x * p.c4))),
                    p.c1 + x * (2 * p.c2 + x * (3 * p.c3 + x * 4 * p.c4)));
}

ORR_TERM_PLUGIN("quartic-angle", "Angles: the sum of cn (theta - theta0)^n for n from 0 to 4");
