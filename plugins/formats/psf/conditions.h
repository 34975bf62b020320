/* conditions.h: the variables of a stream file, as far as its `if` lines need them. */
#ifndef PSF_CONDITIONS_H
#define PSF_CONDITIONS_H

#include "library.h"

enum { MAX_VARIABLES = 64 };

/* Only those that the file sets to plain text. Any other has an unknown value. */
typedef struct {
  int count;
  struct {
    char name[WORD_SIZE], value[WORD_SIZE];
  } items[MAX_VARIABLES];
} variables;

typedef enum { FAILS, HOLDS, UNKNOWN } truth;

/* Reads what follows `set`, `calc`, `incr` or `decr`. Unless `is_certain`, the value becomes unknown. */
void assign_variable(variables *known, word_reader *reader, bool is_certain);
/* Reads the three words that follow `if`. */
truth evaluate_condition(const variables *known, word_reader *reader);

#endif
