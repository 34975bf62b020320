/* warp.h: help for a GPU's cooperative kernels. Every lane of the warp must make each call. */
#ifndef ORRERY_KERNEL_WARP_H
#define ORRERY_KERNEL_WARP_H

#include <orrery/kernel/real.h>

#if ORR_GPU

#define ORR_ALL_LANES 0xFFFFFFFFU

ORR_FUNCTION int orr_lane(void) {
  return (int)(threadIdx.x % 32);
}

/* The warp's number in the grid. */
ORR_FUNCTION int orr_warp(void) {
  return (int)(blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32);
}

/* The block's orr_call.gpu.shared_bytes, aligned to 16. */
ORR_FUNCTION void *orr_shared_memory(void) {
  ORR_DYNAMIC_SHARED(bytes);
  return bytes;
}

/* How many of the lanes below this one are in `votes`. */
ORR_FUNCTION int orr_votes_below(unsigned votes) {
  return __popc(votes & ((1U << orr_lane()) - 1));
}

template <class Number, class Combine> ORR_FUNCTION Number orr_warp_fold(Number value, Combine combine) {
  ORR_UNROLLED (int distance = 16; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(ORR_ALL_LANES, value, distance));
  }
  return value;
}

template <class Number> ORR_FUNCTION Number orr_warp_sum(Number value) {
  return orr_warp_fold(value, [](Number a, Number b) { return a + b; });
}
template <class Number> ORR_FUNCTION Number orr_warp_min(Number value) {
  return orr_warp_fold(value, [](Number a, Number b) { return a < b ? a : b; });
}
template <class Number> ORR_FUNCTION Number orr_warp_max(Number value) {
  return orr_warp_fold(value, [](Number a, Number b) { return a > b ? a : b; });
}

#if __CUDA_ARCH__ >= 800
ORR_FUNCTION int orr_warp_sum(int value) {
  return __reduce_add_sync(ORR_ALL_LANES, value);
}
ORR_FUNCTION int orr_warp_min(int value) {
  return __reduce_min_sync(ORR_ALL_LANES, value);
}
ORR_FUNCTION int orr_warp_max(int value) {
  return __reduce_max_sync(ORR_ALL_LANES, value);
}
#endif

/* By value: `?:` on structs chooses between addresses, which forces them out of registers. */
ORR_FUNCTION orr_vec orr_choose(bool first, orr_vec a, orr_vec b) {
  return orr_vector(first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z);
}

/* The vector of the lane whose number differs from this one's in the bit `distance`. */
ORR_FUNCTION orr_vec orr_exchange(orr_vec v, int distance) {
  return orr_vector(__shfl_xor_sync(ORR_ALL_LANES, v.x, distance), __shfl_xor_sync(ORR_ALL_LANES, v.y, distance),
                    __shfl_xor_sync(ORR_ALL_LANES, v.z, distance));
}

/* The sum of `value` over this lane and those below it. */
ORR_FUNCTION int orr_warp_scan(int value) {
  ORR_UNROLLED (int distance = 1; distance < 32; distance *= 2) {
    const int below = __shfl_up_sync(ORR_ALL_LANES, value, distance);
    if (orr_lane() >= distance) value += below;
  }
  return value;
}

/* Loads through the read-only cache: for arrays that the kernel does not write. */
template <class Value> ORR_FUNCTION Value orr_load(const Value *source) {
  union {
    Value value;
    int4 wide[sizeof(Value) / 16 + 1];
    int2 pairs[sizeof(Value) / 8 + 1];
    int words[sizeof(Value) / 4];
  } loaded;
  ORR_UNROLLED (int k = 0; k < (int)(sizeof(Value) / (alignof(Value) < 16 ? alignof(Value) : 16)); k++) {
    if (alignof(Value) >= 16)
      loaded.wide[k] = __ldg((const int4 *)source + k);
    else if (alignof(Value) == 8)
      loaded.pairs[k] = __ldg((const int2 *)source + k);
    else
      loaded.words[k] = __ldg((const int *)source + k);
  }
  return loaded.value;
}

#endif
#endif
