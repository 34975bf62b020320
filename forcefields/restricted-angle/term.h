/* term.h: the energy of a restricted bending term. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, cosine0;
} restricted_angle_parameters;

ORR_FUNCTION orr_listed_result restricted_angle(orr_real theta, restricted_angle_parameters p) {
  orr_real sine, cosine;
  orr_sincos(theta, &sine, &cosine);
  const orr_real inverse_sine = 1 / orr_max(sine, ORR_R(1e-6)); /* finite in a straight line */
  const orr_real bend = (cosine - p.cosine0) * inverse_sine;
  return orr_listed(ORR_R(0.5) * p.k * bend * bend, -p.k * bend * (1 + bend * cosine * inverse_sine));
}
ORR_ANGLE_TERM(restricted_angle, restricted_angle_parameters)
