/* layout.h: the grid of metadynamics, as the host and the operations see it. */
#ifndef METADYNAMICS_LAYOUT_H
#define METADYNAMICS_LAYOUT_H

enum { MAX_AXES = 3 };
enum { FAULT_OFF_GRID = 1 }; /* its amount is the axis */

/* An axis that is not periodic has a spare point beyond each end, for the interpolation. The last axis runs fastest. */
typedef struct {
  double first, spacing; /* of the points, spare ones included */
  double size;           /* their number */
  double width, period;
} grid_axis;

/* With V the bias and b = 1 / (bias_factor - 1), c(t) is kT times the difference of the first two. */
typedef struct {
  double log_biased; /* of the mean of exp((1 + b) V / kT) over the grid */
  double log_plain;  /* the same with b V / kT */
  double work;
} hill_totals;

#endif
