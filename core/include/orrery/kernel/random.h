/* random.h: counter-based random numbers. A draw is a pure function of seed, purpose, replica, step and index, so it
 * depends on neither the order of atoms nor the number of threads, and there is no state to save. */
#ifndef ORRERY_KERNEL_RANDOM_H
#define ORRERY_KERNEL_RANDOM_H

#include <orrery/kernel/real.h>

/* Each use of random numbers has its own purpose, below 65536. Other plugins take theirs from ORR_RANDOM_OTHER up. */
enum {
  ORR_RANDOM_VELOCITIES = 1,
  ORR_RANDOM_LANGEVIN,
  ORR_RANDOM_THERMOSTAT,
  ORR_RANDOM_BAROSTAT,
  ORR_RANDOM_MINIMIZER,
  ORR_RANDOM_OTHER = 256
};

typedef struct {
  uint32_t x, y, z, w;
} orr_bits;

/* Philox4x32-10 of Salmon, Moraes, Dror and Shaw (SC 2011). */
ORR_FUNCTION orr_bits orr_philox(orr_bits counter, uint64_t key) {
  uint32_t low_key = (uint32_t)key, high_key = (uint32_t)(key >> 32);
  ORR_UNROLLED (int pass = 0; pass < 10; pass++) {
    const uint64_t first = (uint64_t)0xD2511F53U * counter.x, second = (uint64_t)0xCD9E8D57U * counter.z;
    const orr_bits mixed = {(uint32_t)(second >> 32) ^ counter.y ^ low_key, (uint32_t)second,
                            (uint32_t)(first >> 32) ^ counter.w ^ high_key, (uint32_t)first};
    counter = mixed;
    low_key += 0x9E3779B9U, high_key += 0xBB67AE85U;
  }
  return counter;
}

/* The draws of one purpose at one step. */
typedef struct {
  int64_t seed, step;
  uint32_t purpose, replica;
} orr_random;

ORR_FUNCTION orr_random orr_random_at(int64_t seed, int purpose, int64_t step) {
  const orr_random random = {seed, step, (uint32_t)purpose, 0};
  return random;
}

/* `index` is an atom's place in input order, or else counts the draws of a scalar operation. */
ORR_FUNCTION orr_bits orr_random_bits(orr_random random, int index) {
  const orr_bits counter = {(uint32_t)index, (uint32_t)random.step, (uint32_t)((uint64_t)random.step >> 32),
                            random.purpose | random.replica << 16};
  return orr_philox(counter, (uint64_t)random.seed);
}

/* In (0, 1]. */
ORR_FUNCTION orr_real orr_uniform(uint32_t bits) {
  return ((orr_real)bits + ORR_R(0.5)) * ORR_R(1 / 4294967296.0);
}

/* Two independent normal deviates, by the Box-Muller transform. */
ORR_FUNCTION void orr_normal_pair(uint32_t radius_bits, uint32_t angle_bits, orr_real *first, orr_real *second) {
  const orr_real radius = orr_sqrt(-2 * orr_log(orr_uniform(radius_bits)));
  orr_sincos(ORR_R(2 * ORR_PI) * (orr_uniform(angle_bits) - ORR_R(0.5)), first, second);
  *first *= radius, *second *= radius;
}

/* Three independent deviates of mean 0 and variance 1. */
ORR_FUNCTION orr_vec orr_normal_vector(orr_random random, int index) {
  const orr_bits bits = orr_random_bits(random, index);
  orr_vec normal;
  orr_real spare;
  orr_normal_pair(bits.x, bits.y, &normal.x, &normal.y);
  orr_normal_pair(bits.z, bits.w, &normal.z, &spare);
  return normal;
}

/* A gamma deviate of unit scale, by Marsaglia and Tsang's rejection. It uses indices from `first_index` up. */
ORR_FUNCTION double orr_gamma(orr_random random, int first_index, double shape) {
  const double offset = (shape < 1 ? shape + 1 : shape) - 1.0 / 3, spread = 1 / sqrt(9 * offset);
  for (int index = first_index;; index++) {
    const orr_bits bits = orr_random_bits(random, index);
    orr_real drawn, spare;
    orr_normal_pair(bits.x, bits.y, &drawn, &spare);
    const double normal = (double)drawn, root = 1 + spread * normal, cube = root * root * root;
    if (root <= 0 || log((double)orr_uniform(bits.z)) > normal * normal / 2 + offset * (1 - cube + log(cube))) continue;
    return offset * cube * (shape < 1 ? exp(log((double)orr_uniform(bits.w)) / shape) : 1);
  }
}

/* The sum of the squares of `degrees` normal deviates. It uses indices from `first_index` up. */
ORR_FUNCTION double orr_chi_squared(orr_random random, int first_index, double degrees) {
  return degrees > 0 ? 2 * orr_gamma(random, first_index, degrees / 2) : 0;
}

#endif
