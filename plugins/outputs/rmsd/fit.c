/* fit.c: Horn's method. The best rotation's quaternion is the leading eigenvector of a 4 x 4 matrix. */
#include "fit.h"

#include <math.h>
#include <string.h>

enum { SQUARINGS = 40 };

static double trace(const double matrix[4][4]) {
  return matrix[0][0] + matrix[1][1] + matrix[2][2] + matrix[3][3];
}

/* High powers of a positive definite matrix have only its leading eigenvector in their columns. */
static void leading_vector(double matrix[4][4], double vector[4]) {
  for (int round = 0; round < SQUARINGS; round++) {
    const double scale = 1 / trace(matrix);
    double square[4][4] = {{0}};
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++)
        for (int k = 0; k < 4; k++) square[i][j] += scale * matrix[i][k] * (scale * matrix[j][k]);
    memcpy(matrix, square, sizeof square);
  }
  int best = 0;
  for (int k = 1; k < 4; k++)
    if (matrix[k][k] > matrix[best][best]) best = k;
  const double *row = matrix[best], length = hypot(hypot(row[0], row[1]), hypot(row[2], row[3]));
  for (int k = 0; k < 4; k++) vector[k] = row[k] / length;
}

void best_rotation(const double c[3][3], double rotation[3][3]) {
  double lift = 1e-30, q[4]; /* more than any eigenvalue's size */
  for (int k = 0; k < 9; k++) lift += 2 * fabs(c[k / 3][k % 3]);
  double horn[4][4] = {{lift + c[0][0] + c[1][1] + c[2][2], c[1][2] - c[2][1], c[2][0] - c[0][2], c[0][1] - c[1][0]},
                       {c[1][2] - c[2][1], lift + c[0][0] - c[1][1] - c[2][2], c[0][1] + c[1][0], c[2][0] + c[0][2]},
                       {c[2][0] - c[0][2], c[0][1] + c[1][0], lift - c[0][0] + c[1][1] - c[2][2], c[1][2] + c[2][1]},
                       {c[0][1] - c[1][0], c[2][0] + c[0][2], c[1][2] + c[2][1], lift - c[0][0] - c[1][1] + c[2][2]}};
  leading_vector(horn, q);
  const double w = q[0], x = q[1], y = q[2], z = q[3];
  const double turn[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                             {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                             {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}};
  memcpy(rotation, turn, sizeof turn);
}
