/* fft.c: FFT nodes, by cuFFT. */
#include <string.h>

#include "gpu.h"
#include "libraries.h"

/* A plan has one work area, so it serves only transforms of one spectrum: those cannot run at the same time. */
struct fft_plan {
  fft_plan *next;
  int size[3];
  unsigned type;
  const void *spectrum;
  int handle;
};

static unsigned type_of(const gpu_node *node) {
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

orr_status find_fft_plan(gpu *device, const gpu_node *node, int *plan) {
  const int *size = node->fft.size;
  const unsigned type = type_of(node);
  for (const fft_plan *known = device->plans; known; known = known->next)
    if (known->type == type && known->spectrum == node->fft.spectrum &&
        !memcmp(known->size, size, sizeof known->size)) {
      *plan = known->handle;
      return ORR_OK;
    }
  if (!device->plans) ORR_TRY(load_cufft(device->context, device->newest_cuda, &device->cufft));
  ORR_TRY(CALL_FFT(device, node, cufftPlan3d, plan, size[0], size[1], size[2], type));
  fft_plan *added = orr->allocate(device->context, 1, sizeof *added);
  *added = (fft_plan){device->plans, {size[0], size[1], size[2]}, type, node->fft.spectrum, *plan};
  device->plans = added;
  return ORR_OK;
}

orr_status enqueue_fft(gpu *device, const gpu_node *node, int plan, nv_stream *stream) {
  void *values = node->fft.values, *spectrum = node->fft.spectrum;
  ORR_TRY(CALL_FFT(device, node, cufftSetStream, plan, stream));
  switch (type_of(node)) {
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
