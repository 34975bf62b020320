/* batch_cpu.h: vectors laid out so that the compiler vectorises a loop over them, and adding them to the forces. */
#ifndef ORRERY_KERNEL_BATCH_CPU_H
#define ORRERY_KERNEL_BATCH_CPU_H

#include <orrery/kernel/force.h>

enum { ORR_BATCH = 32 };

typedef struct ORR_ALIGNED(64) {
  orr_real x[ORR_BATCH], y[ORR_BATCH], z[ORR_BATCH];
} orr_batch;

/* A site, or the force on one. */
typedef orr_unsigned orr_quad __attribute__((vector_size(4 * sizeof(orr_unsigned)), aligned(16), may_alias));

ORR_FUNCTION orr_vec orr_batch_get(const orr_batch *batch, int lane) {
  return orr_vector(batch->x[lane], batch->y[lane], batch->z[lane]);
}

ORR_FUNCTION void orr_batch_set(orr_batch *batch, int lane, orr_vec v) {
  batch->x[lane] = v.x, batch->y[lane] = v.y, batch->z[lane] = v.z;
}

/* Unlike orr_round, this vectorises. */
ORR_FUNCTION orr_fixed orr_force_counts(bool fits, orr_real force) {
  return (orr_fixed)ORR_MATH(rint)(fits ? force * ORR_FORCE_SCALE : 0);
}

/* Returns whether any lane is too large, and has been left out. */
ORR_FUNCTION bool orr_round_batch(const orr_batch *restrict batch, orr_quad *restrict counts) {
  ORR_ALIGNED(64) orr_fixed x[ORR_BATCH], y[ORR_BATCH], z[ORR_BATCH];
  orr_fixed too_large = 0;
  for (int lane = 0; lane < ORR_BATCH; lane++) {
    const orr_vec f = orr_batch_get(batch, lane);
    const bool fits = orr_force_fits(f);
    x[lane] = orr_force_counts(fits, f.x), y[lane] = orr_force_counts(fits, f.y), z[lane] = orr_force_counts(fits, f.z);
    too_large |= fits ? 0 : 1;
  }
  for (ptrdiff_t lane = 0; lane < ORR_BATCH; lane += 4) {
    const orr_quad a = *(const orr_quad *)(x + lane), b = *(const orr_quad *)(y + lane),
                   c = *(const orr_quad *)(z + lane);
    const orr_quad zero = {0, 0, 0, 0};
    const orr_quad low = __builtin_shufflevector(a, b, 0, 4, 1, 5),
                   low_z = __builtin_shufflevector(c, zero, 0, 4, 1, 5);
    const orr_quad high = __builtin_shufflevector(a, b, 2, 6, 3, 7),
                   high_z = __builtin_shufflevector(c, zero, 2, 6, 3, 7);
    counts[lane] = __builtin_shufflevector(low, low_z, 0, 1, 4, 5);
    counts[lane + 1] = __builtin_shufflevector(low, low_z, 2, 3, 6, 7);
    counts[lane + 2] = __builtin_shufflevector(high, high_z, 0, 1, 4, 5);
    counts[lane + 3] = __builtin_shufflevector(high, high_z, 2, 3, 6, 7);
  }
  return too_large;
}

ORR_RARE_FUNCTION void orr_spill_batch(orr_forces forces, const int32_t *slots, const orr_batch *batch, int count) {
  for (int lane = 0; lane < count; lane++)
    if (!orr_force_fits(orr_batch_get(batch, lane))) orr_spill_force(forces, slots[lane], orr_batch_get(batch, lane));
}

/* orr_add_force for the first `count` lanes of up to four batches. The batches take turns, because consecutive lanes of
 * one often name the same slot. */
ORR_FUNCTION void orr_add_batches(orr_forces forces, int batch_count, int32_t slots[][ORR_BATCH],
                                  const orr_batch *batches, int count) {
  orr_quad counts[4][ORR_BATCH];
  _Pragma("GCC unroll 1") for (int k = 0; k < batch_count; k++) if (orr_round_batch(batches + k, counts[k]))
      orr_spill_batch(forces, slots[k], batches + k, count);
  for (int lane = 0; lane < count; lane++)
    ORR_UNROLLED (int k = 0; k < batch_count; k++) ((orr_quad *)forces.force)[slots[k][lane]] += counts[k][lane];
}

#endif
