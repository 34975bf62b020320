/* amber.h: the units and box conventions that AMBER's files share. */
#ifndef FORMATS_AMBER_H
#define FORMATS_AMBER_H

#include "angstrom.h"

#include <math.h>
#include <orrery/cell.h>
#include <orrery/constants.h>

#define AMBER_CHARGE_PER_E 18.2223
#define CHAMBER_COULOMB 332.0716                       /* the square of chamber's unit of charge */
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

#define NO_VOLUME_FORMAT "expected a box, but lengths %g, %g, %g and angles %g, %g, %g enclose no volume"

/* Gives the system the box of a coordinate file. Returns false if it has no volume. */
static inline bool take_box(orr_context *context, const char *path, const double cell[6], orr_system *system) {
  if (!amber_box(cell, system->box)) return false;
  if (!system->periodic)
    orr->note(context, "%s has a box and the topology has none: the system is periodic, in that box", path);
  system->periodic = true;
  return true;
}

/* Whether a coordinate file may do without a box. One with velocities comes from dynamics, which may have changed the
 * box since the topology was written. */
static inline bool keep_topology_box(orr_context *context, const char *path, const orr_system *system) {
  if (!system->periodic) return true;
  if (system->velocity || orr_cell_volume(system->box) == 0) return false;
  orr->note(context, "%s has no box: using the topology's, which is right only if the volume has not changed", path);
  return true;
}

/* `head` is the start of a file, and ends with a NUL. */
static inline bool is_netcdf(const char *head) {
  return (!strncmp(head, "CDF", 3) && head[3] >= 1 && head[3] <= 5) || !strncmp(head, "\x89HDF", 4);
}

#endif
