/* term.h: the energy of a cosine angle. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real k, cosine0;
} cosine_angle_parameters;

ORR_FUNCTION orr_listed_result cosine_angle(orr_real theta, cosine_angle_parameters p) {
  orr_real sine, cosine;
  orr_sincos(theta, &sine, &cosine);
  const orr_real bend = cosine - p.cosine0;
  return orr_listed(ORR_R(0.5) * p.k * bend * bend, -p.k * bend * sine);
}
ORR_ANGLE_TERM(cosine_angle, cosine_angle_parameters)
