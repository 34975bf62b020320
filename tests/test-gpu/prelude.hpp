/* prelude.hpp: CUDA's keywords and built-in functions, for a host C++ compiler. A program is block.h, this file, the
 * kernel's source and TEST_ENTRY(kernel). One thread runs at a time, so plain accesses are atomic. */
#include <math.h>
#include <stdbool.h>

#define ORR_TEST_GPU 1
#define __CUDA_ARCH__ 900

#define __global__ inline __attribute__((always_inline))
#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __shared__ static __attribute__((section("test_shared")))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __grid_constant__

#define TEST_INLINE static __forceinline__
#define TEST_SITE test_site site = {__builtin_FILE(), __builtin_LINE()}

static test_block *test_running;
static char *test_dynamic_shared;

#define ORR_DYNAMIC_SHARED(name) __attribute__((unused)) char *const &name = test_dynamic_shared
#define threadIdx (test_running->thread)
#define blockIdx (test_running->block)
#define blockDim (test_running->threads)
#define gridDim (test_running->blocks)

/* The entry. */

extern "C" __attribute__((weak, visibility("hidden"))) char __start_test_shared[], __stop_test_shared[];

template <class Parameters> Parameters test_parameters_of(void (*)(Parameters));

#define TEST_ENTRY(kernel)                                                                                   \
  using test_parameters = decltype(test_parameters_of(kernel));                                              \
  static void test_run_thread(test_block *block, const void *parameters) {                                   \
    test_running = block, test_dynamic_shared = block->dynamic_shared;                                       \
    kernel(*(const test_parameters *)parameters);                                                            \
  }                                                                                                          \
  extern "C" const test_program test_entry = {test_run_thread, sizeof(test_parameters), __start_test_shared, \
                                              __stop_test_shared};

/* Vectors. */

#define TEST_VECTOR_2(name, type)                \
  struct alignas(2 * sizeof(type)) name {        \
    type x, y;                                   \
  };                                             \
  TEST_INLINE name make_##name(type x, type y) { \
    return {x, y};                               \
  }
#define TEST_VECTOR_4(name, type)                                \
  struct alignas(16) name {                                      \
    type x, y, z, w;                                             \
  };                                                             \
  TEST_INLINE name make_##name(type x, type y, type z, type w) { \
    return {x, y, z, w};                                         \
  }

TEST_VECTOR_2(int2, int)
TEST_VECTOR_2(uint2, unsigned)
TEST_VECTOR_2(float2, float)
TEST_VECTOR_2(double2, double)
TEST_VECTOR_4(int4, int)
TEST_VECTOR_4(uint4, unsigned)
TEST_VECTOR_4(float4, float)

/* Bits and conversions. */

template <class To, class From> TEST_INLINE To test_bits(From from) {
  To to = 0;
  __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

#define __float_as_int test_bits<int, float>
#define __int_as_float test_bits<float, int>
#define __float_as_uint test_bits<unsigned, float>
#define __uint_as_float test_bits<float, unsigned>
#define __double_as_longlong test_bits<long long, double>
#define __longlong_as_double test_bits<double, long long>
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll

TEST_INLINE int __clz(int x) {
  return x ? __builtin_clz(x) : 32;
}
TEST_INLINE unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return __builtin_bswap32((x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F));
}
TEST_INLINE unsigned __umulhi(unsigned a, unsigned b) {
  return (uint64_t)a * b >> 32;
}
/* A GPU saturates where a CPU wraps. */
TEST_INLINE int __float2int_rn(float x) {
  return fabsf(x) < 0x1p31F ? (int)lrintf(x) : x > 0 ? INT32_MAX : x < 0 ? INT32_MIN : 0;
}
TEST_INLINE long long __double2ll_rn(double x) {
  return fabs(x) < 0x1p63 ? llrint(x) : x > 0 ? INT64_MAX : INT64_MIN;
}

/* Math. Macros keep these apart from the C library's own names. */

#define __fmaf_rn fmaf
#define __expf expf
#define __logf logf
#define rsqrt test_rsqrt
#define rsqrtf test_rsqrt<float>
#define sincospi test_sincospi
#define sincospif test_sincospi<float>

/* CUDA overloads the double functions for float. */
template <class T> struct test_if_float {};
template <> struct test_if_float<float> { using type = float; };

#define TEST_FLOAT_OVERLOAD(name)                                                                      \
  template <class... T> TEST_INLINE typename test_if_float<decltype((T() + ...))>::type name(T... x) { \
    return name##f(x...);                                                                              \
  }

TEST_FLOAT_OVERLOAD(fabs)
TEST_FLOAT_OVERLOAD(sqrt)
TEST_FLOAT_OVERLOAD(exp)
TEST_FLOAT_OVERLOAD(log)
TEST_FLOAT_OVERLOAD(floor)
TEST_FLOAT_OVERLOAD(ceil)
TEST_FLOAT_OVERLOAD(rint)
TEST_FLOAT_OVERLOAD(fmin)
TEST_FLOAT_OVERLOAD(fmax)
TEST_FLOAT_OVERLOAD(fma)

TEST_INLINE float __fmul_rn(float a, float b) {
  return a * b;
}
TEST_INLINE float __fdividef(float a, float b) {
  return a / b;
}
template <class T> TEST_INLINE T test_rsqrt(T x) {
  return 1 / sqrt(x);
}
template <class T> TEST_INLINE void test_sincospi(T half_turns, T *sine, T *cosine) {
  const double angle = M_PI * remainder(half_turns, 2);
  *sine = (T)sin(angle), *cosine = (T)cos(angle);
}
/* A NaN loses to any number. */
template <class A, class B> TEST_INLINE auto min(A a, B b) -> decltype(a + b) {
  return a < b || b != b ? a : b;
}
template <class A, class B> TEST_INLINE auto max(A a, B b) -> decltype(a + b) {
  return a > b || b != b ? a : b;
}
template <class T> TEST_INLINE T abs(T x) {
  return x < 0 ? -x : x;
}

/* Memory. */

template <class T> TEST_INLINE T __ldg(const T *source) {
  return *source;
}
#define __ldcs __ldg
#define __ldcg __ldg
template <class T> TEST_INLINE void __stcs(T *target, T value) {
  *target = value;
}
TEST_INLINE void __threadfence() {}

#define TEST_ATOMIC(name, result)                                         \
  template <class T> TEST_INLINE T name(T *target, decltype(T()) value) { \
    const T old = *target;                                                \
    *target = result;                                                     \
    return old;                                                           \
  }

TEST_ATOMIC(atomicAdd, old + value)
TEST_ATOMIC(atomicOr, old | value)
TEST_ATOMIC(atomicAnd, old &value)
TEST_ATOMIC(atomicMin, min(old, value))
TEST_ATOMIC(atomicMax, max(old, value))
TEST_ATOMIC(atomicExch, value)

template <class T> TEST_INLINE T atomicCAS(T *target, decltype(T()) expected, decltype(T()) value) {
  return atomicExch(target, *target == expected ? value : *target);
}

/* Barriers and collectives. */

TEST_INLINE int __syncthreads_or(int vote, TEST_SITE) {
  return test_running->meet_block(test_running, vote, site);
}
TEST_INLINE void __syncthreads(TEST_SITE) {
  __syncthreads_or(0, site);
}

TEST_INLINE int test_lane() {
  return threadIdx.x % 32;
}
/* A GPU promises no more than this. */
TEST_INLINE unsigned __activemask() {
  return 1U << test_lane();
}

template <class T> TEST_INLINE T test_reduce(unsigned mask, test_collective kind, T value, test_site site) {
  return mask == __activemask() ? value : (T)test_running->meet_warp(test_running, mask, kind, value, 0, site);
}

#define TEST_REDUCTION(name, kind, type)                        \
  TEST_INLINE type name(unsigned mask, type value, TEST_SITE) { \
    return test_reduce(mask, kind, value, site);                \
  }

TEST_REDUCTION(__reduce_add_sync, TEST_ADD, int)
TEST_REDUCTION(__reduce_add_sync, TEST_ADD, unsigned)
TEST_REDUCTION(__reduce_min_sync, TEST_MIN, int)
TEST_REDUCTION(__reduce_min_sync, TEST_MIN, unsigned)
TEST_REDUCTION(__reduce_max_sync, TEST_MAX, int)
TEST_REDUCTION(__reduce_max_sync, TEST_MAX, unsigned)
TEST_REDUCTION(__reduce_or_sync, TEST_OR, unsigned)

TEST_INLINE unsigned __ballot_sync(unsigned mask, int vote, TEST_SITE) {
  return __reduce_or_sync(mask, vote ? __activemask() : 0, site);
}
TEST_INLINE int __any_sync(unsigned mask, int vote, TEST_SITE) {
  return __ballot_sync(mask, vote, site) != 0;
}
TEST_INLINE int __all_sync(unsigned mask, int vote, TEST_SITE) {
  return !__any_sync(mask, !vote, site);
}
TEST_INLINE void __syncwarp(unsigned mask = ~0U, TEST_SITE) {
  __ballot_sync(mask, 0, site);
}

template <class T> TEST_INLINE T test_shuffle(unsigned mask, T value, int source, test_site site) {
  static_assert(sizeof(T) <= 8, "a shuffle moves at most 8 bytes");
  return test_bits<T>(
      test_running->meet_warp(test_running, mask, TEST_SHUFFLE, test_bits<int64_t>(value), source, site));
}
template <class T> TEST_INLINE T __shfl_sync(unsigned mask, T value, int source, int width = 32, TEST_SITE) {
  return test_shuffle(mask, value, (test_lane() & -width) | (source & (width - 1)), site);
}
template <class T> TEST_INLINE T __shfl_xor_sync(unsigned mask, T value, int flips, int width = 32, TEST_SITE) {
  const int lane = test_lane(), source = lane ^ (flips & 31);
  return test_shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane, site);
}
template <class T> TEST_INLINE T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32, TEST_SITE) {
  const int lane = test_lane(), source = lane - (int)(delta & 31);
  return test_shuffle(mask, value, source >= (lane & -width) ? source : lane, site);
}
template <class T> TEST_INLINE T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32, TEST_SITE) {
  const int lane = test_lane(), source = lane + (int)(delta & 31);
  return test_shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane, site);
}
