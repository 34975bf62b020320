/* fit.h: the rotation that best lays one set of points on another, by Horn's method: its quaternion is the leading
 * eigenvector of a 4 x 4 matrix. Host code may include this after defining ORR_DOUBLE as 1. */
#ifndef ORRERY_KERNEL_FIT_H
#define ORRERY_KERNEL_FIT_H

#include <orrery/kernel/real.h>

typedef struct {
  orr_vec row[3]; /* it multiplies a column vector, and is never a reflection */
} orr_rotation;

typedef struct {
  orr_rotation rotation; /* of the moving points */
  double overlap;        /* the sum of their dot products with the fixed ones, once they are turned */
} orr_fit;

ORR_FUNCTION orr_vec orr_rotate(orr_rotation turn, orr_vec v) {
  return orr_vector(orr_dot(turn.row[0], v), orr_dot(turn.row[1], v), orr_dot(turn.row[2], v));
}

#define ORR_EACH_OF_FOUR(i, j)         \
  ORR_UNROLLED (int i = 0; i < 4; i++) \
    ORR_UNROLLED (int j = 0; j < 4; j++)

/* High powers of a positive matrix have only its leading eigenvector in their rows. This one has a trace of 1, and
 * that of its square shows how much of the others is left. */
ORR_FUNCTION void orr_leading_vector(orr_real matrix[4][4], orr_real vector[4]) {
  enum { MOST_SQUARINGS = 40 };
  orr_real trace = 0;
  ORR_ROLLED (int round = 0; round < MOST_SQUARINGS && trace < 1 - ORR_R(ORR_DOUBLE ? 1e-9 : 1e-4); round++) {
    orr_real square[4][4];
    ORR_EACH_OF_FOUR(i, j) {
      square[i][j] = j < i ? square[j][i]
                           : matrix[i][0] * matrix[j][0] + matrix[i][1] * matrix[j][1] + matrix[i][2] * matrix[j][2] +
                                 matrix[i][3] * matrix[j][3];
    }
    trace = square[0][0] + square[1][1] + square[2][2] + square[3][3];
    const orr_real scale = 1 / trace;
    ORR_EACH_OF_FOUR(i, j) matrix[i][j] = scale * square[i][j];
  }
  orr_real largest = matrix[0][0];
  ORR_EACH_OF_FOUR(i, j) {
    if (i == 0 || matrix[i][i] >= largest) largest = matrix[i][i], vector[j] = matrix[i][j];
  }
}

/* c[3 i + j] sums moving[i] * fixed[j] over the points, each about its set's centre. The search is in the working
 * precision; the overlap is at its maximum, and so has twice the digits. */
ORR_FUNCTION orr_fit orr_best_fit(const double c[9]) {
  const double horn[4][4] = {{c[0] + c[4] + c[8], c[5] - c[7], c[6] - c[2], c[1] - c[3]},
                             {c[5] - c[7], c[0] - c[4] - c[8], c[1] + c[3], c[6] + c[2]},
                             {c[6] - c[2], c[1] + c[3], c[4] - c[0] - c[8], c[5] + c[7]},
                             {c[1] - c[3], c[6] + c[2], c[5] + c[7], c[8] - c[0] - c[4]}};
  orr_real squares = ORR_R(1e-30), lifted[4][4], q[4];
  ORR_UNROLLED (int k = 0; k < 9; k++) squares += (orr_real)c[k] * (orr_real)c[k];
  const orr_real scale = orr_rsqrt(3 * squares); /* no eigenvalue's size is more than its inverse */
  ORR_EACH_OF_FOUR(i, j) lifted[i][j] = (scale * (orr_real)horn[i][j] + (i == j ? ORR_R(1) : ORR_R(0))) / 4;
  orr_leading_vector(lifted, q);

  double overlap = 0, norm = 0;
  ORR_EACH_OF_FOUR(i, j) overlap += (double)q[i] * horn[i][j] * (double)q[j];
  ORR_UNROLLED (int k = 0; k < 4; k++) norm += (double)q[k] * (double)q[k];
  const orr_real w = q[0], x = q[1], y = q[2], z = q[3], two = 2 / (orr_real)norm;
  const orr_fit fit = {{{{1 - two * (y * y + z * z), two * (x * y - w * z), two * (x * z + w * y)},
                         {two * (x * y + w * z), 1 - two * (x * x + z * z), two * (y * z - w * x)},
                         {two * (x * z - w * y), two * (y * z + w * x), 1 - two * (x * x + y * y)}}},
                       overlap / norm};
  return fit;
}

#endif
