/* device.c: opens and closes the CUDA device, and moves its arrays. */
#include "device.h"

#include <string.h>

orr_status cuda_open(void *instance, orr_context *context, orr_target *target) {
  cuda_device *self = instance;
  static uint64_t last_serial;
  self->context = context;
  self->serial = ++last_serial;
  if (target->is_profiled) self->timing = create_timing(context);
  target->is_gpu = true;
  ORR_TRY(gpu_open(context, target, &self->gpu));
  self->setting = (kernel_setting){.is_double = target->is_double, .timed = target->is_profiled};
  self->clock = gpu_allocate(self->gpu, sizeof *self->clock);
  if (target->is_profiled) self->times = gpu_allocate(self->gpu, TIME_BYTES);
  self->clock_value = -1;
  return self->clock && (self->times || !target->is_profiled)
             ? ORR_OK
             : orr->fail(context, "%s has no free memory", target->description);
}

void *cuda_allocate(void *instance, size_t bytes) {
  return gpu_allocate(((cuda_device *)instance)->gpu, bytes);
}

void cuda_release(void *instance, void *data) {
  gpu_release(((cuda_device *)instance)->gpu, data);
}

void *cuda_allocate_shared(void *instance, size_t bytes) {
  cuda_device *self = instance;
  void *data = gpu_allocate_shared(self->gpu, bytes);
  if (!data) return NULL;
  shared_memory *added = orr->allocate(self->context, 1, sizeof *added);
  *added = (shared_memory){data, self->shared};
  self->shared = added;
  return data;
}

/* The link that leads to it, which holds NULL if it is the GPU's own memory. */
static shared_memory **find_shared(cuda_device *self, const void *data) {
  shared_memory **link = &self->shared;
  while (*link && (*link)->data != data) link = &(*link)->next;
  return link;
}

void cuda_release_shared(void *instance, void *data) {
  cuda_device *self = instance;
  shared_memory **link = find_shared(self, data), *found = *link;
  if (!found) return;
  *link = found->next;
  gpu_release_shared(self->gpu, data);
  orr->release(self->context, found);
}

orr_status cuda_clear(void *instance, const orr_array *array) {
  cuda_device *self = instance;
  if (!*find_shared(self, array->data)) return gpu_clear(self->gpu, array->data, array->bytes);
  ORR_TRY(gpu_wait(self->gpu));
  memset(array->data, 0, array->bytes);
  return ORR_OK;
}

static orr_status copy_on_host(const cuda_device *self, void *to, const void *from, size_t bytes) {
  ORR_TRY(gpu_wait(self->gpu));
  if (bytes) memmove(to, from, bytes);
  return ORR_OK;
}

orr_status cuda_upload(void *instance, const orr_array *array, const void *bytes) {
  cuda_device *self = instance;
  return *find_shared(self, array->data) ? copy_on_host(self, array->data, bytes, array->bytes)
                                         : gpu_upload(self->gpu, array->data, bytes, array->bytes);
}

orr_status cuda_download(void *instance, const orr_array *array, void *bytes) {
  cuda_device *self = instance;
  return *find_shared(self, array->data) ? copy_on_host(self, bytes, array->data, array->bytes)
                                         : gpu_download(self->gpu, bytes, array->data, array->bytes);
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
