/* my-plugin.c: a term on angles. This one is harmonic in the cosine; put your own in its place.
 *
 * The function runs on the CPU and the GPU, inside loops that see to the geometry, the forces and the virial. Compute
 * in orr_real, write literals as ORR_R(0.5), and call orr_exp, orr_log, orr_sqrt, orr_cos and so on. */
#include <orrery/kernel/listed.h>

/* Name, unit and help. A run file may give them in any unit. */
#define PARAMETERS(X) X(k, "kJ/mol", "Force constant") X(theta0, "rad", "Angle at rest")

/* It sees theta (rad) and the parameters p, and returns U and dU/dtheta. */
ORR_ANGLE_FUNCTION(PARAMETERS) {
  const orr_real bend = orr_cos(theta) - orr_cos(p.theta0);
  return orr_listed(p.k * bend * bend / 2, -p.k * bend * orr_sin(theta));
}

ORR_TERM_PLUGIN("my-plugin", "Angles: k/2 (cos theta - cos theta0)^2");
