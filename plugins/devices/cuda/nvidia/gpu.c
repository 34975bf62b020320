/* gpu.c: opening an NVIDIA GPU, and loading kernels. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries.h"

enum { FIRST_ARCHITECTURE_OF_CUDA_13 = 75, FIRST_ARCHITECTURE_WITH_LONG_PARAMETERS = 70 };

orr_status check_call(const gpu *device, const char *function, nv_result result) {
  if (!result) return ORR_OK;
  const char *message = NULL;
  device->driver.cuGetErrorString(result, &message);
  return orr->fail(device->context, "%s: %s (CUDA error %u)", function, message ? message : "unknown error", result);
}

/* The driver itself hides the GPUs that CUDA_VISIBLE_DEVICES leaves out. */
int gpu_count(void) {
  nv_driver driver;
  int count = 0;
  return load_driver(&driver) && !driver.cuInit(0) && !driver.cuDeviceGetCount(&count) ? count : 0;
}

static int chosen_gpu;

void gpu_choose(int local_rank) {
  chosen_gpu = local_rank % (gpu_count() ?: 1);
}

size_t gpu_memory(void) {
  nv_driver driver;
  int handle = 0;
  size_t bytes = 0;
  return load_driver(&driver) && !driver.cuInit(0) && !driver.cuDeviceGet(&handle, chosen_gpu) &&
                 !driver.cuDeviceTotalMem_v2(&bytes, handle)
             ? bytes
             : 0;
}

static orr_status start_driver(gpu *device) {
  if (!load_driver(&device->driver))
    return orr->reject(device->context, NULL,
                       "there is no NVIDIA driver (libcuda.so.1). Install one, or use --device cpu");
  int release = 0;
  ORR_TRY(CALL(device, cuInit, 0));
  ORR_TRY(CALL(device, cuDriverGetVersion, &release));
  if (release < OLDEST_RELEASE)
    return orr->reject(device->context, NULL,
                       "the NVIDIA driver supports CUDA %d.%d, and 12.4 is needed. Install driver 550 or later, or use "
                       "--device cpu",
                       release / 1000, release % 1000 / 10);
  device->newest_cuda = release / 1000 < NEWEST_CUDA ? release / 1000 : NEWEST_CUDA;
  return CALL(device, cuDeviceGet, &device->handle, chosen_gpu);
}

static orr_status describe(gpu *device, orr_target *target) {
  char name[96] = "";
  int major = 0, minor = 0;
  ORR_TRY(CALL(device, cuDeviceGetName, name, sizeof name - 1, device->handle));
  ORR_TRY(CALL(device, cuDeviceGetAttribute, &major, NV_DEVICE_MAJOR, device->handle));
  ORR_TRY(CALL(device, cuDeviceGetAttribute, &minor, NV_DEVICE_MINOR, device->handle));
  ORR_TRY(CALL(device, cuDeviceGetAttribute, &target->multiprocessors, NV_DEVICE_MULTIPROCESSORS, device->handle));
  ORR_TRY(CALL(device, cuDeviceGetAttribute, &target->max_shared_bytes, NV_DEVICE_MAX_SHARED_BYTES, device->handle));
  device->compiler.architecture = 10 * major + minor;
  snprintf(target->description, sizeof target->description, "%s (sm_%d, %d multiprocessors)", name,
           device->compiler.architecture, target->multiprocessors);
  return ORR_OK;
}

static orr_status start(gpu *device, orr_target *target) {
  ORR_TRY(start_driver(device));
  ORR_TRY(describe(device, target));
  if (device->compiler.architecture < FIRST_ARCHITECTURE_OF_CUDA_13) device->newest_cuda = OLDEST_CUDA;
  ORR_TRY(open_compiler(device->context, device->newest_cuda, &device->compiler));

  ORR_TRY(CALL(device, cuDevicePrimaryCtxRetain, &device->primary, device->handle));
  ORR_TRY(CALL(device, cuCtxSetCurrent, device->primary));
  ORR_TRY(CALL(device, cuCtxGetStreamPriorityRange, &device->usual_priority, &device->urgent_priority));
  device->middle_priority = (device->usual_priority + device->urgent_priority) / 2;
  ORR_TRY(CALL(device, cuStreamCreateWithPriority, &device->stream, NV_STREAM_NON_BLOCKING, device->usual_priority));
  ORR_TRY(CALL(device, cuStreamCreateWithPriority, &device->urgent_stream, NV_STREAM_NON_BLOCKING,
               device->urgent_priority));
  return open_memory(device);
}

orr_status gpu_open(orr_context *context, orr_target *target, gpu **opened) {
  gpu *device = orr->allocate(context, 1, sizeof *device);
  device->context = context;
  const orr_status status = start(device, target);
  if (status != ORR_OK) gpu_close(device);
  *opened = status == ORR_OK ? device : NULL;
  return status;
}

/* Errors are ignored: they repeat one that an earlier call has reported. */
void gpu_close(gpu *device) {
  if (!device) return;
  const nv_driver *driver = &device->driver;
  if (device->stream) driver->cuStreamSynchronize(device->stream);
  close_queues(device);
  destroy_fft_plans(device);
  while (device->kernels) {
    gpu_kernel *kernel = device->kernels;
    device->kernels = kernel->next;
    if (kernel->module) driver->cuModuleUnload(kernel->module);
    orr->release(device->context, kernel);
  }
  close_memory(device);
  if (device->urgent_stream) driver->cuStreamDestroy_v2(device->urgent_stream);
  if (device->stream) driver->cuStreamDestroy_v2(device->stream);
  if (device->primary) driver->cuDevicePrimaryCtxRelease_v2(device->handle);
  orr->release(device->context, device);
}

size_t gpu_parameter_limit(const gpu *device) {
  return device->compiler.architecture >= FIRST_ARCHITECTURE_WITH_LONG_PARAMETERS ? 32764 : 4096;
}

orr_status allow_shared_bytes(gpu *device, const gpu_node *node) {
  gpu_kernel *kernel = node->kernel;
  if (node->shared_bytes <= kernel->shared_limit) return ORR_OK;
  ORR_TRY(CALL(device, cuFuncSetAttribute, kernel->function, NV_FUNCTION_MAX_DYNAMIC_SHARED_BYTES, node->shared_bytes));
  kernel->shared_limit = node->shared_bytes;
  return ORR_OK;
}

static orr_status load_kernel(gpu *device, gpu_program *program, blob cubin) {
  gpu_kernel *kernel = orr->allocate(device->context, 1, sizeof *kernel);
  kernel->next = device->kernels;
  program->kernel = device->kernels = kernel;
  ORR_TRY(CALL(device, cuModuleLoadData, &kernel->module, cubin.data));
  return CALL(device, cuModuleGetFunction, &kernel->function, kernel->module, program->name);
}

orr_status gpu_compile(gpu *device, gpu_program *programs, int count) {
  blob *cubins = orr->allocate(device->context, (size_t)count, sizeof *cubins);
  orr_status status = compile_cubins(&device->compiler, programs, count, cubins);
  for (int i = 0; i < count; i++) {
    if (status == ORR_OK) status = load_kernel(device, &programs[i], cubins[i]);
    free(cubins[i].data);
  }
  orr->release(device->context, cubins);
  return status;
}
