/* saved_state.c: a state with a NaN or a flat box is neither saved nor read. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "store/saved_state.h"

#include <cmocka.h>

static bool is_found(bool is_wide, double edge, double velocity) {
  checkpoint saved = {0};
  saved_state state = saved_state_add(&saved, (saved_state){.atom_count = 2, .is_wide = is_wide}, true);
  state.edges[0] = state.edges[1] = 3, state.edges[2] = edge;
  if (is_wide)
    ((double *)state.velocity)[5] = velocity;
  else
    ((float *)state.velocity)[5] = (float)velocity;
  const bool found = saved_state_find(&saved, &state);
  checkpoint_clear(&saved);
  return found;
}

static void only_usable_numbers_make_a_state(void **state) {
  (void)state;
  for (int is_wide = 0; is_wide < 2; is_wide++) {
    assert_true(is_found(is_wide, 3, -1));
    assert_false(is_found(is_wide, 3, NAN));
    assert_false(is_found(is_wide, NAN, 1));
    assert_false(is_found(is_wide, INFINITY, 1));
    assert_false(is_found(is_wide, 0, 1));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_usable_numbers_make_a_state)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
