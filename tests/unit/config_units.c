/* config_units.c: units convert as their SI definitions say, and wrong ones are refused. */
#include "config/units.h"
#include "config_support.h"

/* Exact in the SI. */
static const double avogadro = 6.02214076e23, elementary_charge = 1.602176634e-19;

static double convert(workspace *work, const char *text, const char *unit) {
  double value = NAN;
  const char *fault = units_convert(work, text, unit, &value);
  if (fault) fail_msg("%s", fault);
  return value;
}

static void factors_follow_the_definitions(void **state) {
  const struct {
    const char *text, *unit;
    double value;
  } cases[] = {
      {"1 eV", "kJ/mol", elementary_charge * avogadro / 1000},
      {"1 kJ/mol/nm^3", "bar", 1000 / avogadro / 1e-27 / 1e5},
      {"1 kcal/mol/\u00c5^2", "kJ/mol/nm^2", 418.4},
      {"1 kcal/(mol \u212b^2)", "kJ mol^-1 nm^-2", 418.4},
      {"1 u*nm^2/ps^2", "kJ/mol", 1},
      {"1 atm", "bar", 1.01325},
      {"2 /ns", "/ps", 0.002},
      {"2 1/fs", "ps^-1", 2000},
      {"1 \u00b5s", "ps", 1e6},
      {"1 \u03bcs", "us", 1},
      {"3.024 g/mol", "u", 3.024},
      {"90 deg", "rad", M_PI / 2},
      {"-1e", "e", -1},
      {"2eV", "eV", 2},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_near(convert(*state, cases[i].text, cases[i].unit), cases[i].value, 1e-11);
}

static void spellings_of_one_value_give_the_same_bits(void **state) {
  for (int tenths = 1; tenths < 500; tenths++) {
    assert_true(convert(*state, workspace_format(*state, "%d A", tenths), "nm") == tenths / 10.0);
    assert_true(convert(*state, workspace_format(*state, "%d fs", tenths), "ps") == tenths / 1000.0);
  }
}

static void random_products_multiply(void **state) {
  static const struct {
    const char *name, *base;
    double factor;
  } units[] = {{"A", "nm", 0.1},    {"fs", "ps", 1e-3},      {"ns", "ps", 1e3}, {"kcal", "kJ", 4.184},
               {"mol", "mol", 1.0}, {"atm", "bar", 1.01325}, {"K", "K", 1.0},   {"deg", "rad", M_PI / 180}};
  for (int trial = 0; trial < 2000; trial++) {
    double expected = 100 * drand48() - 50;
    const char *text = workspace_format(*state, "%.17g", expected), *base = "";
    for (int factors = 1 + random_below(3); factors > 0; factors--) {
      const int which = random_below(COUNT_OF(units)), power = 1 + random_below(3), sign = random_below(2) ? 1 : -1;
      text = workspace_format(*state, "%s%s%s^%d", text, sign < 0 ? "/" : " ", units[which].name, power);
      base = workspace_format(*state, "%s^%d %s", units[which].base, sign * power, base);
      expected *= pow(units[which].factor, sign * power);
    }
    expect_near(convert(*state, text, base), expected, 1e-13);
  }
}

static void formatted_numbers_read_back_exactly(void **state) {
  for (int trial = 0; trial < 2000; trial++) {
    const double value = ldexp(drand48() - 0.5, random_below(200) - 100);
    assert_true(convert(*state, units_format(*state, value, "kJ/mol"), "kJ/mol") == value);
  }
}

static void internal_pressure_is_the_bar(void **state) {
  (void)state;
  assert_true(units_per_internal("bar") == 1 && units_per_internal("/bar") == 1);
  assert_true(units_per_internal("kJ/mol/nm^3") == 1 && units_per_internal(NULL) == 1);
  expect_near(units_per_internal("fs"), 1000, 1e-15);
  expect_near(units_per_internal("atm"), 1 / 1.01325, 1e-15);
}

static void wrong_text_is_explained(void **state) {
  static const char *const cases[][3] = {
      {"2", "ps", "needs a unit"},        {"2 nm", "ps", "wrong unit"},      {"2 kJ", "kJ/mol", "wrong unit"},
      {"2 rad", NULL, "no unit"},         {"2 kj/mol", "kJ/mol", "'kJ'?"},   {"nan ps", "ps", "not a finite"},
      {"1e999 ps", "ps", "not a finite"}, {"0x10 ps", "ps", "not a finite"}, {"1e308 ns", "ps", "too large"},
      {"2,5 fs", "ps", "cannot read"},    {"2 (fs", "ps", "cannot read"},    {"2 fs^", "ps", "cannot read"},
      {"2 fs/", "ps", "cannot read"},     {"", "ps", "not a finite"},        {"2", "kJ/mol", "such as kJ/mol"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    double value;
    const char *fault = units_convert(*state, cases[i][0], cases[i][1], &value);
    if (!fault || !strstr(fault, cases[i][2])) fail_msg("'%s' gave: %s", cases[i][0], fault ? fault : "no error");
  }
}

static void random_text_is_refused_or_finite(void **state) {
  static const char *const pieces[] = {"1", "9", ".", "-",  "e",  " ",    "/",  "*",
                                       "^", "(", ")", "nm", "ms", "\xc3", "GPa"};
  for (int trial = 0; trial < 5000; trial++) {
    const char *text = "2";
    for (int count = random_below(12); count > 0; count--)
      text = workspace_format(*state, "%s%s", text, pieces[random_below(COUNT_OF(pieces))]);
    double value = NAN;
    assert_true(units_convert(*state, text, "nm", &value) || isfinite(value));
    workspace_free(*state);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WORKSPACE_TEST(factors_follow_the_definitions),   WORKSPACE_TEST(spellings_of_one_value_give_the_same_bits),
      WORKSPACE_TEST(random_products_multiply),         WORKSPACE_TEST(formatted_numbers_read_back_exactly),
      WORKSPACE_TEST(internal_pressure_is_the_bar),     WORKSPACE_TEST(wrong_text_is_explained),
      WORKSPACE_TEST(random_text_is_refused_or_finite),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
