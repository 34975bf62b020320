/* fft.c: FFT nodes, by cuFFT. */
#include <string.h>

#include "gpu.h"
#include "libraries.h"

/* A plan has one work area, so it serves only transforms of one spectrum: those cannot run at the same time. */
struct fft_plan {
  fft_plan *next;
  int size[3];
  unsigned type;
  orr_fft_axes axes;
  const void *spectrum;
  int handle;
};

static unsigned type_of(const gpu_node *node) {
  if (node->fft.axes == ORR_FFT_LINES) return node->fft.is_double ? NV_FFT_Z2Z : NV_FFT_C2C;
  if (node->fft.is_double) return node->fft.forward ? NV_FFT_D2Z : NV_FFT_Z2D;
  return node->fft.forward ? NV_FFT_R2C : NV_FFT_C2R;
}

static orr_status check_fft(const gpu *device, const gpu_node *node, const char *function, nv_result result) {
  if (!result) return ORR_OK;
  const int *size = node->fft.size;
  return orr->fail(device->context, "%s, for a mesh of %d x %d x %d: cuFFT error %u%s", function, size[0], size[1],
                   size[2], result, result == NV_FFT_NO_MEMORY ? " (out of memory)" : "");
}

#define CALL_FFT(device, node, function, ...) check_fft(device, node, #function, (device)->cufft.function(__VA_ARGS__))

static orr_status make_plan(gpu *device, const gpu_node *node, int *plan) {
  int size[3] = {node->fft.size[0], node->fft.size[1], node->fft.size[2]};
  const int lines = size[1] * (size[2] / 2 + 1), by_planes = node->fft.axes == ORR_FFT_PLANES;
  if (node->fft.axes == ORR_FFT_LINES)
    return CALL_FFT(device, node, cufftPlanMany, plan, 1, size, size, lines, 1, size, lines, 1, type_of(node), lines);
  return CALL_FFT(device, node, cufftPlanMany, plan, 3 - by_planes, size + by_planes, NULL, 1, 0, NULL, 1, 0,
                  type_of(node), by_planes ? size[0] : 1);
}

orr_status find_fft_plan(gpu *device, const gpu_node *node, int *plan) {
  const int *size = node->fft.size;
  const unsigned type = type_of(node);
  for (const fft_plan *known = device->plans; known; known = known->next)
    if (known->type == type && known->axes == node->fft.axes && known->spectrum == node->fft.spectrum &&
        !memcmp(known->size, size, sizeof known->size)) {
      *plan = known->handle;
      return ORR_OK;
    }
  if (!device->plans) ORR_TRY(load_cufft(device->context, device->newest_cuda, &device->cufft));
  ORR_TRY(make_plan(device, node, plan));
  fft_plan *added = orr->allocate(device->context, 1, sizeof *added);
  *added = (fft_plan){device->plans, {size[0], size[1], size[2]}, type, node->fft.axes, node->fft.spectrum, *plan};
  device->plans = added;
  return ORR_OK;
}

orr_status enqueue_fft(gpu *device, const gpu_node *node, int plan, nv_stream *stream) {
  void *values = node->fft.values, *spectrum = node->fft.spectrum;
  ORR_TRY(CALL_FFT(device, node, cufftSetStream, plan, stream));
  const int sign = node->fft.forward ? -1 : 1;
  switch (type_of(node)) {
  case NV_FFT_C2C: return CALL_FFT(device, node, cufftExecC2C, plan, spectrum, spectrum, sign);
  case NV_FFT_Z2Z: return CALL_FFT(device, node, cufftExecZ2Z, plan, spectrum, spectrum, sign);
  case NV_FFT_R2C: return CALL_FFT(device, node, cufftExecR2C, plan, values, spectrum);
  case NV_FFT_C2R: return CALL_FFT(device, node, cufftExecC2R, plan, spectrum, values);
  case NV_FFT_D2Z: return CALL_FFT(device, node, cufftExecD2Z, plan, values, spectrum);
  default: return CALL_FFT(device, node, cufftExecZ2D, plan, spectrum, values);
  }
}

void destroy_fft_plans(gpu *device) {
  while (device->plans) {
    fft_plan *plan = device->plans;
    device->plans = plan->next;
    device->cufft.cufftDestroy(plan->handle);
    orr->release(device->context, plan);
  }
}
