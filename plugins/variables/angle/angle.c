/* angle.c: the angle at the second of three points. */
#include <orrery/kernel/variable.h>

ORR_POINTS_FUNCTION(3, ORR_POINTS_FIELDS) {
  return orr_measure_angle(chain.link[0], chain.link[1]);
}

ORR_POINTS_PLUGIN("angle", "The angle at the second of three points, from 0 to pi", .unit = "rad");
