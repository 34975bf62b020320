/* commented.h: free-field text in which '#' starts a comment, as in the files of LAMMPS. */
#ifndef FORMATS_COMMENTED_H
#define FORMATS_COMMENTED_H

#include "words.h"

/* Moves to the first word of the next line that has one. The line then ends before its comment. */
static inline bool next_record(word_reader *reader) {
  while (next_line(reader)) {
    size_t length = 0;
    while (length < reader->text.length && reader->text.line[length] != '#') length++;
    reader->text.length = length;
    if (next_word(reader)) return true;
  }
  return next_word(reader);
}

/* The words left on the line, the present one included. */
static inline int count_words(word_reader reader) {
  int count = reader.length > 0;
  while (next_word(&reader)) count++;
  return count;
}

/* These take the present word and move to the next. */
static inline orr_status shift_real(word_reader *reader, const char *what, double *value) {
  if (!word_as_real(reader, value) || fabs(*value) > 1e30) return reject_word(reader, what);
  next_word(reader);
  return ORR_OK;
}

static inline orr_status shift_integer(word_reader *reader, const char *what, int32_t least, int32_t most,
                                       int32_t *value) {
  ORR_TRY(take_integer(reader, what, value));
  if (*value < least || *value > most)
    return orr_text_reject(&reader->text, "expected %s from %d to %d, but found %d", what, least, most, *value);
  next_word(reader);
  return ORR_OK;
}

static inline orr_status expect_line_end(const word_reader *reader) {
  return reader->length ? reject_word(reader, "the line to end") : ORR_OK;
}

#endif
