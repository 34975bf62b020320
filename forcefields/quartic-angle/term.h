/* term.h: the energy of a quartic angle. */
#include <orrery/kernel/listed.h>

typedef struct ORR_ALIGNED(2 * sizeof(orr_real)) {
  orr_real c0, c1, c2, c3, c4, theta0;
} quartic_angle_parameters;

ORR_FUNCTION orr_listed_result quartic_angle(orr_real theta, quartic_angle_parameters p) {
  const orr_real x = theta - p.theta0;
  return orr_listed(p.c0 + x * (p.c1 + x * (p.c2 + x * (p.c3 + x * p.c4))),
                    p.c1 + x * (2 * p.c2 + x * (3 * p.c3 + x * 4 * p.c4)));
}
ORR_ANGLE_TERM(quartic_angle, quartic_angle_parameters)
