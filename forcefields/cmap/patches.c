/* patches.c: the bicubic spline through a periodic grid, as the product of two periodic cubic splines. */
#include "patches.h"
#include "layout.h"

#include <math.h>

/* The four coefficients of each interval of the periodic spline through `size` values, `stride` words apart.
 * Coefficient k of interval i goes to cubics[i * interval_stride + k * power_stride].
 *
 * The slopes obey s[i-1] + 4 s[i] + s[i+1] = 3 (y[i+1] - y[i-1]), whose solution on an endless line is
 * s[i] = -3 sum over m > 0 of z^m (y[i+m] - y[i-m]) with z = sqrt(3) - 2. */
static void fit_spline(int64_t size, const double *values, int64_t stride, double *cubics, int64_t interval_stride,
                       int64_t power_stride) {
  enum { REACH = 30 }; /* z^30 is below the rounding of a double */
  for (int64_t i = 0; i < size; i++) {
    double slope[2] = {0, 0}, weight = -3;
    for (int64_t m = 1; m <= REACH; m++) {
      weight *= sqrt(3) - 2;
      for (int end = 0; end < 2; end++)
        slope[end] +=
            weight * (values[(i + end + m) % size * stride] - values[(i + end + m * (size - 1)) % size * stride]);
    }
    const double first = values[i * stride], rise = values[(i + 1) % size * stride] - first;
    const double cubic[4] = {first, slope[0], 3 * rise - 2 * slope[0] - slope[1], slope[0] + slope[1] - 2 * rise};
    for (int k = 0; k < 4; k++) cubics[i * interval_stride + k * power_stride] = cubic[k];
  }
}

void cmap_make_patches(orr_context *context, int size, const double *energies, double *patches) {
  const int64_t n = size;
  double *along_psi = orr->allocate(context, (size_t)(4 * n * n), sizeof *along_psi);
  for (int64_t i = 0; i < n; i++) fit_spline(n, energies + i * n, 1, along_psi + 4 * i * n, 4, 1);
  for (int64_t j = 0; j < n; j++)
    for (int power = 0; power < 4; power++)
      fit_spline(n, along_psi + 4 * j + power, 4 * n, patches + CMAP_PATCH_WORDS * j + power, CMAP_PATCH_WORDS * n, 4);
  orr->release(context, along_psi);
}
