/* transforms.c: FFTW's serial plans, in either precision. They are estimated, so that no bit depends on a timing. */
#include "transforms.h"

#include <fftw3.h>
#include <string.h>

#define FFTW(transforms, name, plan) ((transforms)->is_double ? fftw_##name(plan) : fftwf_##name(plan))
#define FFTW_PLAN(transforms, name, ...)                                          \
  ((transforms)->is_double ? (void *)fftw_plan_##name(__VA_ARGS__, FFTW_ESTIMATE) \
                           : (void *)fftwf_plan_##name(__VA_ARGS__, FFTW_ESTIMATE))

bool pme_plan_transforms(pme_transforms *made, bool is_double, const int size[3], int count_y, void *spectrum) {
  const size_t points = (size_t)size[1] * (size_t)size[2], word = is_double ? sizeof(double) : sizeof(float);
  *made = (pme_transforms){.is_double = is_double,
                           .plane_points = points,
                           .charges = fftw_malloc(points * word),
                           .values = fftw_malloc(points * word),
                           .modes = fftw_malloc(2 * (size_t)mesh_mode_count(1, size[1], size[2]) * word)};
  if (!made->charges || !made->values || !made->modes) return false;
  memset(made->charges, 0, points * word);
  made->plane_plan[0] = FFTW_PLAN(made, dft_r2c, 2, size + 1, made->values, made->modes);
  made->plane_plan[1] = FFTW_PLAN(made, dft_c2r, 2, size + 1, made->modes, made->values);
  const int lines = mesh_mode_count(1, count_y, size[2]);
  for (int back = 0; back < 2; back++)
    made->line_plan[back] = FFTW_PLAN(made, many_dft, 1, size, lines, spectrum, NULL, lines, 1, spectrum, NULL, lines,
                                      1, back ? FFTW_BACKWARD : FFTW_FORWARD);
  return made->plane_plan[0] && made->plane_plan[1] && made->line_plan[0] && made->line_plan[1];
}

void pme_destroy_transforms(pme_transforms *transforms) {
  for (int back = 0; back < 2; back++) {
    FFTW(transforms, destroy_plan, transforms->plane_plan[back]);
    FFTW(transforms, destroy_plan, transforms->line_plan[back]);
  }
  fftw_free(transforms->charges);
  fftw_free(transforms->values);
  fftw_free(transforms->modes);
  *transforms = (pme_transforms){0};
}

static void take_narrow(int32_t *restrict charges, float *restrict values, size_t count, float unit) {
  for (size_t k = 0; k < count; k++) values[k] = (float)charges[k] * unit, charges[k] = 0;
}

static void take_wide(int64_t *restrict charges, double *restrict values, size_t count, double unit) {
  for (size_t k = 0; k < count; k++) values[k] = (double)charges[k] * unit, charges[k] = 0;
}

void pme_transform_plane(const pme_transforms *transforms, double scale) {
  if (transforms->is_double)
    take_wide(transforms->charges, transforms->values, transforms->plane_points, 1 / scale);
  else
    take_narrow(transforms->charges, transforms->values, transforms->plane_points, (float)(1 / scale));
  FFTW(transforms, execute, transforms->plane_plan[0]);
}

void pme_restore_plane(const pme_transforms *transforms) {
  FFTW(transforms, execute, transforms->plane_plan[1]);
}

void pme_transform_lines(const pme_transforms *transforms, bool forward) {
  FFTW(transforms, execute, transforms->line_plan[!forward]);
}
