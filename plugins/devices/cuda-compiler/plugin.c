/* plugin.c: the CUDA device with a driver that compiles kernels and launches none. With it, `orrery plugin test`
 * finds errors in device code on a machine with no GPU. */
#include <orrery/plugin.h>

#include "device.h"
#include "nvidia/compiler.h"
#include "nvidia/libraries.h"

#include <stdlib.h>
#include <string.h>

/* What kernels are planned and compiled for. */
enum { ARCHITECTURE = 80, MULTIPROCESSORS = 108, MAX_SHARED_BYTES = 163 * 1024 };

struct gpu {
  cubin_compiler compiler;
};

bool gpu_read_clock(gpu *device, gpu_clock *clock) {
  (void)device, (void)clock;
  return false;
}

orr_status gpu_open(orr_context *context, orr_target *target, gpu **opened) {
  gpu *device = orr->allocate(context, 1, sizeof *device);
  ORR_TRY(open_compiler(context, NEWEST_CUDA, &device->compiler));
  device->compiler.architecture = ARCHITECTURE;
  target->multiprocessors = MULTIPROCESSORS;
  target->max_shared_bytes = MAX_SHARED_BYTES;
  snprintf(target->description, sizeof target->description, "NVRTC alone, which computes nothing");
  *opened = device;
  return ORR_OK;
}

void gpu_close(gpu *device) {
  (void)device;
}

size_t gpu_parameter_limit(const gpu *device) {
  (void)device;
  return sizeof(kernel_parameters);
}

void *gpu_allocate(gpu *device, size_t bytes) {
  (void)device;
  return malloc(bytes);
}

void gpu_release(gpu *device, void *data) {
  (void)device;
  free(data);
}

void *gpu_allocate_shared(gpu *device, size_t bytes) {
  return gpu_allocate(device, bytes);
}

void gpu_release_shared(gpu *device, void *data) {
  gpu_release(device, data);
}

orr_status gpu_clear(gpu *device, void *data, size_t bytes) {
  (void)device;
  memset(data, 0, bytes);
  return ORR_OK;
}

orr_status gpu_upload(gpu *device, void *data, const void *host, size_t bytes) {
  (void)device;
  memcpy(data, host, bytes);
  return ORR_OK;
}

orr_status gpu_download(gpu *device, void *host, const void *data, size_t bytes) {
  return gpu_upload(device, host, data, bytes);
}

orr_status gpu_wait(gpu *device) {
  (void)device;
  return ORR_OK;
}

orr_status gpu_fetch_ahead(gpu *device, gpu *owner) {
  (void)device, (void)owner;
  return ORR_OK;
}

orr_status gpu_compile(gpu *device, gpu_program *programs, int count) {
  orr_context *context = device->compiler.context;
  blob *cubins = orr->allocate(context, (size_t)count, sizeof *cubins);
  const orr_status status = compile_cubins(&device->compiler, programs, count, cubins);
  for (int k = 0; k < count; k++) {
    programs[k].kernel = (gpu_kernel *)device; /* anything but NULL */
    free(cubins[k].data);
  }
  orr->release(context, cubins);
  return status;
}

orr_status gpu_record(gpu *device, const gpu_node *nodes, int count, gpu_graph **graph) {
  (void)nodes, (void)count;
  *graph = (gpu_graph *)device;
  return ORR_OK;
}

orr_status gpu_launch(gpu *device, gpu_graph *graph) {
  (void)device, (void)graph;
  return ORR_OK;
}

void gpu_discard(gpu *device, gpu_graph *graph) {
  (void)device, (void)graph;
}

orr_status gpu_enqueue(gpu *device, int queue, const gpu_node *node) {
  (void)device, (void)queue, (void)node;
  return ORR_OK;
}

orr_status gpu_mark(gpu *device, int queue, int mark) {
  (void)device, (void)queue, (void)mark;
  return ORR_OK;
}

orr_status gpu_follow(gpu *device, int queue, int mark) {
  (void)device, (void)queue, (void)mark;
  return ORR_OK;
}

orr_status gpu_await(gpu *device, int mark) {
  (void)device, (void)mark;
  return ORR_OK;
}

static bool is_tested(const orr_launch *launch) {
  const char *name = getenv("ORRERY_TESTED_PLUGIN");
  for (int k = 0; name && k < launch->op_count; k++)
    if (!strcmp(launch->ops[k].plugin, name)) return true;
  return false;
}

/* Hands on only the launches with an operation of the tested plugin, since compiling the rest takes seconds. */
static orr_status run(void *self, int64_t first_step, const orr_plan *const *plans, int count) {
  orr_context *context = ((cuda_device *)self)->context;
  for (int step = 0; step < count; step++) {
    if (step && plans[step] == plans[step - 1]) continue;
    orr_plan *part = orr->allocate(context, 1, sizeof *part);
    orr_launch *launches = orr->allocate(context, (size_t)plans[step]->launch_count, sizeof *launches);
    part->launches = launches;
    for (int k = 0; k < plans[step]->launch_count; k++) {
      launches[part->launch_count] = plans[step]->launches[k];
      launches[part->launch_count].after = 0;
      part->launch_count += is_tested(&plans[step]->launches[k]);
    }
    if (part->launch_count) ORR_TRY(cuda_run(self, first_step + step, (const orr_plan *const[]){part}, 1));
  }
  return ORR_OK;
}

static const orr_device device = {.rank = -1,
                                  .open = cuda_open,
                                  .allocate = cuda_allocate,
                                  .release = cuda_release,
                                  .clear = cuda_clear,
                                  .upload = cuda_upload,
                                  .download = cuda_download,
                                  .run = run,
                                  .forget = cuda_forget};

ORR_PLUGIN(.name = "cuda-compiler", .summary = "Compiles the CUDA kernels, and runs none", .interface = &device,
           CUDA_PLUGIN_FIELDS);
