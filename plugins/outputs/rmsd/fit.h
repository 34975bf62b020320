/* fit.h: the rotation that best lays one set of points on another. */
#ifndef RMSD_FIT_H
#define RMSD_FIT_H

/* covariance[i][j] sums moving[i] * fixed[j] over the points, each about its set's mean. The rotation multiplies a
 * column vector, and is never a reflection. */
void best_rotation(const double covariance[3][3], double rotation[3][3]);

#endif
