/* cosine-angle.c: an angle that is harmonic in its cosine. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X)              \
  X(k, "kJ/mol", "Force constant") \
  X(theta0, "rad", "Angle at rest")

ORR_ANGLE_FUNCTION(PARAMETERS) {
  orr_real sine, cosine;
  orr_sincos(theta, &sine, &cosine);
  const orr_real bend = cosine - p.theta0;
  return orr_listed(ORR_R(0.5) * p.k * bend * bend, -p.k * bend * sine);
}

/* The function takes the cosine in the place of theta0. */
ORR_DERIVE(derive) {
  p->theta0 = orr_cos(p->theta0);
}

ORR_FUNCTION double rest(const double *row) {
  return row[term_column_theta0];
}

ORR_TERM_PLUGIN("cosine-angle", "Angles of GROMOS and Martini: k/2 (cos theta - cos theta0)^2", .derive = derive,
                .rest = rest);
