/* random.c: the generator against its authors' known answers, and the deviates against their moments. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#ifndef ORR_DOUBLE
#define ORR_DOUBLE 0
#endif
#include <orrery/kernel/random.h>

enum { SAMPLES = 200000 };

/* Checks a sum of SAMPLES values against their mean and variance, to 4.5 standard errors. */
static void assert_mean(double sum, double mean, double variance) {
  if (!(fabs(sum / SAMPLES - mean) <= 4.5 * sqrt(variance / SAMPLES)))
    fail_msg("the mean is %.8g where theory gives %.8g", sum / SAMPLES, mean);
}

/* The vectors published with Random123. */
static void philox_gives_the_known_answers(void **state) {
  (void)state;
  const struct {
    orr_bits counter;
    uint64_t key;
    orr_bits answer;
  } cases[] = {{{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
               {{~0U, ~0U, ~0U, ~0U}, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
               {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                0x299f31d0a4093822,
                {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    const orr_bits bits = orr_philox(cases[k].counter, cases[k].key);
    assert_memory_equal(&bits, &cases[k].answer, sizeof bits);
  }
}

static void no_part_of_the_key_stands_in_for_another(void **state) {
  (void)state;
  const int64_t high = INT64_C(1) << 32;
  const orr_bits draws[] = {
      orr_random_bits((orr_random){42, 7, 1, 0}, 3),        orr_random_bits((orr_random){43, 7, 1, 0}, 3),
      orr_random_bits((orr_random){42, 8, 1, 0}, 3),        orr_random_bits((orr_random){42, 7, 2, 0}, 3),
      orr_random_bits((orr_random){42, 7, 1, 1}, 3),        orr_random_bits((orr_random){42, 7, 1, 0}, 4),
      orr_random_bits((orr_random){42 + high, 7, 1, 0}, 3), orr_random_bits((orr_random){42, 7 + high, 1, 0}, 3)};
  for (size_t k = 0; k < sizeof draws / sizeof *draws; k++)
    for (size_t earlier = 0; earlier < k; earlier++) assert_int_not_equal(draws[k].x, draws[earlier].x);
}

static void uniforms_exclude_zero(void **state) {
  (void)state;
  assert_true(orr_uniform(0) > 0);
  assert_true(orr_uniform(UINT32_MAX) <= 1);
}

static void normal_vectors_have_gaussian_moments(void **state) {
  (void)state;
  double powers[3][3] = {{0}}, products[3] = {0};
  for (int index = 0; index < SAMPLES; index++) {
    const orr_vec v = orr_normal_vector(orr_random_at(1, ORR_RANDOM_LANGEVIN, 5), index);
    const double x[3] = {v.x, v.y, v.z};
    for (int k = 0; k < 3; k++) {
      powers[k][0] += x[k], powers[k][1] += x[k] * x[k], powers[k][2] += pow(x[k], 4);
      products[k] += x[k] * x[(k + 1) % 3];
    }
  }
  for (int k = 0; k < 3; k++) {
    assert_mean(powers[k][0], 0, 1);
    assert_mean(powers[k][1], 1, 2);
    assert_mean(powers[k][2], 3, 96);
    assert_mean(products[k], 0, 1);
  }
}

static void chi_squared_has_its_mean_and_variance(void **state) {
  (void)state;
  const double degrees[] = {0, 1, 2, 5, 48000, 3e7};
  for (size_t k = 0; k < sizeof degrees / sizeof *degrees; k++) {
    const double n = degrees[k];
    double sum = 0, squares = 0;
    for (int step = 0; step < SAMPLES; step++) {
      const double drawn = orr_chi_squared(orr_random_at(1, ORR_RANDOM_THERMOSTAT, step), 1, n);
      sum += drawn, squares += (drawn - n) * (drawn - n);
    }
    assert_mean(sum, n, 2 * n);
    assert_mean(squares, 2 * n, 8 * n * (n + 6));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(philox_gives_the_known_answers), cmocka_unit_test(no_part_of_the_key_stands_in_for_another),
      cmocka_unit_test(uniforms_exclude_zero), cmocka_unit_test(normal_vectors_have_gaussian_moments),
      cmocka_unit_test(chi_squared_has_its_mean_and_variance)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
