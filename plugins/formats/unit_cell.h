/* unit_cell.h: a box as lengths and angles, for writing. amber.h has the way back. */
#ifndef FORMATS_UNIT_CELL_H
#define FORMATS_UNIT_CELL_H

#include <math.h>
#include <orrery/cell.h>
#include <orrery/constants.h>

#define ANGSTROMS_PER_NM 10.0

typedef struct {
  double lengths[3];             /* a, b, c in angstroms */
  double cosines[3], degrees[3]; /* of alpha, beta, gamma */
} unit_cell;

static inline double degrees_of_cosine(double cosine) {
  return 90 - asin(cosine) * 180 / ORR_PI;
}

static inline unit_cell unit_cell_of(const double box[3][3]) {
  unit_cell cell;
  double lengths[3];
  for (int k = 0; k < 3; k++) lengths[k] = orr_cell_length(box, k);
  for (int k = 0; k < 3; k++) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    cell.lengths[k] = ANGSTROMS_PER_NM * lengths[k];
    cell.cosines[k] =
        (box[i][0] * box[j][0] + box[i][1] * box[j][1] + box[i][2] * box[j][2]) / (lengths[i] * lengths[j]);
    cell.degrees[k] = degrees_of_cosine(cell.cosines[k]);
  }
  return cell;
}

#endif
