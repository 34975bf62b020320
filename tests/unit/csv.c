/* csv.c: a column's name stays one cell of text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <orrery/csv.h>

static void names_are_quoted(void **state) {
  (void)state;
  const orr_observable columns[] = {
      {"plain", "kJ/mol", 0}, {"a,b", "K", 0}, {"say \"x\"", NULL, 0}, {"two\nlines", "", 0}, {"=SUM(A1)", "a,b", 0}};
  char text[256] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  orr_csv_end_header(stream, columns, sizeof columns / sizeof *columns);
  fclose(stream);
  assert_string_equal(text, ",plain (kJ/mol),\"a,b (K)\",\"say \"\"x\"\"\",\"two\nlines\",\"'=SUM(A1) (a,b)\"\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_quoted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
