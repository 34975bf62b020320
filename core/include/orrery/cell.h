/* cell.h: geometry of a periodic box on the host. Rows are a, b, c, with a along x and b in the xy plane. */
#ifndef ORRERY_CELL_H
#define ORRERY_CELL_H

#include <math.h>
#include <stdbool.h>

/* From ax, by, cz, bx, cx, cy: the order of the array "box". */
static inline void orr_cell_of_edges(const double edges[6], double box[3][3]) {
  box[0][0] = edges[0], box[0][1] = 0, box[0][2] = 0;
  box[1][0] = edges[3], box[1][1] = edges[1], box[1][2] = 0;
  box[2][0] = edges[4], box[2][1] = edges[5], box[2][2] = edges[2];
}

static inline double orr_cell_length(const double box[3][3], int axis) {
  return hypot(hypot(box[axis][0], box[axis][1]), box[axis][2]);
}

static inline bool orr_cell_is_skewed(const double box[3][3]) {
  return box[1][0] != 0 || box[2][0] != 0 || box[2][1] != 0;
}

static inline double orr_cell_volume(const double box[3][3]) {
  return box[0][0] * box[1][1] * box[2][2];
}

static inline void orr_cell_fractions(const double box[3][3], const double position[3], double fraction[3]) {
  fraction[2] = position[2] / box[2][2];
  fraction[1] = (position[1] - fraction[2] * box[2][1]) / box[1][1];
  fraction[0] = (position[0] - fraction[2] * box[2][0] - fraction[1] * box[1][0]) / box[0][0];
}

static inline void orr_cell_position(const double box[3][3], const double fraction[3], double position[3]) {
  for (int k = 0; k < 3; k++) position[k] = fraction[0] * box[0][k] + fraction[1] * box[1][k] + fraction[2] * box[2][k];
}

/* The distance between the two faces that box vector `axis` joins. */
static inline double orr_cell_width(const double box[3][3], int axis) {
  double squares = 0;
  for (int k = 0; k < 3; k++) {
    double unit[3] = {k == 0, k == 1, k == 2}, fraction[3];
    orr_cell_fractions(box, unit, fraction);
    squares += fraction[axis] * fraction[axis];
  }
  return 1 / sqrt(squares);
}

static inline double orr_cell_least_width(const double box[3][3]) {
  return fmin(orr_cell_width(box, 0), fmin(orr_cell_width(box, 1), orr_cell_width(box, 2)));
}

/* From `from` to the image of `to` that is nearest, if any lies within half the box's least width. */
static inline void orr_cell_separation(const double box[3][3], const double to[3], const double from[3],
                                       double separation[3]) {
  double plain[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]}, fraction[3];
  orr_cell_fractions(box, plain, fraction);
  for (int k = 0; k < 3; k++) fraction[k] -= rint(fraction[k]);
  orr_cell_position(box, fraction, separation);
}

#endif
