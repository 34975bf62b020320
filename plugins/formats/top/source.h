/* source.h: the lines of a topology after preprocessing, cut into words. */
#ifndef TOP_SOURCE_H
#define TOP_SOURCE_H

#include "containers.h"

#include <orrery/text.h>

enum { MAX_INCLUDE_DEPTH = 64 };

typedef struct {
  int32_t file, line;
} place;

typedef struct {
  orr_text text;
  int32_t file;
  int64_t outer_conditions; /* those that were open when the file began */
} open_file;

typedef struct {
  place start;
  bool holds, has_else;
} condition;

typedef struct {
  const char *text; /* NULL while it is undefined */
  bool is_used;
} macro;

typedef struct {
  orr_context *context;
  orr_texts include_path;
  LIST(const char *) paths; /* by place.file */
  open_file files[MAX_INCLUDE_DEPTH];
  int depth;
  LIST(condition) conditions;
  int64_t failing_conditions;
  map macro_of_name;
  LIST(macro) macros;
  bool has_substitutions;
  byte_list line, scratch[2];

  place here;
  LIST(char *) words; /* of the present line; none at the end of the topology */
} source;

/* source.c. Call source_close whatever the result. */
orr_status source_open(source *self, orr_context *context, const char *path, orr_texts defines, orr_texts include_path);
orr_status source_next(source *self);
void source_close(source *self);
orr_status reject_at(const source *self, place where, const char *format, ...) ORR_PRINTF(3);
#define reject_line(self, ...) reject_at(self, (self)->here, __VA_ARGS__)

/* macros.c */
void define_macro(source *self, const char *name, size_t length, const char *text);
bool is_defined(source *self, const char *name);
orr_status define_given_macros(source *self, orr_texts defines);
void note_unused_macros(const source *self, orr_texts defines);
/* Adds text to the present line, with its macros replaced. */
orr_status append_expanded(source *self, const char *text, size_t length);

/* includes.c: starts to read a file, or the one that an #include names. */
orr_status enter_file(source *self, const char *path);
orr_status enter_include(source *self, const char *name);

/* words.c. `what` says what was expected. */
bool parse_integer(const char *word, int32_t *value);
bool parse_real(const char *word, double *value);
orr_status expect_words(const source *self, int count, const char *what);
orr_status word_integer(const source *self, int64_t index, const char *what, int32_t *value);
orr_status word_real(const source *self, int64_t index, const char *what, double *value);

#endif
