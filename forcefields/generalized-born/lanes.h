/* lanes.h: `reals` is a vector on a CPU and one thread's number on a GPU, so that one text of a formula serves both. */
#ifndef BORN_LANES_H
#define BORN_LANES_H

#include <orrery/kernel/force.h>

#if ORR_GPU
#include <orrery/kernel/warp.h>

typedef orr_real reals;
typedef bool mask;

#define broadcast(value) ORR_R(value)
#define choose(where, inside, outside) ((where) ? (inside) : (outside))
#define any_lane(where) __any_sync(ORR_ALL_LANES, where)
#define lanes_max orr_max
#define lanes_abs orr_abs
#define lanes_rsqrt orr_rsqrt
#define lanes_tanh orr_tanh
#if ORR_DOUBLE
#define lanes_exp exp
#define lanes_log log
#else
#define lanes_exp __expf
#define lanes_log __logf
#endif

/* Lanes hold consecutive atoms, and `first` is that of lane 0. */
ORR_FUNCTION mask lanes_below(int first, int end) {
  return first + orr_lane() < end;
}
ORR_FUNCTION reals load_reals(const orr_real *first) {
  return orr_load(first + orr_lane());
}
ORR_FUNCTION void store_reals(orr_real *first, reals values) {
  first[orr_lane()] = values;
}
ORR_FUNCTION reals load_counts(const orr_fixed *first) {
  return (orr_real)orr_load(first + orr_lane());
}
ORR_FUNCTION void add_counts(orr_fixed *first, reals counts) {
  orr_add_fixed(first + orr_lane(), orr_round(counts));
}
ORR_FUNCTION void clear_counts(orr_fixed *first) {
  first[orr_lane()] = 0;
}
ORR_FUNCTION reals look_up(const orr_real *table, reals index) {
  return orr_load(table + (int)index);
}
ORR_FUNCTION void add_lanes_to_sum(orr_sum *sum, reals values) {
  const orr_real total = orr_warp_sum(values);
  if (orr_lane() == 0) orr_add_to_sum(sum, (double)total);
}

#else
#include <orrery/kernel/simd.h>

typedef orr_reals reals;
typedef orr_ints mask;

#define broadcast(value) orr_broadcast(ORR_R(value))
#define choose orr_select
#define any_lane orr_bits_of
#define lanes_abs orr_abs_lanes
#define lanes_rsqrt orr_rsqrt_lanes

ORR_FUNCTION reals lanes_max(reals a, reals b) {
  return choose(a > b, a, b);
}

#define IN_EACH_LANE(name, function)                            \
  ORR_FUNCTION reals name(reals x) {                            \
    orr_real_lanes values = {x};                                \
    ORR_EACH_LANE(k) values.lane[k] = function(values.lane[k]); \
    return values.all;                                          \
  }
IN_EACH_LANE(lanes_exp, orr_exp)
IN_EACH_LANE(lanes_log, orr_log)
IN_EACH_LANE(lanes_tanh, orr_tanh)

typedef orr_real stored_reals __attribute__((vector_size(ORR_VECTOR_BYTES), aligned(sizeof(orr_real))));
typedef orr_unsigned stored_counts __attribute__((vector_size(ORR_VECTOR_BYTES), aligned(sizeof(orr_fixed))));

ORR_FUNCTION mask lanes_below(int first, int end) {
  return orr_lane_numbers() + first < end;
}
ORR_FUNCTION reals load_reals(const orr_real *first) {
  return *(const stored_reals *)first;
}
ORR_FUNCTION void store_reals(orr_real *first, reals values) {
  *(stored_reals *)first = values;
}
ORR_FUNCTION reals load_counts(const orr_fixed *first) {
  return __builtin_convertvector((orr_ints) * (const stored_counts *)first, reals);
}
ORR_FUNCTION void add_counts(orr_fixed *first, reals counts) {
  *(stored_counts *)first += orr_round_lanes(counts);
}
ORR_FUNCTION void clear_counts(orr_fixed *first) {
  *(stored_counts *)first = (orr_unsigneds){0};
}
ORR_FUNCTION reals look_up(const orr_real *table, reals index) {
  return orr_gather(table, __builtin_convertvector(index, orr_ints));
}
ORR_FUNCTION void add_lanes_to_sum(orr_sum *sum, reals values) {
  orr_add_to_sum(sum, (double)orr_sum_lanes(values));
}
#endif

/* Zero outside the mask, whatever the value. */
ORR_FUNCTION reals keep(mask where, reals values) {
  return choose(where, values, broadcast(0));
}

typedef struct {
  reals x, y, z;
} vectors;

ORR_FUNCTION vectors plus_times(vectors a, reals scale, vectors b) {
  const vectors sum = {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
  return sum;
}

#endif
