/* config_fill.c: parameter tables fill structs, and system.box gives a box. */
#include "config/fill.h"
#include "config_support.h"
#include "run/assemble.h"

typedef struct {
  double cutoff, angle;
  int64_t every, count, copies[3];
  int mode;
  bool flag;
  const char *file;
} sample;

static const orr_parameter sample_keys[] = {
    {"cutoff", ORR_NUMBER, offsetof(sample, cutoff), .unit = "nm", .may_be_none = true, .above = "0 A",
     .at_most = "20 A"},
    {"angle", ORR_NUMBER, offsetof(sample, angle), .unit = "deg", .optional = true},
    {"every", ORR_INTERVAL, offsetof(sample, every), .fallback = "10 ps"},
    {"count", ORR_INTEGER, offsetof(sample, count), .fallback = "3", .at_least = "0"},
    {"copies", ORR_INTEGER_TRIPLE, offsetof(sample, copies), .fallback = "[1, 2, 3]", .at_least = "1"},
    {"mode", ORR_CHOICE, offsetof(sample, mode), .fallback = "h-bonds", .choices = "none | h-bonds | all-bonds"},
    {"flag", ORR_BOOLEAN, offsetof(sample, flag), .fallback = "true"},
    {"file", ORR_INPUT_FILE, offsetof(sample, file), .optional = true},
    {0}};
static const double timestep = 0.003;

static orr_status fill(workspace *work, node *section, sample *result) {
  *result = (sample){0};
  ORR_TRY(check_keys(work, section, parameter_names(work, NULL, sample_keys)));
  return fill_struct(work, sample_keys, section, timestep, result);
}

static void defaults_fill_the_struct_and_the_section(void **state) {
  node *section = parse(*state, "cutoff: 9 A");
  sample got;
  assert_int_equal(fill(*state, section, &got), ORR_OK);
  assert_true(got.cutoff == 0.9 && isnan(got.angle) && got.count == 3 && got.mode == 1 && got.flag && !got.file);
  assert_true(got.copies[0] == 1 && got.copies[1] == 2 && got.copies[2] == 3);
  assert_int_equal(got.every, 3333);
  assert_string_equal(node_text(section, "every"), "3333 steps");
}

static void given_values_win(void **state) {
  const char *text = "{cutoff: none, every: 3 ps, count: 9007199254740993, mode: all-bonds, flag: No, file: a.top}";
  sample got;
  assert_int_equal(fill(*state, parse(*state, text), &got), ORR_OK);
  assert_true(isinf(got.cutoff) && got.every == 1000 && got.count == 9007199254740993 && got.mode == 2 && !got.flag);
  assert_true(got.file && strstr(got.file, "inputs/a.top"));
}

static void lua_numbers_are_in_internal_units(void **state) {
  node *section = parse(*state, "{cutoff: 1.2, angle: 1, every: 50}");
  EACH_CHILD(value, section) value->is_lua_number = true;
  sample got;
  assert_int_equal(fill(*state, section, &got), ORR_OK);
  assert_true(got.cutoff == 1.2 && got.every == 50);
  expect_near(got.angle, 180 / M_PI, 1e-15);
  assert_string_equal(node_text(section, "cutoff"), "1.2 nm");
}

static void bad_values_are_named(void **state) {
  static const char *const cases[][2] = {
      {"count: 1", "'cutoff' is missing"},
      {"cutof: 1 nm", "run.yaml:1: cutof: unknown key 'cutof'; did you mean 'cutoff'?"},
      {"cutoff: 1", "needs a unit"},
      {"cutoff:", "no value"},
      {"cutoff: [1 nm]", "one value"},
      {"cutoff: 0 nm", "above 0 A"},
      {"cutoff: 2.1 nm", "at most 20 A"},
      {"cutoff: 2 nm\nevery: 10 ps", "run.yaml:2: every: 10 ps is 3333.333333 steps"},
      {"cutoff: 2 nm\nevery: 100", "'N steps'"},
      {"cutoff: 2 nm\nevery: 0 steps", "at least 1 step"},
      {"cutoff: 2 nm\nevery: none", "not a finite number"},
      {"cutoff: 2 nm\nevery: 1e30 steps", "2^53"},
      {"cutoff: 2 nm\ncount: 1.5", "not a whole number"},
      {"cutoff: 2 nm\ncount: 1e19", "too large"},
      {"cutoff: 2 nm\ncopies: [1, 1]", "three whole numbers"},
      {"cutoff: 2 nm\ncopies: [1, 0, 1]", "copies.2: it must be at least 1"},
      {"cutoff: 2 nm\nmode: hbonds", "did you mean 'h-bonds'?"},
      {"cutoff: 2 nm\nflag: 1", "true or false"},
  };
  sample got;
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_rejection(*state, fill(*state, parse(*state, cases[i][0]), &got), cases[i][1]);
}

static void whole_intervals_pass_and_others_do_not(void **state) {
  static const orr_parameter row = {.type = ORR_INTERVAL};
  for (int trial = 0; trial < 1000; trial++) {
    const long femtoseconds = 2 + random_below(30), steps = 1 + lrand48(), total = femtoseconds * steps;
    int64_t got = 0;
    for (long extra = 0; extra < 2; extra++) {
      const char *text = workspace_format(*state, "%ld.%06ld ns", (total + extra) / 1000000, (total + extra) % 1000000);
      const orr_status status = fill_value(*state, &row, parse(*state, text), (double)femtoseconds / 1000, &got);
      if (extra) expect_rejection(*state, status, "whole number");
      assert_true(extra || (status == ORR_OK && got == steps));
    }
  }
}

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void boxes_have_the_given_edges_and_angles(void **state) {
  for (int trial = 0; trial < 200; trial++) {
    double cell[6];
    for (int k = 0; k < 6; k++) cell[k] = k < 3 ? 1 + 9 * drand48() : 65 + 45 * drand48();
    const char *text = workspace_format(*state, "[%.17g nm, %.17g nm, %.17g nm, %.17g deg, %.17g deg, %.17g deg]",
                                        cell[0], cell[1], cell[2], cell[3], cell[4], cell[5]);
    orr_system system = {0};
    assert_int_equal(assemble_box(*state, parse(*state, text), &system), ORR_OK);
    for (int k = 0; k < 3; k++) {
      const int i = (k + 1) % 3, j = (k + 2) % 3;
      expect_near(sqrt(dot(system.box[k], system.box[k])), cell[k], 1e-13);
      expect_near(acos(dot(system.box[i], system.box[j]) / cell[i] / cell[j]) * 180 / M_PI, cell[3 + k], 1e-13);
    }
  }
}

static void impossible_boxes_are_refused(void **state) {
  static const char *const cases[][2] = {
      {"[3 nm, 3 nm]", "three lengths"},
      {"[3 nm, 3 nm, -3 nm]", "above 0 nm"},
      {"[3 nm, 3 nm, 3 nm, 120 deg, 120 deg, 120 deg]", "no volume"},
      {"[[3 nm, 1 nm, 0 nm], [0 nm, 3 nm, 0 nm], [0 nm, 0 nm, 3 nm]]", "along +x"},
  };
  orr_system system = {0};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect_rejection(*state, assemble_box(*state, parse(*state, cases[i][0]), &system), cases[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WORKSPACE_TEST(defaults_fill_the_struct_and_the_section),
      WORKSPACE_TEST(given_values_win),
      WORKSPACE_TEST(lua_numbers_are_in_internal_units),
      WORKSPACE_TEST(bad_values_are_named),
      WORKSPACE_TEST(whole_intervals_pass_and_others_do_not),
      WORKSPACE_TEST(boxes_have_the_given_edges_and_angles),
      WORKSPACE_TEST(impossible_boxes_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
