/* harmonic-angle.c: a spring on the angle of three atoms. */
#include <orrery/kernel/listed.h>

#define PARAMETERS(X) X(k, "kJ/mol/rad^2", "Force constant") X(theta0, "rad", "Angle at rest")

ORR_ANGLE_FUNCTION(PARAMETERS) {
  const orr_real bend = theta - p.theta0, slope = p.k * bend;
  return orr_listed(ORR_R(0.5) * slope * bend, slope);
}

ORR_FUNCTION double rest(const double *row) {
  return row[term_column_theta0];
}

ORR_TERM_PLUGIN("harmonic-angle", "Angles: k/2 (theta - theta0)^2", .rest = rest);
