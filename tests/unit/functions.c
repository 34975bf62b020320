/* functions.c: the vectorisable float functions against the C library's doubles. */
#include <orrery/kernel/real.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The error allowed is four units in the last place of the argument and of the result. */
static void compare(const char *name, float (*ours)(float), double (*exact)(double), double from, double to) {
  enum { SAMPLES = 100000 };
  for (int k = 0; k <= SAMPLES; k++) {
    const double x = (float)(from + (to - from) * k / SAMPLES), expected = exact(x), actual = ours((float)x);
    const double allowed = 4 * (fabs(expected) * 0x1p-23 + fabs(exact(x * (1 + 0x1p-23)) - expected));
    if (!(fabs(actual - expected) <= allowed)) fail_msg("%s(%.9g) is %.9g and not %.9g", name, x, actual, expected);
  }
}

static void agree_with_the_library(void **state) {
  (void)state;
  compare("exp", orr_exp, exp, -86, 88.7), compare("exp", orr_exp, exp, -1, 1);
  compare("log", orr_log, log, 1e-30, 4), compare("log", orr_log, log, 4, 1e30);
  compare("tanh", orr_tanh, tanh, -50, 50), compare("tanh", orr_tanh, tanh, -1, 1);
  compare("erf", orr_erf, erf, -5, 5), compare("erfc", orr_erfc, erfc, -5, 9);
}

static void handle_the_edges(void **state) {
  (void)state;
  assert_true(orr_exp(-1e30F) == 0 && orr_exp(-INFINITY) == 0 && orr_exp(89) == INFINITY && isnan(orr_exp(NAN)));
  assert_true(orr_log(0) == -INFINITY && orr_log(INFINITY) == INFINITY && isnan(orr_log(-1)) && isnan(orr_log(NAN)));
  assert_true(orr_pow(0, 0) == 1 && orr_pow(0, 1.5F) == 0 && isnan(orr_pow(-2, 0.5F)));
  assert_true(fabsf(orr_pow(-2, 3) + 8) < 1e-5F && fabsf(orr_pow(-2, -2) - 0.25F) < 1e-6F);
  assert_true(orr_floor(-0.5F) == -1 && orr_floor(2.9F) == 2 && orr_floor(-3) == -3 && orr_floor(1e20F) == 1e20F);
  assert_true(orr_erfc(1e15F) == 0 && orr_erf(-1e15F) == -1 && orr_tanh(1e15F) == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(agree_with_the_library), cmocka_unit_test(handle_the_edges)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
