/* fft.c: 3D transforms by FFTW: one pass over the planes of constant x, and one over bundles of lines along x. */
#include "fft.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

enum { BUNDLE = 32, FFTW_ALIGNMENT = 16 };

struct cpu_fft {
  cpu_fft *next;
  int size[3];
  bool forward, is_double;
  orr_fft_axes axes;
  void *plane, *bundle, *last_bundle;
};

/* Calls a function of FFTW in the precision of `plans`. */
#define FFTW(plans, name, ...) ((plans)->is_double ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))
#define FFTW_PLAN(plans, name, ...) \
  ((plans)->is_double ? (void *)fftw_plan_##name(__VA_ARGS__) : (void *)fftwf_plan_##name(__VA_ARGS__))

static int line_count(const int size[3]) {
  return size[1] * (size[2] / 2 + 1);
}

static int bundle_count(const int size[3]) {
  return (line_count(size) + BUNDLE - 1) / BUNDLE;
}

static size_t real_bytes(const cpu_fft *plans) {
  return plans->is_double ? sizeof(double) : sizeof(float);
}

static size_t value_plane_bytes(const cpu_fft *plans) {
  return real_bytes(plans) * (size_t)plans->size[1] * (size_t)plans->size[2];
}

static size_t spectrum_plane_bytes(const cpu_fft *plans) {
  return 2 * real_bytes(plans) * (size_t)line_count(plans->size);
}

static void *plan_plane(const cpu_fft *plans, void *values, void *spectrum) {
  const bool aligned = (value_plane_bytes(plans) | spectrum_plane_bytes(plans)) % FFTW_ALIGNMENT == 0;
  const unsigned flags = FFTW_ESTIMATE | (aligned ? 0 : FFTW_UNALIGNED);
  return plans->forward ? FFTW_PLAN(plans, dft_r2c, 2, plans->size + 1, values, spectrum, flags)
                        : FFTW_PLAN(plans, dft_c2r, 2, plans->size + 1, spectrum, values, flags);
}

static void *plan_bundle(const cpu_fft *plans, void *spectrum, int lines) {
  const int stride = line_count(plans->size), sign = plans->forward ? FFTW_FORWARD : FFTW_BACKWARD;
  return FFTW_PLAN(plans, many_dft, 1, plans->size, lines, spectrum, NULL, stride, 1, spectrum, NULL, stride, 1, sign,
                   FFTW_ESTIMATE);
}

static const cpu_fft *find(const cpu_fft *list, const orr_fft *fft) {
  while (list && (list->forward != fft->forward || list->axes != fft->axes ||
                  memcmp(list->size, fft->size, sizeof fft->size) != 0))
    list = list->next;
  return list;
}

bool fft_prepare(cpu_fft **list, const orr_fft *fft, bool is_double) {
  if (find(*list, fft)) return true;
  cpu_fft *plans = malloc(sizeof *plans);
  if (!plans) return false;
  *plans = (cpu_fft){.next = *list, .forward = fft->forward, .is_double = is_double, .axes = fft->axes};
  memcpy(plans->size, fft->size, sizeof fft->size);
  const int lines = line_count(fft->size);
  *list = plans;
  if (fft->axes != ORR_FFT_LINES && !(plans->plane = plan_plane(plans, fft->values->data, fft->spectrum->data)))
    return false;
  if (fft->axes == ORR_FFT_PLANES) return true;
  plans->bundle = plan_bundle(plans, fft->spectrum->data, lines < BUNDLE ? lines : BUNDLE);
  plans->last_bundle = plan_bundle(plans, fft->spectrum->data, (lines - 1) % BUNDLE + 1);
  return plans->bundle && plans->last_bundle;
}

void fft_destroy(cpu_fft *list) {
  while (list) {
    cpu_fft *next = list->next;
    FFTW(list, destroy_plan, list->plane);
    FFTW(list, destroy_plan, list->bundle);
    FFTW(list, destroy_plan, list->last_bundle);
    free(list);
    list = next;
  }
}

static bool is_plane_pass(const orr_fft *fft, int pass) {
  return fft->axes == ORR_FFT_WHOLE ? pass == (fft->forward ? 0 : 1) : fft->axes == ORR_FFT_PLANES;
}

int fft_pass_count(const orr_fft *fft) {
  return fft->axes == ORR_FFT_WHOLE ? 2 : 1;
}

int fft_task_count(const orr_fft *fft, int pass) {
  return is_plane_pass(fft, pass) ? fft->size[0] : bundle_count(fft->size);
}

static void transform_plane(const cpu_fft *plans, const orr_fft *fft, int plane) {
  void *values = (char *)fft->values->data + value_plane_bytes(plans) * (size_t)plane;
  void *spectrum = (char *)fft->spectrum->data + spectrum_plane_bytes(plans) * (size_t)plane;
  if (fft->forward)
    FFTW(plans, execute_dft_r2c, plans->plane, values, spectrum);
  else
    FFTW(plans, execute_dft_c2r, plans->plane, spectrum, values);
}

static void transform_bundle(const cpu_fft *plans, const orr_fft *fft, int bundle) {
  void *lines = (char *)fft->spectrum->data + 2 * real_bytes(plans) * BUNDLE * (size_t)bundle;
  FFTW(plans, execute_dft, bundle + 1 < bundle_count(fft->size) ? plans->bundle : plans->last_bundle, lines, lines);
}

void fft_run_task(const cpu_fft *list, const orr_fft *fft, int pass, int task) {
  (is_plane_pass(fft, pass) ? transform_plane : transform_bundle)(find(list, fft), fft, task);
}
