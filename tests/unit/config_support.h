/* config_support.h: what the tests of core/config share. */
#ifndef TESTS_UNIT_CONFIG_SUPPORT_H
#define TESTS_UNIT_CONFIG_SUPPORT_H

#include "config/yaml_io.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Each test gets a fresh workspace as its state, and the same random numbers. */
static inline int open_workspace(void **state) {
  srand48(20240611);
  *state = calloc(1, sizeof(workspace));
  return *state ? 0 : -1;
}

static inline int close_workspace(void **state) {
  workspace_free(*state);
  free(*state);
  return 0;
}

#define WORKSPACE_TEST(function) cmocka_unit_test_setup_teardown(function, open_workspace, close_workspace)

static inline int random_below(size_t limit) {
  return (int)((size_t)lrand48() % limit);
}

/* The text stands for the file inputs/run.yaml. */
static inline orr_status try_parse(workspace *work, const char *text, node **root) {
  return tree_parse(work, text, strlen(text), tree_source_new(work, "run.yaml", "inputs"), true, root);
}

static inline node *parse(workspace *work, const char *text) {
  node *root = NULL;
  if (try_parse(work, text, &root) != ORR_OK) fail_msg("%s", work->error);
  return root;
}

/* Checks that bad input was reported with these words, and clears the error. */
static inline void expect_rejection(workspace *work, orr_status status, const char *words) {
  assert_int_equal(status, ORR_BAD_INPUT);
  if (!work->error || !strstr(work->error, words)) fail_msg("'%s' lacks '%s'", work->error ? work->error : "", words);
  work->error = NULL;
}

static inline void expect_near(double value, double expected, double relative) {
  if (!(fabs(value - expected) <= relative * fabs(expected))) fail_msg("%.17g is not %.17g", value, expected);
}

#endif
