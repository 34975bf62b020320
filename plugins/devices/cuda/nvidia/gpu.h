/* gpu.h: the state of an open NVIDIA GPU, which the files of this folder share. */
#ifndef CUDA_NVIDIA_GPU_H
#define CUDA_NVIDIA_GPU_H

#include "../driver.h"
#include "api.h"
#include "compiler.h"

typedef struct fft_plan fft_plan;

struct gpu_kernel {
  gpu_kernel *next;
  nv_module *module;
  nv_function *function;
  int shared_limit; /* bytes of dynamic shared memory that it has been allowed */
};

struct gpu {
  orr_context *context;
  nv_driver driver;
  nv_cufft cufft;
  cubin_compiler compiler;
  int handle;
  int newest_cuda; /* the last major version that serves both the driver and the GPU */
  int usual_priority, middle_priority, urgent_priority;
  nv_context *primary;
  nv_stream *stream;
  nv_stream *urgent_stream;      /* runs nothing: kernels captured from it take its priority */
  nv_stream *queues[GPU_QUEUES]; /* but the first, which is `stream` */
  nv_event *marks[GPU_MARKS];
  bool is_busy; /* the stream may have work left */
  char *bounce; /* pinned host memory for small copies */
  /* Small arrays lie side by side, so that one copy brings all of them to `mirror`. */
  char *slab, *mirror;
  size_t slab_used;
  uint64_t mirrored_at; /* the count of changes at which the two were equal; 0 for never */
  gpu_kernel *kernels;
  fft_plan *plans;
  nv_nvml nvml;
  nv_monitor *monitor; /* this GPU as the management library knows it; or NULL */
  bool has_sought_monitor;
};

/* Reports a result other than success. */
orr_status check_call(const gpu *device, const char *function, nv_result result);
#define CALL(device, function, ...) check_call(device, #function, (device)->driver.function(__VA_ARGS__))

/* To be called before a kernel node is launched or recorded. */
orr_status allow_shared_bytes(gpu *device, const gpu_node *node);
void close_queues(gpu *device);

/* memory.c */
orr_status open_memory(gpu *device);
void close_memory(gpu *device);
/* Work has been put in the stream, and may change any simulation's arrays. */
void note_work(gpu *device);

/* Puts the kernels of an FFT node into a stream. */
orr_status enqueue_fft(gpu *device, const gpu_node *node, int plan, nv_stream *stream);
/* Planning allocates, so it must come before the capture. */
orr_status find_fft_plan(gpu *device, const gpu_node *node, int *plan);
void destroy_fft_plans(gpu *device);

#endif
