/* term.h: the energy of a harmonic angle. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, theta0;
} angle_parameters;

ORR_FUNCTION orr_listed_result harmonic_angle(orr_real theta, angle_parameters p) {
  const orr_real bend = theta - p.theta0, slope = p.k * bend;
  return orr_listed(ORR_R(0.5) * slope * bend, slope);
}
ORR_ANGLE_TERM(harmonic_angle, angle_parameters)
