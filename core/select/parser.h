/* parser.h: what the grammar of selections and its tests of single atoms share. */
#ifndef CORE_SELECT_PARSER_H
#define CORE_SELECT_PARSER_H

#include "select/select.h"

/* A list of words ends with one whose text is NULL. */
typedef struct {
  const char *text;
  bool is_quoted;
  size_t offset; /* in the selection */
} word;

typedef struct {
  workspace *work;
  const node *keywords;
  const orr_system *system;
  const char *text;
  const word *next;
  int depth;
  const char *fault;
} parser;

/* Functions that return a bool return false once they have set the parser's fault. */

/* words.c */
bool split_words(parser *self);
bool word_is(const word *candidate, const char *text);
/* False for an operator, a parenthesis and the end. */
bool word_is_value(const word *candidate);
bool reject_word(parser *self, const word *wrong, const char *format, ...) ORR_PRINTF(3);

/* properties.c */
typedef struct property property;
const property *find_property(const word *name); /* or NULL */
const char *property_names(workspace *work);     /* in the form of workspace_join */
/* Reads the values that follow the property's name. */
bool test_property(parser *self, const property *which, bool *chosen);

#endif
