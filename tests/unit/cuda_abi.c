/* cuda_abi.c: checks the CUDA device's own declarations of NVIDIA's interfaces against the toolkit's headers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda.h>
#include <cufft.h>
#include <nvrtc.h>

#include "nvidia/api.h"

static void constants_match(void **state) {
  (void)state;
  assert_int_equal(CUDA_SUCCESS | NVRTC_SUCCESS | CUFFT_SUCCESS, 0);
  assert_int_equal(NV_DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  assert_int_equal(NV_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  assert_int_equal(NV_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  assert_int_equal(NV_DEVICE_MAX_SHARED_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  assert_int_equal(NV_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
  assert_int_equal(NV_EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING);
  assert_int_equal(NV_FUNCTION_MAX_DYNAMIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  assert_int_equal(NV_LAUNCH_PRIORITY, CU_LAUNCH_ATTRIBUTE_PRIORITY);
  assert_int_equal(NV_USE_NODE_PRIORITY, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  assert_int_equal(NV_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
  assert_int_equal(NV_PORT_PROGRAMMATIC, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC);
  assert_int_equal(NV_EDGE_PROGRAMMATIC, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
  assert_int_equal(NV_FFT_C2C, CUFFT_C2C);
  assert_int_equal(NV_FFT_Z2Z, CUFFT_Z2Z);
  assert_int_equal(NV_FFT_R2C, CUFFT_R2C);
  assert_int_equal(NV_FFT_C2R, CUFFT_C2R);
  assert_int_equal(NV_FFT_D2Z, CUFFT_D2Z);
  assert_int_equal(NV_FFT_Z2D, CUFFT_Z2D);
  assert_int_equal(NV_FFT_NO_MEMORY, CUFFT_ALLOC_FAILED);
}

#define SAME_SHAPE(ours, theirs)                  \
  assert_int_equal(sizeof(ours), sizeof(theirs)); \
  assert_int_equal(_Alignof(ours), _Alignof(theirs))
#define SAME_MEMBER(ours, our_member, theirs, their_member) \
  assert_int_equal(offsetof(ours, our_member), offsetof(theirs, their_member))

static void structs_match(void **state) {
  (void)state;
  SAME_SHAPE(nv_kernel_node, CUDA_KERNEL_NODE_PARAMS_v2);
  SAME_MEMBER(nv_kernel_node, function, CUDA_KERNEL_NODE_PARAMS_v2, func);
  SAME_MEMBER(nv_kernel_node, grid, CUDA_KERNEL_NODE_PARAMS_v2, gridDimX);
  SAME_MEMBER(nv_kernel_node, block, CUDA_KERNEL_NODE_PARAMS_v2, blockDimX);
  SAME_MEMBER(nv_kernel_node, shared_bytes, CUDA_KERNEL_NODE_PARAMS_v2, sharedMemBytes);
  SAME_MEMBER(nv_kernel_node, parameters, CUDA_KERNEL_NODE_PARAMS_v2, kernelParams);
  SAME_SHAPE(nv_edge, CUgraphEdgeData);
  SAME_MEMBER(nv_edge, from_port, CUgraphEdgeData, from_port);
  SAME_MEMBER(nv_edge, to_port, CUgraphEdgeData, to_port);
  SAME_MEMBER(nv_edge, type, CUgraphEdgeData, type);
  SAME_SHAPE(nv_launch_attribute, CUlaunchAttributeValue);
  SAME_MEMBER(nv_launch_attribute, priority, CUlaunchAttributeValue, priority);
}

/* From here on, our lists of functions read in the toolkit's types. */
#define nv_context struct CUctx_st
#define nv_stream struct CUstream_st
#define nv_event struct CUevent_st
#define nv_module struct CUmod_st
#define nv_function struct CUfunc_st
#define nv_graph struct CUgraph_st
#define nv_node struct CUgraphNode_st
#define nv_executable struct CUgraphExec_st
#define nv_program __typeof__(*(nvrtcProgram)0)
#define nv_complex cufftComplex
#define nv_double_complex cufftDoubleComplex
#define nv_kernel_node CUDA_KERNEL_NODE_PARAMS_v2
#define nv_edge CUgraphEdgeData
#define nv_launch_attribute CUlaunchAttributeValue

/* The toolkit's macros would turn an outdated symbol into its successor. */
#define EXPANDED(symbol) #symbol
#define SAME_FUNCTION(result, symbol, ...)                                    \
  assert_string_equal(#symbol, EXPANDED(symbol));                             \
  if (!__builtin_types_compatible_p(__typeof__(symbol), result(__VA_ARGS__))) \
    fail_msg("the prototype of %s differs", #symbol);

static void functions_match(void **state) {
  (void)state;
  NV_DRIVER_FUNCTIONS(SAME_FUNCTION)
  NV_NVRTC_FUNCTIONS(SAME_FUNCTION)
  NV_CUFFT_FUNCTIONS(SAME_FUNCTION)
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(constants_match), cmocka_unit_test(structs_match),
                                     cmocka_unit_test(functions_match)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
