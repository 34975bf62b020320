/* kernel.h: CUDA programs compiled for this CPU. */
#ifndef TEST_GPU_KERNEL_H
#define TEST_GPU_KERNEL_H

#include <limits.h>

#include "block.h"
#include "driver.h"

struct gpu_kernel {
  gpu_kernel *next;
  char name[128];
  char source_path[PATH_MAX], library_path[PATH_MAX]; /* in the cache */
  void *library;
  const test_program *program;
};

/* Gives each program its kernel, and adds those to a list. If $ORRERY_TEST_NVRTC lists architectures, as in
 * "sm_75,sm_90", the programs must also pass NVRTC for them without a warning. */
orr_status build_kernels(orr_context *context, gpu_program *programs, int count, gpu_kernel **list);
void unload_kernels(orr_context *context, gpu_kernel *list);

#endif
