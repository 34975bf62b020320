/* neck.c: computes the neck tables d0 and m0 from their definition in Mongan, Simmerling, McCammon, Case and Onufriev,
 * J. Chem. Theory Comput. 3, 156 (2007). The atom is at the origin, the other on the x axis, and the probe touches
 * both. */
#include "neck.h"

#include "layout.h"

#include <math.h>
#include <orrery/constants.h>
#include <stddef.h>

#define SPACING ((GREATEST_NECK_RADIUS - LEAST_NECK_RADIUS) / (NECK_KINDS - 2))

/* One arc of the neck's outline, turned about the x axis. By Gauss's theorem, the integral of 1 / (4 pi r^4) over a
 * solid of revolution is that of y (y dx - x dy) / (2 r^4) along its outline, anticlockwise. Simpson's rule. */
static double along_arc(double centre_x, double centre_y, double radius, double from, double to) {
  enum { INTERVALS = 128 };
  const double step = (to - from) / INTERVALS;
  double sum = 0;
  for (int k = 0; k <= INTERVALS; k++) {
    const double dx = -radius * sin(from + k * step), dy = radius * cos(from + k * step);
    const double x = centre_x + dy, y = centre_y - dx, r2 = x * x + y * y;
    const int weight = k == 0 || k == INTERVALS ? 1 : 2 + 2 * (k % 2);
    sum += weight * y * (y * dx - x * dy) / (2 * r2 * r2);
  }
  return sum * step / 3;
}

/* For spheres that do not overlap, and are too close for the probe to reach the axis. */
static double neck_integral(double radius, double other_radius, double distance) {
  const double near = radius + PROBE_RADIUS, far = other_radius + PROBE_RADIUS;
  const double x = (distance * distance + near * near - far * far) / (2 * distance), y = sqrt(near * near - x * x);
  const double angle = atan2(y, x), other_angle = atan2(y, distance - x);
  return along_arc(distance, 0, other_radius, ORR_PI, ORR_PI - other_angle) +
         along_arc(x, y, PROBE_RADIUS, -other_angle, angle - ORR_PI) + along_arc(0, 0, radius, angle, 0);
}

/* A ternary search. The peak lies within half a probe radius of contact. */
static neck_peak search_peak(double radius, double other_radius) {
  double low = radius + other_radius, high = low + PROBE_RADIUS / 2;
  while (high - low > 1e-8) {
    const double third = (high - low) / 3;
    if (neck_integral(radius, other_radius, low + third) < neck_integral(radius, other_radius, high - third))
      low += third;
    else
      high -= third;
  }
  return (neck_peak){low, neck_integral(radius, other_radius, low)};
}

int neck_kind_of(double radius) {
  const double kind = round((radius - LEAST_NECK_RADIUS) / SPACING) + 1;
  return kind >= 1 && kind < NECK_KINDS ? (int)kind : 0;
}

neck_peak find_neck_peak(int kind, int other_kind) {
  /* The published distances that depart from the definition by more than 3e-6 nm. The models were fitted with them. */
  static const struct {
    double radius, other_radius, distance;
  } published[] = {{0.12, 0.13, 0.277134}, {0.155, 0.17, 0.353662}, {0.2, 0.105, 0.345072}};
  neck_peak peak =
      search_peak(LEAST_NECK_RADIUS + (kind - 1) * SPACING, LEAST_NECK_RADIUS + (other_kind - 1) * SPACING);
  for (size_t k = 0; k < sizeof published / sizeof *published; k++)
    if (neck_kind_of(published[k].radius) == kind && neck_kind_of(published[k].other_radius) == other_kind)
      peak.distance = published[k].distance;
  return peak;
}
