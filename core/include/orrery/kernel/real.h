/* real.h: the number types of kernel code, and their math.
 * ORR_DOUBLE (0 or 1) gives the precision; ORR_GPU is 1 where the source is compiled for a GPU. */
#ifndef ORRERY_KERNEL_REAL_H
#define ORRERY_KERNEL_REAL_H

#ifndef ORR_GPU
#define ORR_GPU 0
#endif
/* 1 in the one compilation of a single-file plugin that also holds its host code. That one is in double precision. */
#ifndef ORR_HOST
#define ORR_HOST 0
#endif

#ifdef __CUDACC_RTC__
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#include <orrery/constants.h>

#if ORR_GPU
#define ORR_FUNCTION static __device__ __forceinline__
#define ORR_RARE_FUNCTION static __device__ __noinline__
#define ORR_UNROLLED(...) _Pragma("unroll") for (__VA_ARGS__)
#define ORR_ROLLED(...) _Pragma("unroll 1") for (__VA_ARGS__)
#else
#define ORR_FUNCTION static inline __attribute__((always_inline, unused))
#define ORR_RARE_FUNCTION static __attribute__((noinline, cold, unused))
#define ORR_UNROLLED(...) _Pragma("GCC unroll 16") for (__VA_ARGS__)
#define ORR_ROLLED(...) for (__VA_ARGS__)
#endif
#define ORR_ALIGNED(bytes) __attribute__((aligned(bytes)))

#if ORR_DOUBLE
typedef double orr_real;
typedef int64_t orr_fixed;
typedef uint64_t orr_unsigned;
#define ORR_FIXED_BITS 64
#define ORR_EPSILON 2.220446049250313e-16
#define ORR_MATH(name) name
#else
typedef float orr_real;
typedef int32_t orr_fixed;
typedef uint32_t orr_unsigned;
#define ORR_FIXED_BITS 32
#define ORR_EPSILON 1.1920929e-7F
#define ORR_MATH(name) name##f
#endif

/* A literal in the working precision: a bare 0.5 would make the whole expression double. */
#define ORR_R(value) ((orr_real)(value))

#define orr_abs ORR_MATH(fabs)
#define orr_sqrt ORR_MATH(sqrt)

ORR_FUNCTION int orr_min_int(int a, int b) {
  return a < b ? a : b;
}
ORR_FUNCTION int orr_max_int(int a, int b) {
  return a > b ? a : b;
}

#if ORR_GPU
#define orr_min ORR_MATH(fmin)
#define orr_max ORR_MATH(fmax)
#define orr_rsqrt ORR_MATH(rsqrt)
#define orr_atan2 ORR_MATH(atan2)
ORR_FUNCTION void orr_sincos(orr_real angle, orr_real *sine, orr_real *cosine) {
  ORR_MATH(sincospi)(angle * ORR_R(1 / ORR_PI), sine, cosine); /* sincos drags in a slow path for huge angles */
}
ORR_FUNCTION orr_fixed orr_round(orr_real x) {
  return ORR_DOUBLE ? (orr_fixed)__double2ll_rn((double)x) : (orr_fixed)__float2int_rn((float)x);
}
#else
ORR_FUNCTION orr_real orr_min(orr_real a, orr_real b) {
  return a < b ? a : b;
}
ORR_FUNCTION orr_real orr_max(orr_real a, orr_real b) {
  return a > b ? a : b;
}
ORR_FUNCTION orr_real orr_rsqrt(orr_real x) {
  return 1 / orr_sqrt(x);
}
#if ORR_DOUBLE
#define orr_atan2 atan2
ORR_FUNCTION void orr_sincos(orr_real angle, orr_real *sine, orr_real *cosine) {
  *sine = sin(angle);
  *cosine = cos(angle);
}
#else
/* Minimax polynomials with no branch or call, so that loops vectorise. Both functions are good to float rounding. */
ORR_FUNCTION float orr_atan2(float y, float x) {
  const float high = orr_max(fabsf(x), fabsf(y)), t = orr_min(fabsf(x), fabsf(y)) / (high == 0 ? 1 : high), s = t * t;
  const float upper = -0.0755221415F + s * (0.0432118589F + s * (-0.0163679267F + s * 0.00292069188F));
  const float series = -0.333331527F + s * (0.199937728F + s * (-0.142110553F + s * (0.106660046F + s * upper)));
  const float octant = t + t * s * series, quadrant = fabsf(y) > fabsf(x) ? (float)(ORR_PI / 2) - octant : octant;
  return copysignf(x < 0 ? (float)ORR_PI - quadrant : quadrant, y);
}
/* For angles of up to 10,000 rad. */
ORR_FUNCTION void orr_sincos(float angle, float *sine, float *cosine) {
  const union {
    float value;
    uint32_t bits;
  } quarters = {angle * (float)(2 / ORR_PI) +
                0x1.8p23F}; /* the addition rounds, and leaves the integer in the low bits */
  const float turns = quarters.value - 0x1.8p23F;
  /* pi / 2 in three parts, of which the first two multiply exactly. */
  const float x = angle - turns * 0x1.92p0F - turns * 0x1.fb4p-12F - turns * 0x1.4442d2p-24F, s = x * x;
  const float odd = x + x * s * (-0.166666546F + s * (0.00833216076F + s * -0.000195152833F));
  const float even = 1 + s * (-0.5F + s * (0.0416666233F + s * (-0.00138867638F + s * 2.43904508e-5F)));
  const float along = quarters.bits & 1 ? -odd : even, across = quarters.bits & 1 ? even : odd;
  *sine = quarters.bits & 2 ? -across : across;
  *cosine = quarters.bits & 2 ? -along : along;
}
#endif
ORR_FUNCTION orr_fixed orr_round(orr_real x) {
  return (orr_fixed)ORR_MATH(lrint)(x);
}
#endif

#include <orrery/kernel/functions.h>

/* A hint that `address` will soon be read. */
ORR_FUNCTION void orr_prefetch(const void *address) {
#if ORR_GPU && !ORR_TEST_GPU
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#else
  __builtin_prefetch(address);
#endif
}

typedef struct {
  orr_real x, y, z;
} orr_vec;

ORR_FUNCTION orr_vec orr_vector(orr_real x, orr_real y, orr_real z) {
  orr_vec v = {x, y, z};
  return v;
}
ORR_FUNCTION orr_vec orr_plus(orr_vec a, orr_vec b) {
  return orr_vector(a.x + b.x, a.y + b.y, a.z + b.z);
}
ORR_FUNCTION orr_vec orr_minus(orr_vec a, orr_vec b) {
  return orr_vector(a.x - b.x, a.y - b.y, a.z - b.z);
}
ORR_FUNCTION orr_vec orr_times(orr_real scale, orr_vec a) {
  return orr_vector(scale * a.x, scale * a.y, scale * a.z);
}
/* a + scale b */
ORR_FUNCTION orr_vec orr_plus_times(orr_vec a, orr_real scale, orr_vec b) {
  return orr_vector(a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z);
}
ORR_FUNCTION orr_real orr_dot(orr_vec a, orr_vec b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
ORR_FUNCTION orr_vec orr_cross(orr_vec a, orr_vec b) {
  return orr_vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* A symmetric tensor. */
typedef struct {
  orr_real xx, yy, zz, xy, xz, yz;
} orr_tensor;

ORR_FUNCTION orr_tensor orr_zero_tensor(void) {
  orr_tensor zero = {0, 0, 0, 0, 0, 0};
  return zero;
}
/* Adds a_i b_j. Sums of these must be symmetric, as a virial is. */
ORR_FUNCTION void orr_add_outer(orr_tensor *sum, orr_vec a, orr_vec b) {
  sum->xx += a.x * b.x, sum->yy += a.y * b.y, sum->zz += a.z * b.z;
  sum->xy += a.x * b.y, sum->xz += a.x * b.z, sum->yz += a.y * b.z;
}

#endif
