/* words.c: reads numbers from the words of a line. */
#include "source.h"

bool parse_integer(const char *word, int32_t *value) {
  char *rest;
  const long long number = strtoll(word, &rest, 10);
  *value = (int32_t)number;
  return rest != word && !*rest && number >= -INT32_MAX && number <= INT32_MAX;
}

bool parse_real(const char *word, double *value) {
  char *rest;
  *value = strtod(word, &rest);
  return rest != word && !*rest && isfinite(*value);
}

orr_status expect_words(const source *self, int count, const char *what) {
  return self->words.count >= count ? ORR_OK : reject_line(self, "the line is cut short: expected %s", what);
}

orr_status word_integer(const source *self, int64_t index, const char *what, int32_t *value) {
  *value = 0;
  ORR_TRY(expect_words(self, (int)index + 1, what));
  const char *word = self->words.items[index];
  return parse_integer(word, value) ? ORR_OK : reject_line(self, "expected %s, but found '%s'", what, word);
}

orr_status word_real(const source *self, int64_t index, const char *what, double *value) {
  *value = 0;
  ORR_TRY(expect_words(self, (int)index + 1, what));
  const char *word = self->words.items[index];
  if (parse_real(word, value)) return ORR_OK;
  return reject_line(self, "expected %s, but found '%s', which is neither a finite number nor a defined macro", what,
                     word);
}
