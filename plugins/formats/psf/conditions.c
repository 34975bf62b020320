/* conditions.c: evaluates a stream file's `if` lines, where they rest only on what the file itself has set. */
#include "conditions.h"

/* Or the count, if there is none. */
static int find_variable(const variables *known, const char *name) {
  int place = 0;
  while (place < known->count && strcmp(known->items[place].name, name) != 0) place++;
  return place;
}

void assign_variable(variables *known, word_reader *reader, bool is_certain) {
  next_argument(reader);
  const int place = find_variable(known, reader->word);
  if (place == MAX_VARIABLES) return;
  known->count += place == known->count;
  memcpy(known->items[place].name, reader->word, WORD_SIZE);
  if (next_argument(reader) && word_is(reader, "=")) next_argument(reader);
  memcpy(known->items[place].value, reader->word, WORD_SIZE);
  if (!is_certain || strpbrk(reader->word, "@?\"") || next_argument(reader)) known->items[place].value[0] = 0;
}

/* Gives `operand` the next word or its value, which is empty if unknown. A first operand needs no @ to be a variable.
 */
static void read_operand(const variables *known, word_reader *reader, bool is_first, word_reader *operand) {
  next_argument(reader);
  *operand = *reader;
  if (is_first || reader->word[0] == '@') {
    const int place = find_variable(known, reader->word + (reader->word[0] == '@'));
    operand->word[0] = 0;
    if (place < known->count) memcpy(operand->word, known->items[place].value, WORD_SIZE);
  }
  if (strpbrk(operand->word, "@?\"")) operand->word[0] = 0;
}

truth evaluate_condition(const variables *known, word_reader *reader) {
  static const struct {
    const char *name;
    bool by_order[3]; /* less, equal, greater */
  } relations[] = {{"EQ", {0, 1, 0}}, {"NE", {1, 0, 1}}, {"LT", {1, 0, 0}},
                   {"LE", {1, 1, 0}}, {"GT", {0, 0, 1}}, {"GE", {0, 1, 1}}};
  word_reader left, right;
  read_operand(known, reader, true, &left);
  next_argument(reader);
  const word_reader relation = *reader;
  read_operand(known, reader, false, &right);
  if (!*left.word || !*right.word) return UNKNOWN;
  double a, b;
  const bool are_numbers = word_as_real(&left, &a) && word_as_real(&right, &b);
  const int order = are_numbers ? (a > b) - (a < b) : strcmp(left.word, right.word) != 0;
  for (size_t k = 0; k < (are_numbers ? sizeof relations / sizeof *relations : 2); k++)
    if (!strncmp(relation.word + (relation.word[0] == '.'), relations[k].name, 2))
      return relations[k].by_order[order + 1] ? HOLDS : FAILS;
  return UNKNOWN;
}
