/* pieces.c: interpolates tables as DYNAMO and LAMMPS do. Potentials were fitted with these rules, and an ordinary
 * spline would change their forces by up to a part in 1,000. */
#include "tables.h"

#include <math.h>

/* Per interval: a central difference over five points, or over as many as the table's ends leave. */
static double slope_at(const double *values, int count, int point) {
  const double *y = values + point;
  if (point == 0) return y[1] - y[0];
  if (point == count - 1) return y[0] - y[-1];
  if (point == 1 || point == count - 2) return (y[1] - y[-1]) / 2;
  return (y[-2] - y[2] + 8 * (y[1] - y[-1])) / 12;
}

void fit_pieces(const double *values, int count, double scale, double (*pieces)[4]) {
  for (int point = 0; point < count; point++) {
    const bool is_last = point == count - 1;
    const double slope = slope_at(values, count, point), rise = is_last ? slope : values[point + 1] - values[point];
    const double next_slope = is_last ? slope : slope_at(values, count, point + 1);
    pieces[point][0] = scale * values[point];
    pieces[point][1] = scale * slope;
    pieces[point][2] = scale * (2 * (rise - slope) + (rise - next_slope));
    pieces[point][3] = scale * ((slope - rise) + (next_slope - rise));
  }
}

/* By the cubic through the four nearest points. Past the end the last value holds. */
double *resample(orr_context *context, const double *values, grid from, grid to) {
  double *result = orr->allocate(context, (size_t)to.count, sizeof *result);
  for (int point = 0; point < to.count; point++) {
    const double place = fmin(point * (to.spacing / from.spacing), from.count - 1);
    const int first = (int)fmax(0, fmin(floor(place) - 1, from.count - 4));
    for (int k = 0; k < 4; k++) {
      double weight = 1;
      for (int other = 0; other < 4; other++) weight *= other == k ? 1 : (place - first - other) / (k - other);
      result[point] += weight * values[first + k];
    }
  }
  return result;
}
