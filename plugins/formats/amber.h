/* amber.h: the units and box conventions that AMBER's files share. */
#ifndef FORMATS_AMBER_H
#define FORMATS_AMBER_H

#include <math.h>
#include <orrery/constants.h>
#include <stdbool.h>

#define NM_PER_ANGSTROM 0.1
#define KJ_PER_KCAL 4.184
#define AMBER_CHARGE_PER_E 18.2223
#define AMBER_VELOCITY_UNIT (20.455 * NM_PER_ANGSTROM) /* nm/ps */

/* Exact for a right angle, so that a rectangular box has no tilt at all. */
static inline double cosine_of_degrees(double angle) {
  return sin((90 - angle) * ORR_PI / 180);
}

/* From a, b, c in angstroms and alpha, beta, gamma in degrees. Returns false if they enclose no volume. */
static inline bool amber_box(const double cell[6], double box[3][3]) {
  for (int k = 0; k < 3; k++)
    if (cell[k] <= 0 || cell[3 + k] <= 0 || cell[3 + k] >= 180) return false;
  const double bx = cosine_of_degrees(cell[5]), by = sqrt(1 - bx * bx);
  const double cx = cosine_of_degrees(cell[4]), cy = (cosine_of_degrees(cell[3]) - bx * cx) / by;
  const double cz_squared = 1 - cx * cx - cy * cy;
  if (!(cz_squared > 1e-12)) return false;
  const double directions[3][3] = {{1, 0, 0}, {bx, by, 0}, {cx, cy, sqrt(cz_squared)}};
  for (int row = 0; row < 3; row++)
    for (int k = 0; k < 3; k++) box[row][k] = NM_PER_ANGSTROM * cell[row] * directions[row][k];
  return true;
}

#endif
