/* words.c: cutting a selection into words, and pointing at one. */
#include "select/parser.h"

#include <string.h>

#define BLANKS " \t\r\n,"

/* Bytes shown on each side of a wrong word. */
enum { EXCERPT = 40 };

bool word_is(const word *candidate, const char *text) {
  return candidate->text && !candidate->is_quoted && strcmp(candidate->text, text) == 0;
}

bool word_is_value(const word *candidate) {
  static const char *const reserved[] = {"and", "or", "not", "(", ")"};
  for (size_t i = 0; i < COUNT_OF(reserved); i++)
    if (word_is(candidate, reserved[i])) return false;
  return candidate->text != NULL;
}

bool reject_word(parser *self, const word *wrong, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = workspace_vformat(self->work, format, arguments);
  va_end(arguments);
  const size_t start = wrong->offset > EXCERPT ? wrong->offset - EXCERPT : 0;
  const char *rest = self->text + wrong->offset;
  self->fault = workspace_format(self->work, "in the selection \"%s%.*s>>>%.*s%s\": %s", start ? "..." : "",
                                 (int)(wrong->offset - start), self->text + start, EXCERPT, rest,
                                 strnlen(rest, EXCERPT + 1) > EXCERPT ? "..." : "", cause);
  return false;
}

bool split_words(parser *self) {
  const char *text = self->text;
  word *next = workspace_allocate(self->work, (strlen(text) + 1) * sizeof *next);
  self->next = next;
  for (size_t at = strspn(text, BLANKS);; at += strspn(text + at, BLANKS), next++) {
    *next = (word){.is_quoted = text[at] == '"', .offset = at};
    if (!text[at]) return true;
    at += next->is_quoted;
    size_t length = strcspn(text + at, next->is_quoted ? "\"" : BLANKS "()");
    if (next->is_quoted && !text[at + length]) return reject_word(self, next, "this quotation mark is not closed");
    if (!next->is_quoted && !length) length = 1;
    next->text = memcpy(workspace_allocate(self->work, length + 1), text + at, length);
    at += length + next->is_quoted;
  }
}
