/* restricted-angle.c: an angle whose energy diverges in a straight line. */
#include "cosine.h"

#define PARAMETERS(X)              \
  X(k, "kJ/mol", "Force constant") \
  X(theta0, "rad", "Angle at rest")

ORR_ANGLE_FUNCTION(PARAMETERS) {
  return restricted_cosine(theta, p.k, p.theta0);
}

/* The function takes the cosine in the place of theta0. */
ORR_DERIVE(derive) {
  p->theta0 = orr_cos(p->theta0);
}

ORR_TERM_PLUGIN("restricted-angle", "Angles that never straighten: k/2 (cos theta - cos theta0)^2 / sin^2 theta",
                .derive = derive);
