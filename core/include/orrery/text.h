/* text.h: reading a text file by numbered lines and fixed-width fields, for format plugins. */
#ifndef ORRERY_TEXT_H
#define ORRERY_TEXT_H

#include <errno.h>
#include <math.h>
#include <orrery/host.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { ORR_MAX_FIELD_WIDTH = 40 };

/* A place in a file that is held in memory. A copy is a bookmark. */
typedef struct {
  orr_context *context;
  const char *path;
  char *bytes;
  const char *next, *end;
  const char *line; /* the present line, less its line end and trailing blanks. It does not end with a NUL */
  size_t length;
  long long number; /* of the present line, from 1 */
} orr_text;

/* Skips a UTF-8 byte order mark in bytes that end with a NUL. */
static inline const char *orr_text_start(const char *bytes) {
  return strncmp(bytes, "\xEF\xBB\xBF", 3) ? bytes : bytes + 3;
}

/* `extension` includes the dot. */
static inline bool orr_has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && !strcmp(dot, extension);
}

/* Reads a whole file, and stands before its first line. Call orr_text_close whatever the result. */
static inline orr_status orr_text_open(orr_text *text, orr_context *context, const char *path) {
  *text = (orr_text){.context = context, .path = path};
  orr->depend_on(context, path);
  FILE *file = fopen(path, "rb");
  struct stat facts;
  bool failed = !file || stat(path, &facts);
  if (!failed) {
    text->bytes = orr->allocate(context, (size_t)facts.st_size + 1, 1);
    text->end = text->bytes + fread(text->bytes, 1, (size_t)facts.st_size, file);
    text->next = orr_text_start(text->bytes);
    failed = ferror(file);
  }
  if (failed) orr->reject(context, NULL, "%s: cannot read: %s", path, strerror(errno));
  if (file) fclose(file);
  if (failed) return ORR_BAD_INPUT;
  if (strchr(text->next, '\n') || !strchr(text->next, '\r')) return ORR_OK;
  orr->reject(context, NULL, "%s:1: lines end with a carriage return alone; save the file with LF or CRLF", path);
  return ORR_BAD_INPUT;
}

static inline void orr_text_close(orr_text *text) {
  if (text->bytes) orr->release(text->context, text->bytes);
  text->bytes = NULL;
}

/* Moves to the next line. At the end of the file it stays on the last. */
static inline bool orr_text_next(orr_text *text) {
  if (text->next == text->end) return false;
  const char *newline = memchr(text->next, '\n', (size_t)(text->end - text->next));
  const char *stop = newline ? newline : text->end;
  text->line = text->next;
  text->next = newline ? newline + 1 : text->end;
  while (stop > text->line && (stop[-1] == ' ' || stop[-1] == '\r' || stop[-1] == '\t')) stop--;
  text->length = (size_t)(stop - text->line);
  text->number++;
  return true;
}

/* Moves to the next line that is not blank. */
static inline bool orr_text_next_filled(orr_text *text) {
  while (orr_text_next(text))
    if (text->length) return true;
  return false;
}

static inline bool orr_text_begins(const orr_text *text, const char *prefix) {
  return text->length >= strlen(prefix) && !memcmp(text->line, prefix, strlen(prefix));
}

/* Refuses the file, naming it and the present line. */
ORR_PRINTF(2) static inline orr_status orr_text_reject(const orr_text *text, const char *format, ...) {
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  orr->reject(text->context, NULL, "%s:%lld: %s", text->path, text->number ? text->number : 1, cause);
  return ORR_BAD_INPUT;
}

/* Copies `width` columns from `column` (counted from 0), less the blanks at both ends, into `width` + 1 bytes. Control
 * characters become '?'. */
static inline void orr_text_field(const orr_text *text, size_t column, size_t width, char *field) {
  size_t stop = column + width < text->length ? column + width : text->length;
  while (column < stop && text->line[column] == ' ') column++;
  while (column < stop && text->line[stop - 1] == ' ') stop--;
  const size_t length = column < stop ? stop - column : 0;
  if (length) memcpy(field, text->line + column, length);
  field[length] = 0;
  for (size_t k = 0; k < length; k++)
    if ((unsigned char)field[k] < ' ') field[k] = '?';
}

static inline orr_status orr_text_reject_field(const orr_text *text, size_t column, size_t width, const char *wanted) {
  char field[ORR_MAX_FIELD_WIDTH + 1];
  orr_text_field(text, column, width, field);
  const char *cause = "";
  if (column + width > text->length) cause = ": the line is cut short, or its columns are shifted";
  if (strchr(field, '*')) cause = ": the value was too large for the program that wrote the file";
  return orr_text_reject(text, "expected %s in columns %zu to %zu, but found '%s'%s", wanted, column + 1,
                         column + width, field, cause);
}

/* Numbers are set to the right of their fields, so a line that ends inside a field has lost digits.
 * `width` is at most ORR_MAX_FIELD_WIDTH. */
static inline orr_status orr_text_integer(const orr_text *text, size_t column, size_t width, int32_t *value) {
  char field[ORR_MAX_FIELD_WIDTH + 1], *rest;
  orr_text_field(text, column, width, field);
  const long long number = strtoll(field, &rest, 10);
  if (column + width > text->length || rest == field || *rest || number < -INT32_MAX || number > INT32_MAX)
    return orr_text_reject_field(text, column, width, "a whole number");
  *value = (int32_t)number;
  return ORR_OK;
}

/* Any number but 0 needs its decimal point: without one Fortran would scale the number, and C would not. */
static inline orr_status orr_text_real(const orr_text *text, size_t column, size_t width, double *value) {
  char field[ORR_MAX_FIELD_WIDTH + 1], *rest;
  orr_text_field(text, column, width, field);
  *value = strtod(field, &rest);
  if (column + width > text->length || rest == field || *rest || !isfinite(*value) ||
      (*value != 0 && !strchr(field, '.')))
    return orr_text_reject_field(text, column, width, "a finite number with a decimal point");
  return ORR_OK;
}

#endif
