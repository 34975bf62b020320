/* device.c: opens and closes the CUDA device, and moves its arrays. */
#include "device.h"

orr_status cuda_open(void *instance, orr_context *context, orr_target *target) {
  cuda_device *self = instance;
  static uint64_t last_serial;
  self->context = context;
  self->serial = ++last_serial;
  self->setting = (kernel_setting){.is_double = target->is_double, .timed = target->is_profiled};
  if (target->is_profiled) self->timing = create_timing(context);
  target->is_gpu = true;
  ORR_TRY(gpu_open(context, target, &self->gpu));
  self->clock = gpu_allocate(self->gpu, sizeof *self->clock);
  self->times = gpu_allocate(self->gpu, TIME_BYTES);
  self->clock_value = -1;
  return self->clock && self->times ? ORR_OK : orr->fail(context, "%s has no free memory", target->description);
}

void *cuda_allocate(void *instance, size_t bytes) {
  return gpu_allocate(((cuda_device *)instance)->gpu, bytes);
}

void cuda_release(void *instance, void *data) {
  gpu_release(((cuda_device *)instance)->gpu, data);
}

orr_status cuda_clear(void *instance, const orr_array *array) {
  return gpu_clear(((cuda_device *)instance)->gpu, array->data, array->bytes);
}

orr_status cuda_upload(void *instance, const orr_array *array, const void *bytes) {
  return gpu_upload(((cuda_device *)instance)->gpu, array->data, bytes, array->bytes);
}

orr_status cuda_download(void *instance, const orr_array *array, void *bytes) {
  return gpu_download(((cuda_device *)instance)->gpu, bytes, array->data, array->bytes);
}

void cuda_forget(void *instance) {
  forget_graphs(instance);
  forget_plans(instance);
}

void cuda_destroy(void *instance) {
  cuda_device *self = instance;
  if (!self->gpu) return;
  if (self->timing) print_times(self);
  if (self->clock) gpu_release(self->gpu, self->clock);
  if (self->times) gpu_release(self->gpu, self->times);
  gpu_close(self->gpu);
}
