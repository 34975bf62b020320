/* sum.h: adding from many threads, and raising faults. Sums are integers, so their order cannot change a bit. */
#ifndef ORRERY_KERNEL_SUM_H
#define ORRERY_KERNEL_SUM_H

#include <orrery/kernel/op.h>

/* orr_atomic_* serve WRITES and SHARES fields. orr_add_* serve ADDS fields, of which a CPU thread has its own copy. */
#if ORR_GPU
ORR_FUNCTION int32_t orr_atomic_add(int32_t *target, int32_t value) {
  return atomicAdd(target, value);
}
ORR_FUNCTION void orr_atomic_add_64(int64_t *target, int64_t value) {
  atomicAdd((unsigned long long *)target, (unsigned long long)value);
}
ORR_FUNCTION void orr_atomic_max(int32_t *target, int32_t value) {
  atomicMax(target, value);
}
/* Stores `value` if the target is 0; returns what it held. */
ORR_FUNCTION int32_t orr_atomic_claim(int32_t *target, int32_t value) {
  return atomicCAS(target, 0, value);
}
ORR_FUNCTION void orr_add_32(int32_t *target, int32_t value) {
  atomicAdd(target, value);
}
ORR_FUNCTION void orr_add_64(int64_t *target, int64_t value) {
  orr_atomic_add_64(target, value);
}
/* For a target that all threads of the launch have in common: a warp adds once. */
ORR_FUNCTION void orr_add_common(int64_t *target, int64_t value) {
#if __CUDA_ARCH__ >= 800
  const unsigned lanes = __activemask();
  const int64_t low = __reduce_add_sync(lanes, (int)(value & 0x3FFFFF));
  const int64_t middle = __reduce_add_sync(lanes, (int)((value >> 22) & 0x3FFFFF));
  const int64_t high = __reduce_add_sync(lanes, (int)(value >> 44));
  if ((int)(threadIdx.x % 32) != __ffs((int)lanes) - 1) return;
  value = low + (middle << 22) + high * ((int64_t)1 << 44);
#endif
  if (value) orr_add_64(target, value);
}
#else
ORR_FUNCTION int32_t orr_atomic_add(int32_t *target, int32_t value) {
  return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}
ORR_FUNCTION void orr_atomic_add_64(int64_t *target, int64_t value) {
  __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
}
ORR_FUNCTION void orr_atomic_max(int32_t *target, int32_t value) {
  int32_t seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}
ORR_FUNCTION int32_t orr_atomic_claim(int32_t *target, int32_t value) {
  int32_t seen = 0;
  __atomic_compare_exchange_n(target, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return seen;
}
ORR_FUNCTION void orr_add_32(int32_t *target, int32_t value) {
  *target = (int32_t)((uint32_t)*target + (uint32_t)value);
}
ORR_FUNCTION void orr_add_64(int64_t *target, int64_t value) {
  *target = (int64_t)((uint64_t)*target + (uint64_t)value);
}
ORR_FUNCTION void orr_add_common(int64_t *target, int64_t value) {
  orr_add_64(target, value);
}
#endif

#if ORR_DOUBLE
#define orr_add_fixed orr_add_64
#else
#define orr_add_fixed orr_add_32
#endif

/* A sum good to 2e-10 a term, and wide enough for the energy of a clash. */
typedef struct {
  int64_t fine, coarse;
} orr_sum;

#define ORR_SUM_FINE 4294967296.0 /* counts of `fine` in 1 */
#define ORR_SUM_COARSE 64.0       /* the worth of one count of `coarse` */
#define ORR_SUM_LIMIT 1e18        /* larger terms, and NaN, count as this */

/* `sum` must be the same for all threads of the launch that reach the call. */
ORR_FUNCTION void orr_add_to_sum(orr_sum *sum, double value) {
  if (!(fabs(value) < ORR_SUM_LIMIT)) value = value < 0 ? -ORR_SUM_LIMIT : ORR_SUM_LIMIT;
  const int64_t coarse = llrint(value / ORR_SUM_COARSE);
  orr_add_common(&sum->fine, llrint((value - (double)coarse * ORR_SUM_COARSE) * ORR_SUM_FINE));
  orr_add_common(&sum->coarse, coarse);
}

ORR_FUNCTION double orr_sum_value(orr_sum sum) {
  return (double)sum.coarse * ORR_SUM_COARSE + (double)sum.fine / ORR_SUM_FINE;
}

/* Adds to six sums, in the order of orr_tensor. */
ORR_FUNCTION void orr_add_tensor(orr_sum *sums, orr_tensor t) {
  orr_add_to_sum(sums + 0, (double)t.xx), orr_add_to_sum(sums + 1, (double)t.yy);
  orr_add_to_sum(sums + 2, (double)t.zz), orr_add_to_sum(sums + 3, (double)t.xy);
  orr_add_to_sum(sums + 4, (double)t.xz), orr_add_to_sum(sums + 5, (double)t.yz);
}

/* Stops the run at this step; see orr_fault. `atom` may be -1. */
ORR_FUNCTION void orr_raise(orr_launch_state launch, int code, int atom, int amount) {
  orr_fault *fault = &launch.status->fault;
  const int earlier = orr_atomic_claim(&fault->code, code);
  if (!earlier) fault->owner = launch.owner, fault->atom = atom, fault->step = launch.step;
  if (!earlier || earlier == code) orr_atomic_max(&fault->amount, amount);
}

#endif
