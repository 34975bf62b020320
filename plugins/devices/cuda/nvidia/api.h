/* api.h: the parts of NVIDIA's binary interfaces that the device uses, so that it builds without a CUDA toolkit.
 * Functions go by their versioned symbols, and enumerations are unsigned. tests/unit/cuda_abi.c checks all but NVML. */
#ifndef CUDA_NVIDIA_API_H
#define CUDA_NVIDIA_API_H

#include <stddef.h>
#include <stdint.h>

typedef unsigned nv_result; /* 0 is success, in all the libraries */
typedef unsigned long long nv_address;
typedef struct nv_context nv_context;
typedef struct nv_stream nv_stream;
typedef struct nv_event nv_event;
typedef struct nv_module nv_module;
typedef struct nv_function nv_function;
typedef struct nv_graph nv_graph;
typedef struct nv_node nv_node;
typedef struct nv_executable nv_executable;
typedef struct nv_program nv_program;
typedef struct nv_monitor nv_monitor;
typedef struct nv_complex nv_complex;
typedef struct nv_double_complex nv_double_complex;

enum {
  NV_DEVICE_MULTIPROCESSORS = 16,
  NV_DEVICE_MAJOR = 75,
  NV_DEVICE_MINOR = 76,
  NV_DEVICE_MAX_SHARED_BYTES = 97,
  NV_STREAM_NON_BLOCKING = 1,
  NV_EVENT_UNTIMED = 2,
  NV_FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8,
  NV_LAUNCH_PRIORITY = 8,
  NV_USE_NODE_PRIORITY = 8,
  NV_CAPTURE_RELAXED = 2,
  NV_PORT_PROGRAMMATIC = 1,
  NV_EDGE_PROGRAMMATIC = 1,
  NV_FFT_C2C = 0x29,
  NV_FFT_Z2Z = 0x69,
  NV_FFT_R2C = 0x2a,
  NV_FFT_C2R = 0x2c,
  NV_FFT_D2Z = 0x6a,
  NV_FFT_Z2D = 0x6c,
  NV_FFT_NO_MEMORY = 2,
  NV_CLOCK_SM = 1,
  NV_THROTTLE_SETTING = 0x02,
  NV_THROTTLE_POWER = 0x04 | 0x80,
  NV_THROTTLE_HARDWARE = 0x08,
  NV_THROTTLE_HEAT = 0x20 | 0x40,
};

typedef struct {
  nv_function *function;
  unsigned grid[3], block[3], shared_bytes;
  void **parameters;
  void *extra, *kernel, *context;
} nv_kernel_node;

typedef struct {
  unsigned char from_port, to_port, type, reserved[5];
} nv_edge;

typedef union {
  uint64_t padding[8];
  int priority;
} nv_launch_attribute;

/* The lists hold X(result, symbol, parameters...). */
#define NV_DRIVER_FUNCTIONS(X)                                                                                      \
  X(nv_result, cuInit, unsigned)                                                                                    \
  X(nv_result, cuDriverGetVersion, int *)                                                                           \
  X(nv_result, cuGetErrorString, nv_result, const char **)                                                          \
  X(nv_result, cuDeviceGetCount, int *)                                                                             \
  X(nv_result, cuDeviceGet, int *, int)                                                                             \
  X(nv_result, cuDeviceGetName, char *, int, int)                                                                   \
  X(nv_result, cuDeviceTotalMem_v2, size_t *, int)                                                                  \
  X(nv_result, cuDeviceGetPCIBusId, char *, int, int)                                                               \
  X(nv_result, cuDeviceGetAttribute, int *, unsigned, int)                                                          \
  X(nv_result, cuDevicePrimaryCtxRetain, nv_context **, int)                                                        \
  X(nv_result, cuDevicePrimaryCtxRelease_v2, int)                                                                   \
  X(nv_result, cuCtxSetCurrent, nv_context *)                                                                       \
  X(nv_result, cuCtxGetStreamPriorityRange, int *, int *)                                                           \
  X(nv_result, cuStreamCreateWithPriority, nv_stream **, unsigned, int)                                             \
  X(nv_result, cuStreamSynchronize, nv_stream *)                                                                    \
  X(nv_result, cuStreamDestroy_v2, nv_stream *)                                                                     \
  X(nv_result, cuStreamWaitEvent, nv_stream *, nv_event *, unsigned)                                                \
  X(nv_result, cuEventCreate, nv_event **, unsigned)                                                                \
  X(nv_result, cuEventRecord, nv_event *, nv_stream *)                                                              \
  X(nv_result, cuEventSynchronize, nv_event *)                                                                      \
  X(nv_result, cuEventDestroy_v2, nv_event *)                                                                       \
  X(nv_result, cuMemAlloc_v2, nv_address *, size_t)                                                                 \
  X(nv_result, cuMemGetInfo_v2, size_t *, size_t *)                                                                 \
  X(nv_result, cuMemFree_v2, nv_address)                                                                            \
  X(nv_result, cuMemAllocHost_v2, void **, size_t)                                                                  \
  X(nv_result, cuMemFreeHost, void *)                                                                               \
  X(nv_result, cuMemsetD8Async, nv_address, unsigned char, size_t, nv_stream *)                                     \
  X(nv_result, cuMemcpyAsync, nv_address, nv_address, size_t, nv_stream *)                                          \
  X(nv_result, cuMemcpyHtoDAsync_v2, nv_address, const void *, size_t, nv_stream *)                                 \
  X(nv_result, cuMemcpyDtoHAsync_v2, void *, nv_address, size_t, nv_stream *)                                       \
  X(nv_result, cuModuleLoadData, nv_module **, const void *)                                                        \
  X(nv_result, cuModuleGetFunction, nv_function **, nv_module *, const char *)                                      \
  X(nv_result, cuModuleUnload, nv_module *)                                                                         \
  X(nv_result, cuFuncSetAttribute, nv_function *, unsigned, int)                                                    \
  X(nv_result, cuLaunchKernel, nv_function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    nv_stream *, void **, void **)                                                                                  \
  X(nv_result, cuGraphCreate, nv_graph **, unsigned)                                                                \
  X(nv_result, cuGraphDestroy, nv_graph *)                                                                          \
  X(nv_result, cuGraphAddKernelNode_v2, nv_node **, nv_graph *, nv_node *const *, size_t, const nv_kernel_node *)   \
  X(nv_result, cuGraphKernelNodeSetAttribute, nv_node *, unsigned, const nv_launch_attribute *)                     \
  X(nv_result, cuGraphAddDependencies_v2, nv_graph *, nv_node *const *, nv_node *const *, const nv_edge *, size_t)  \
  X(nv_result, cuStreamBeginCaptureToGraph, nv_stream *, nv_graph *, nv_node *const *, const nv_edge *, size_t,     \
    unsigned)                                                                                                       \
  X(nv_result, cuStreamGetCaptureInfo_v3, nv_stream *, unsigned *, uint64_t *, nv_graph **, nv_node *const **,      \
    const nv_edge **, size_t *)                                                                                     \
  X(nv_result, cuStreamEndCapture, nv_stream *, nv_graph **)                                                        \
  X(nv_result, cuGraphInstantiateWithFlags, nv_executable **, nv_graph *, unsigned long long)                       \
  X(nv_result, cuGraphUpload, nv_executable *, nv_stream *)                                                         \
  X(nv_result, cuGraphLaunch, nv_executable *, nv_stream *)                                                         \
  X(nv_result, cuGraphExecDestroy, nv_executable *)

#define NV_NVRTC_FUNCTIONS(X)                                                                           \
  X(nv_result, nvrtcVersion, int *, int *)                                                              \
  X(const char *, nvrtcGetErrorString, nv_result)                                                       \
  X(nv_result, nvrtcCreateProgram, nv_program **, const char *, const char *, int, const char *const *, \
    const char *const *)                                                                                \
  X(nv_result, nvrtcCompileProgram, nv_program *, int, const char *const *)                             \
  X(nv_result, nvrtcGetProgramLogSize, nv_program *, size_t *)                                          \
  X(nv_result, nvrtcGetProgramLog, nv_program *, char *)                                                \
  X(nv_result, nvrtcGetCUBINSize, nv_program *, size_t *)                                               \
  X(nv_result, nvrtcGetCUBIN, nv_program *, char *)                                                     \
  X(nv_result, nvrtcDestroyProgram, nv_program **)

#define NV_CUFFT_FUNCTIONS(X)                                                                     \
  X(nv_result, cufftPlanMany, int *, int, int *, int *, int, int, int *, int, int, unsigned, int) \
  X(nv_result, cufftSetStream, int, nv_stream *)                                                  \
  X(nv_result, cufftExecR2C, int, float *, nv_complex *)                                          \
  X(nv_result, cufftExecC2R, int, nv_complex *, float *)                                          \
  X(nv_result, cufftExecD2Z, int, double *, nv_double_complex *)                                  \
  X(nv_result, cufftExecZ2D, int, nv_double_complex *, double *)                                  \
  X(nv_result, cufftExecC2C, int, nv_complex *, nv_complex *, int)                                \
  X(nv_result, cufftExecZ2Z, int, nv_double_complex *, nv_double_complex *, int)                  \
  X(nv_result, cufftDestroy, int)

#define NV_NVML_FUNCTIONS(X)                                                  \
  X(nv_result, nvmlInit_v2, void)                                             \
  X(nv_result, nvmlDeviceGetHandleByPciBusId_v2, const char *, nv_monitor **) \
  X(nv_result, nvmlDeviceGetClockInfo, nv_monitor *, unsigned, unsigned *)    \
  X(nv_result, nvmlDeviceGetMaxClockInfo, nv_monitor *, unsigned, unsigned *) \
  X(nv_result, nvmlDeviceGetCurrentClocksThrottleReasons, nv_monitor *, unsigned long long *)

#define NV_POINTER(result, symbol, ...) result (*symbol)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */

typedef struct {
  NV_DRIVER_FUNCTIONS(NV_POINTER)
} nv_driver;

typedef struct {
  NV_NVRTC_FUNCTIONS(NV_POINTER)
} nv_nvrtc;

typedef struct {
  NV_CUFFT_FUNCTIONS(NV_POINTER)
} nv_cufft;

typedef struct {
  NV_NVML_FUNCTIONS(NV_POINTER)
} nv_nvml;

#endif
