/* simd.h: vectors for CPU kernels. Arithmetic and comparisons are the compiler's own; this adds what it lacks. A
 * comparison gives a mask: all ones in the lanes where it holds. */
#ifndef ORRERY_KERNEL_SIMD_H
#define ORRERY_KERNEL_SIMD_H

#include <orrery/kernel/batch_cpu.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define ORR_VECTOR_BYTES 64
#elif defined(__AVX2__)
#include <immintrin.h>
#define ORR_VECTOR_BYTES 32
#elif defined(__SSE2__)
#include <emmintrin.h>
#define ORR_VECTOR_BYTES 16
#else
#define ORR_VECTOR_BYTES 16
#endif

#define ORR_LANES (ORR_VECTOR_BYTES / (ORR_DOUBLE ? 8 : 4))
#define ORR_EVERY_LANE ((1U << ORR_LANES) - 1)
/* The vector width in bits where x86 intrinsics serve floats, else 0. */
#if defined(__SSE2__) && !ORR_DOUBLE
#define ORR_X86_FLOATS (8 * ORR_VECTOR_BYTES)
#else
#define ORR_X86_FLOATS 0
#endif

typedef orr_real orr_reals __attribute__((vector_size(ORR_VECTOR_BYTES)));
typedef orr_fixed orr_ints __attribute__((vector_size(ORR_VECTOR_BYTES)));
typedef orr_unsigned orr_unsigneds __attribute__((vector_size(ORR_VECTOR_BYTES)));
/* 32 bits a lane in either precision, at any address. */
typedef int32_t orr_words __attribute__((vector_size(4 * ORR_LANES), aligned(4), may_alias));

typedef struct {
  orr_reals x, y, z;
} orr_vecs;

typedef struct {
  orr_unsigneds x, y, z;
  orr_reals charge;
} orr_sites;

/* Lanes as an array, for scalar code under ORR_EACH_LANE. */
typedef union {
  orr_reals all;
  orr_real lane[ORR_LANES];
} orr_real_lanes;

typedef union {
  orr_ints all;
  orr_fixed lane[ORR_LANES];
} orr_int_lanes;

/* Clang warns when it cannot follow the pragma. */
#ifdef __clang__
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares k */
#define ORR_EACH_LANE(k) for (int k = 0; k < ORR_LANES; k++)
#else
#define ORR_EACH_LANE(k) _Pragma("omp simd") for (int k = 0; k < ORR_LANES; k++)
#endif

ORR_FUNCTION orr_reals orr_broadcast(orr_real value) {
  return value - (orr_reals){0};
}

ORR_FUNCTION orr_ints orr_lane_numbers(void) {
  orr_ints numbers = {0};
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) numbers[k] = k;
  return numbers;
}

ORR_FUNCTION orr_ints orr_load_words(const void *words) {
  return __builtin_convertvector(*(const orr_words *)words, orr_ints);
}

ORR_FUNCTION orr_reals orr_select(orr_ints mask, orr_reals inside, orr_reals outside) {
  return (orr_reals)((mask & (orr_ints)inside) | (~mask & (orr_ints)outside));
}

/* Zero outside the mask, whatever the value. */
ORR_FUNCTION orr_reals orr_keep(orr_ints mask, orr_reals values) {
  return (orr_reals)(mask & (orr_ints)values);
}

ORR_FUNCTION orr_reals orr_abs_lanes(orr_reals values) {
  return (orr_reals)((orr_unsigneds)values & (~(orr_unsigned)0 >> 1));
}

/* A bit for each lane of a mask. */
ORR_FUNCTION unsigned orr_bits_of(orr_ints mask) {
#if ORR_X86_FLOATS == 512
  return _mm512_movepi32_mask((__m512i)mask);
#elif ORR_X86_FLOATS == 256
  return (unsigned)_mm256_movemask_ps((__m256)mask);
#elif ORR_X86_FLOATS == 128
  return (unsigned)_mm_movemask_ps((__m128)mask);
#elif ORR_VECTOR_BYTES == 64
  return _mm512_movepi64_mask((__m512i)mask);
#elif ORR_VECTOR_BYTES == 32
  return (unsigned)_mm256_movemask_pd((__m256d)mask);
#else
  unsigned bits = 0;
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) bits |= (unsigned)(mask[k] & 1) << k;
  return bits;
#endif
}

/* Packs the lanes named in `bits` at `to`, and returns their number. The rest of a vector's room may be overwritten
 * with zeros or other lanes. */
ORR_FUNCTION int orr_store_chosen(uint32_t *to, orr_words words, unsigned bits) {
#if ORR_X86_FLOATS == 512
  *(orr_words *)to = (orr_words)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)words);
  return __builtin_popcount(bits);
#elif ORR_X86_FLOATS == 256 || (ORR_DOUBLE && ORR_VECTOR_BYTES == 64)
  const uint64_t order = _pext_u64(0x0706050403020100, _pdep_u64(bits, 0x0101010101010101) * 0xFF);
  const __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)order));
  *(orr_words *)to = (orr_words)_mm256_permutevar8x32_epi32((__m256i)words, lanes);
  return __builtin_popcount(bits);
#else
  int count = 0;
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) to[count] = (uint32_t)words[k], count += (int)(bits >> k & 1);
  return count;
#endif
}

ORR_FUNCTION orr_reals orr_min_lanes(orr_reals a, orr_reals b) {
#if ORR_X86_FLOATS == 512
  return _mm512_min_ps(a, b);
#elif ORR_X86_FLOATS == 256
  return _mm256_min_ps(a, b);
#else
  return orr_select(a < b, a, b);
#endif
}

ORR_FUNCTION orr_real orr_sum_lanes(orr_reals values) {
#if ORR_X86_FLOATS == 512
  return _mm512_reduce_add_ps(values);
#else
  orr_real_lanes sum = {values};
  ORR_UNROLLED (int half = ORR_LANES / 2; half > 0; half /= 2)
    ORR_UNROLLED (int k = 0; k < half; k++) sum.lane[k] += sum.lane[k + half];
  return sum.lane[0];
#endif
}

/* Not finite at 0. */
ORR_FUNCTION orr_reals orr_rsqrt_lanes(orr_reals x) {
#if ORR_X86_FLOATS >= 256
#if ORR_X86_FLOATS == 512
  const orr_reals guess = _mm512_rsqrt14_ps(x);
#else
  const orr_reals guess = _mm256_rsqrt_ps(x);
#endif
  const orr_reals minus_half_guess = (orr_reals)((orr_unsigneds)guess + 0x7F800000); /* spares the multipliers */
  return (x * guess * guess - 3) * minus_half_guess;
#else
  orr_real_lanes values = {x};
  ORR_EACH_LANE(k) values.lane[k] = orr_rsqrt(values.lane[k]);
  return values.all;
#endif
}

ORR_FUNCTION orr_unsigneds orr_round_lanes(orr_reals x) {
#if ORR_X86_FLOATS == 512
  return (orr_unsigneds)_mm512_cvtps_epi32(x);
#elif ORR_X86_FLOATS == 256
  return (orr_unsigneds)_mm256_cvtps_epi32(x);
#elif ORR_X86_FLOATS == 128
  return (orr_unsigneds)_mm_cvtps_epi32(x);
#elif ORR_VECTOR_BYTES == 64
  return (orr_unsigneds)_mm512_cvtpd_epi64(x);
#else
  orr_unsigneds rounded = {0};
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) rounded[k] = (orr_unsigned)orr_round(x[k]);
  return rounded;
#endif
}

ORR_FUNCTION orr_reals orr_gather(const orr_real *table, orr_ints index) {
#if ORR_X86_FLOATS == 512
  return _mm512_i32gather_ps((__m512i)index, table, sizeof *table);
#elif ORR_X86_FLOATS == 256
  return _mm256_i32gather_ps(table, (__m256i)index, sizeof *table);
#else
  orr_reals values = {0};
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) values[k] = table[index[k]];
  return values;
#endif
}

/* Like orr_gather, from a table of two vectors. Indices wrap around. */
ORR_FUNCTION orr_reals orr_pick(const orr_real_lanes table[2], orr_ints index) {
#if ORR_X86_FLOATS == 512
  return _mm512_permutex2var_ps(table[0].all, (__m512i)index, table[1].all);
#elif ORR_X86_FLOATS == 256
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(table[0].all, (__m256i)index),
                          _mm256_permutevar8x32_ps(table[1].all, (__m256i)index), (__m256)(index << 28));
#elif ORR_VECTOR_BYTES == 64
  return _mm512_permutex2var_pd(table[0].all, (__m512i)index, table[1].all);
#else
  return orr_gather((const orr_real *)table, index & (2 * ORR_LANES - 1));
#endif
}

/* Quads are found by their offsets in bytes, which saves scaling each index by itself. */
ORR_FUNCTION orr_quad *orr_quad_at(const void *quads, uint32_t offset) {
  return (orr_quad *)((const char *)quads + offset);
}

/* The offsets of quads index[k] & mask, for `count` rounded up to whole vectors. */
ORR_FUNCTION void orr_find_offsets(const uint32_t *index, int32_t mask, uint32_t *offsets, int count) {
  for (int k = 0; k < count; k += ORR_LANES)
    *(orr_words *)(offsets + k) = (*(const orr_words *)(index + k) & mask) * (int32_t)sizeof(orr_quad);
}

#if !ORR_DOUBLE
#if ORR_LANES == 16
#define ORR_IN_EACH_QUAD(X) X(0), X(4), X(8), X(12)
#elif ORR_LANES == 8
#define ORR_IN_EACH_QUAD(X) X(0), X(4)
#else
#define ORR_IN_EACH_QUAD(X) X(0)
#endif
#define ORR_LOW_SINGLES(q) (q), (q) + ORR_LANES, (q) + 1, (q) + 1 + ORR_LANES
#define ORR_HIGH_SINGLES(q) ORR_LOW_SINGLES((q) + 2)
#define ORR_LOW_PAIRS(q) (q), (q) + 1, (q) + ORR_LANES, (q) + 1 + ORR_LANES
#define ORR_HIGH_PAIRS(q) ORR_LOW_PAIRS((q) + 2)
#define ORR_INTERLEAVE(a, b, X) __builtin_shufflevector(a, b, ORR_IN_EACH_QUAD(X))

/* Transposes each 4 x 4 block of the four vectors. */
ORR_FUNCTION void orr_transpose_quads(orr_unsigneds v[4]) {
  const orr_unsigneds a = ORR_INTERLEAVE(v[0], v[1], ORR_LOW_SINGLES), b = ORR_INTERLEAVE(v[2], v[3], ORR_LOW_SINGLES);
  const orr_unsigneds c = ORR_INTERLEAVE(v[0], v[1], ORR_HIGH_SINGLES),
                      d = ORR_INTERLEAVE(v[2], v[3], ORR_HIGH_SINGLES);
  v[0] = ORR_INTERLEAVE(a, b, ORR_LOW_PAIRS), v[1] = ORR_INTERLEAVE(a, b, ORR_HIGH_PAIRS);
  v[2] = ORR_INTERLEAVE(c, d, ORR_LOW_PAIRS), v[3] = ORR_INTERLEAVE(c, d, ORR_HIGH_PAIRS);
}

/* The quads at every fourth offset, side by side. */
ORR_FUNCTION orr_unsigneds orr_join_quads(const void *quads, const uint32_t *offsets) {
#if ORR_LANES == 16
  __m512i joined = _mm512_castsi128_si512((__m128i)*orr_quad_at(quads, offsets[0]));
  joined = _mm512_inserti32x4(joined, (__m128i)*orr_quad_at(quads, offsets[4]), 1);
  joined = _mm512_inserti32x4(joined, (__m128i)*orr_quad_at(quads, offsets[8]), 2);
  return (orr_unsigneds)_mm512_inserti32x4(joined, (__m128i)*orr_quad_at(quads, offsets[12]), 3);
#elif ORR_LANES == 8
  return (orr_unsigneds)_mm256_set_m128i((__m128i)*orr_quad_at(quads, offsets[4]),
                                         (__m128i)*orr_quad_at(quads, offsets[0]));
#else
  return *orr_quad_at(quads, offsets[0]);
#endif
}
#endif

/* In lane k, the site at offsets[k]. */
ORR_FUNCTION orr_sites orr_gather_sites(const orr_site *quads, const uint32_t *offsets) {
#if ORR_DOUBLE
  orr_unsigneds x = {0}, y = {0}, z = {0}, charge = {0};
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): orr_find_offsets has filled whole vectors */
    const orr_quad site = *orr_quad_at(quads, offsets[k]);
    x[k] = site[0], y[k] = site[1], z[k] = site[2], charge[k] = site[3];
  }
  return (orr_sites){x, y, z, (orr_reals)charge};
#else
  orr_unsigneds v[4];
  ORR_UNROLLED (int k = 0; k < 4; k++) v[k] = orr_join_quads(quads, offsets + k);
  orr_transpose_quads(v);
  return (orr_sites){v[0], v[1], v[2], (orr_reals)v[3]};
#endif
}

/* In lane k, sites[k]. */
ORR_FUNCTION orr_sites orr_load_sites(const orr_site *sites) {
  uint32_t offsets[ORR_LANES];
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) offsets[k] = (uint32_t)(k * sizeof *sites);
  return orr_gather_sites(sites, offsets);
}

/* Adds lane k of x, y and z to the quad at offsets[k]. Offsets may repeat. */
ORR_FUNCTION void orr_add_to_quads(void *quads, const uint32_t *offsets, orr_unsigneds x, orr_unsigneds y,
                                   orr_unsigneds z) {
#if ORR_DOUBLE
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) *orr_quad_at(quads, offsets[k]) += (orr_quad){x[k], y[k], z[k], 0};
#else
  orr_unsigneds v[4] = {x, y, z, {0}};
  orr_transpose_quads(v);
#define ORR_QUAD_AT(q) __builtin_shufflevector(v[k], v[k], (q), (q) + 1, (q) + 2, (q) + 3)
  ORR_UNROLLED (int k = 0; k < 4; k++) {
    const orr_quad parts[] = {ORR_IN_EACH_QUAD(ORR_QUAD_AT)};
    ORR_UNROLLED (int part = 0; part < ORR_LANES / 4; part++) *orr_quad_at(quads, offsets[4 * part + k]) += parts[part];
  }
#endif
}

/* Adds lane k of `f` to the force at offsets[k]. If any is too large for the narrow sums, it adds none and is false. */
ORR_FUNCTION bool orr_add_small_forces(void *forces, const uint32_t *offsets, orr_vecs f) {
  const orr_reals size = orr_abs_lanes(f.x) + orr_abs_lanes(f.y) + orr_abs_lanes(f.z);
  if (__builtin_expect(orr_bits_of(size < ORR_FORCE_LIMIT) != ORR_EVERY_LANE, 0)) return false;
  orr_add_to_quads(forces, offsets, orr_round_lanes(f.x * ORR_FORCE_SCALE), orr_round_lanes(f.y * ORR_FORCE_SCALE),
                   orr_round_lanes(f.z * ORR_FORCE_SCALE));
  return true;
}

/* orr_separation in each lane. */
ORR_FUNCTION orr_vecs orr_separations(orr_triangle tick, orr_sites to, orr_site from) {
  const orr_reals a = __builtin_convertvector((orr_ints)(to.x - from.x), orr_reals);
  const orr_reals b = __builtin_convertvector((orr_ints)(to.y - from.y), orr_reals);
  const orr_reals c = __builtin_convertvector((orr_ints)(to.z - from.z), orr_reals);
  return (orr_vecs){a * tick.ax + b * tick.bx + c * tick.cx, b * tick.by + c * tick.cy, c * tick.cz};
}

#endif
