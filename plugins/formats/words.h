/* words.h: reading free-field text word by word. */
#ifndef FORMATS_WORDS_H
#define FORMATS_WORDS_H

#include <ctype.h>
#include <orrery/text.h>

enum { WORD_SIZE = 64 };

/* A copy is a bookmark. */
typedef struct {
  orr_text text;
  size_t column;
  const char *start; /* of the present word, in the file */
  size_t length;
  char word[WORD_SIZE]; /* the same in capitals, cut to fit. Empty at the end of a line */
} word_reader;

static inline bool next_line(word_reader *reader) {
  const bool found = orr_text_next(&reader->text);
  reader->column = found ? 0 : reader->text.length;
  return found;
}

/* The bytes of a blank at `place`, or 0. Text copied from a web page has no-break spaces. */
static inline int blank_length(const char *place, const char *end) {
  if (place < end && (*place == ' ' || *place == '\t')) return 1;
  return end - place >= 2 && place[0] == '\xC2' && place[1] == '\xA0' ? 2 : 0;
}

/* Stays on the line. A '!' begins a word, even right after another. */
static inline bool next_word(word_reader *reader) {
  const char *end = reader->text.line + reader->text.length, *stop = reader->text.line + reader->column;
  while (blank_length(stop, end)) stop += blank_length(stop, end);
  reader->start = stop;
  while (stop < end && !blank_length(stop, end) && (*stop != '!' || stop == reader->start)) stop++;
  reader->column = (size_t)(stop - reader->text.line);
  reader->length = (size_t)(stop - reader->start);
  const size_t kept = reader->length < WORD_SIZE ? reader->length : WORD_SIZE - 1;
  for (size_t k = 0; k < kept; k++) {
    const unsigned char letter = (unsigned char)reader->start[k];
    reader->word[k] = (char)(letter < ' ' ? '?' : toupper(letter));
  }
  reader->word[kept] = 0;
  return kept;
}

static inline bool word_is(const word_reader *reader, const char *word) {
  return !strcmp(reader->word, word);
}

static inline orr_status reject_word(const word_reader *reader, const char *wanted) {
  if (*reader->word) return orr_text_reject(&reader->text, "expected %s, but found '%s'", wanted, reader->word);
  return orr_text_reject(&reader->text, "expected %s, but the %s", wanted,
                         reader->text.next == reader->text.end ? "file is cut short" : "line ends");
}

static inline bool word_as_integer(const word_reader *reader, int32_t *value) {
  char *rest;
  const long long number = strtoll(reader->word, &rest, 10);
  if (rest == reader->word || *rest || number < -INT32_MAX || number > INT32_MAX) return false;
  *value = (int32_t)number;
  return true;
}

/* Fortran may write an exponent with a D. */
static inline bool word_as_real(const word_reader *reader, double *value) {
  char number[WORD_SIZE], *rest;
  memcpy(number, reader->word, WORD_SIZE);
  char *exponent = strchr(number, 'D');
  if (exponent) *exponent = 'E';
  *value = strtod(number, &rest);
  return rest != number && !*rest && isfinite(*value) && reader->length < WORD_SIZE && !strchr(number, 'X');
}

static inline orr_status take_integer(const word_reader *reader, const char *what, int32_t *value) {
  return word_as_integer(reader, value) ? ORR_OK : reject_word(reader, what);
}

static inline orr_status take_real(const word_reader *reader, const char *what, double *value) {
  return word_as_real(reader, value) ? ORR_OK : reject_word(reader, what);
}

static inline orr_status take_name(const word_reader *reader, const char *what, orr_name *name) {
  *name = (orr_name){{0}};
  if (!reader->length) return reject_word(reader, what);
  if (reader->length >= sizeof name->text)
    return orr_text_reject(&reader->text, "'%s' is too long for %s; the limit is %zu characters", reader->word, what,
                           sizeof name->text - 1);
  memcpy(name->text, reader->word, reader->length);
  return ORR_OK;
}

/* With only its first letter a capital. */
static inline orr_status take_symbol(const word_reader *reader, orr_name *symbol) {
  ORR_TRY(take_name(reader, "an element's name", symbol));
  for (char *letter = symbol->text + 1; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  return ORR_OK;
}

#endif
