/* compiler.h: turning programs into machine code for a GPU, with NVRTC and the cache. It needs no GPU. */
#ifndef CUDA_NVIDIA_COMPILER_H
#define CUDA_NVIDIA_COMPILER_H

#include "../driver.h"
#include "api.h"
#include "cache.h"

typedef struct {
  orr_context *context;
  nv_nvrtc nvrtc;
  int major, minor; /* NVRTC's version */
  int architecture; /* 90 for sm_90; the caller sets it */
  bool strict;      /* warnings are errors; the caller sets it */
} cubin_compiler;

/* Loads NVRTC from a major version of CUDA up to `newest`. */
orr_status open_compiler(orr_context *context, int newest, cubin_compiler *compiler);
/* Fills the zeroed `cubins`, which the caller frees even after a failure. If $ORRERY_DUMP_KERNELS names a folder, each
 * program is also written there, as NAME.cu and NAME.cubin. */
orr_status compile_cubins(const cubin_compiler *compiler, const gpu_program *programs, int count, blob *cubins);

#endif
