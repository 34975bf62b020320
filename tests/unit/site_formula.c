/* site_formula.c: the kinds of site that no GROMACS file can hold, against their geometry; and for every kind, that
 * spreading is the transpose of placing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../integrators/virtual-sites/formula.h"
#include "../../integrators/virtual-sites/sites.h"

enum { ALL_PARTS = HAS_AXIS | HAS_SKEW | HAS_NORMAL | BISECTS };

static const orr_vec arms[ARMS] = {{0.11, 0.02, -0.03}, {-0.04, 0.13, 0.05}, {0.01, -0.06, 0.12}};
static const double abc[3] = {0.07, 1.9, -2.3};

static void assert_close(double actual, double expected, double tolerance) {
  if (!(fabs(actual - expected) <= tolerance)) fail_msg("%.12g should be %.12g", actual, expected);
}

static site_recipe for_kernel(recipe made) {
  site_recipe copy;
  memcpy(copy.word, made.word, sizeof copy.word);
  return copy;
}

static site site_of(orr_site_kind kind) {
  static double weights[] = {0.1, 0.2, 0.3, 0.4};
  const bool has_four = kind == ORR_SITE_LINEAR || kind == ORR_SITE_ON_NORMAL || kind == ORR_SITE_WEIGHTED;
  return (site){
      .kind = kind, .abc = abc, .weights = weights, .parent_count = has_four ? 4 : 3 - (kind == ORR_SITE_ON_LINE)};
}

static orr_vec offset_of(orr_site_kind kind, const orr_vec arm[ARMS]) {
  const site example = site_of(kind);
  const site_recipe made = for_kernel(recipe_of(&example));
  return build_frame(&made, ALL_PARTS, arm).offset;
}

static double length(orr_vec v) {
  return sqrt(orr_dot(v, v));
}

static double angle(orr_vec a, orr_vec b) {
  return acos(orr_dot(a, b) / (length(a) * length(b)));
}

/* Of the points offset, 0, j and k, with the sign of IUPAC. */
static double dihedral(orr_vec offset, orr_vec j, orr_vec k) {
  const orr_vec first = orr_times(-1, offset), far_normal = orr_cross(j, orr_minus(k, j));
  return atan2(length(j) * orr_dot(first, far_normal), orr_dot(orr_cross(first, j), far_normal));
}

static void lone_pairs_have_their_distance_angle_and_dihedral(void **state) {
  (void)state;
  for (orr_site_kind kind = ORR_SITE_RELATIVE; kind <= ORR_SITE_BISECTOR; kind++) {
    const orr_vec offset = offset_of(kind, arms);
    const orr_vec j = kind == ORR_SITE_BISECTOR ? orr_times(0.5, orr_plus(arms[0], arms[1])) : arms[0];
    assert_close(length(offset), abc[0], 1e-14);
    assert_close(angle(offset, j), abc[1], 1e-13);
    assert_close(dihedral(offset, j, arms[1]), abc[2], 1e-13);
  }
}

static void a_colinear_lone_pair_adds_a_distance_to_a_share_of_its_bond(void **state) {
  (void)state;
  const orr_vec expected = orr_times(abc[0] / length(arms[0]) + abc[1], arms[0]);
  assert_close(length(orr_minus(offset_of(ORR_SITE_ON_LINE, arms), expected)), 0, 1e-14);
}

static void an_extra_point_makes_equal_angles_with_unequal_bonds(void **state) {
  (void)state;
  const orr_vec offset = offset_of(ORR_SITE_SYMMETRIC, arms), normal = orr_cross(arms[0], arms[1]);
  assert_close(angle(offset, arms[0]), angle(offset, arms[1]), 1e-13);
  assert_close(orr_dot(offset, normal) / length(normal), abc[2], 1e-13);
  assert_close(orr_dot(offset, arms[0]) / length(arms[0]), abc[0] * cos(angle(arms[0], arms[1]) / 2), 1e-13);
}

static void pulls_do_the_work_of_the_force(void **state) {
  (void)state;
  const orr_vec force = {3, -5, 7}, shifts[] = {{1e-6, 0, 0}, {0, 1e-6, 0}, {0, 0, 1e-6}};
  for (orr_site_kind kind = 0; kind < ORR_SITE_KINDS; kind++) {
    const site example = site_of(kind);
    const site_recipe made = for_kernel(recipe_of(&example));
    const site_frame frame = build_frame(&made, ALL_PARTS, arms);
    orr_vec pull[ARMS];
    pull_arms(&made, &frame, force, pull);
    for (int k = 0; k < 3 * ARMS; k++) {
      orr_vec ahead[ARMS] = {arms[0], arms[1], arms[2]}, behind[ARMS] = {arms[0], arms[1], arms[2]};
      ahead[k / 3] = orr_plus(ahead[k / 3], shifts[k % 3]);
      behind[k / 3] = orr_minus(behind[k / 3], shifts[k % 3]);
      const double work = orr_dot(force, orr_minus(offset_of(kind, ahead), offset_of(kind, behind)));
      assert_close(2 * orr_dot(pull[k / 3], shifts[k % 3]), work, 1e-12);
    }
  }
}

static void a_group_may_hold_the_parents_in_any_order(void **state) {
  (void)state;
  const int places[ARMS + 1] = {2, 0, 3, 1};
  const orr_vec at[ARMS + 1] = {{0, 0, 0}, arms[0], arms[1], arms[2]};
  orr_vec own[ARMS];
  for (int k = 0; k < ARMS; k++) own[k] = orr_minus(at[places[k + 1]], at[places[0]]);
  for (orr_site_kind kind = 0; kind < ORR_SITE_KINDS; kind++) {
    const site example = site_of(kind);
    const site_recipe made = for_kernel(recipe_in_group(&example, places));
    const orr_vec expected = orr_plus(at[places[0]], offset_of(kind, own));
    assert_close(length(orr_minus(build_frame(&made, ALL_PARTS, arms).offset, expected)), 0, 1e-14);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(lone_pairs_have_their_distance_angle_and_dihedral),
                                     cmocka_unit_test(a_colinear_lone_pair_adds_a_distance_to_a_share_of_its_bond),
                                     cmocka_unit_test(an_extra_point_makes_equal_angles_with_unequal_bonds),
                                     cmocka_unit_test(pulls_do_the_work_of_the_force),
                                     cmocka_unit_test(a_group_may_hold_the_parents_in_any_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
