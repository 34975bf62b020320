/* processor.h: all that the CPU device needs to know about the kind of processor. */
#ifndef CPU_PROCESSOR_H
#define CPU_PROCESSOR_H

#include <orrery/module.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

static inline orr_isa processor_isa(void) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return ORR_ISA_BASE;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? ORR_ISA_AVX512 : ORR_ISA_AVX2;
}

/* Subnormal inputs and results count as zero. */
#define FLUSH_TO_ZERO 0x8040U
static inline unsigned float_mode(void) {
  return _mm_getcsr();
}
static inline void set_float_mode(unsigned mode) {
  _mm_setcsr(mode);
}
static inline void processor_pause(void) {
  _mm_pause();
}

#else

/* Other processors are not slowed much by subnormal numbers. */
#define FLUSH_TO_ZERO 0U
static inline orr_isa processor_isa(void) {
  return ORR_ISA_BASE;
}
static inline unsigned float_mode(void) {
  return 0;
}
static inline void set_float_mode(unsigned mode) {
  (void)mode;
}
static inline void processor_pause(void) {}

#endif

#endif
