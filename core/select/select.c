/* select.c: the grammar of selections. Each rule is evaluated as it is read. */
#include "config/paths.h"
#include "config/spelling.h"
#include "config/yaml_io.h"
#include "select/parser.h"

#include <ctype.h>
#include <string.h>

typedef enum { ANY_OF, ALL_OF } junction;

static bool read_junction(parser *self, junction kind, bool *chosen);
static bool read_factor(parser *self, bool *chosen);

static bool read_whole(parser *self, bool *chosen) {
  if (!split_words(self) || !read_junction(self, ANY_OF, chosen)) return false;
  if (word_is(self->next, ")")) return reject_word(self, self->next, "this parenthesis was never opened");
  return !self->next->text || reject_word(self, self->next, "expected 'and' or 'or' before '%s'", self->next->text);
}

static bool read_negation(parser *self, bool *chosen) {
  if (!read_factor(self, chosen)) return false;
  for (int atom = 0; atom < self->system->atom_count; atom++) chosen[atom] = !chosen[atom];
  return true;
}

static bool read_parentheses(parser *self, bool *chosen) {
  const word *opening = self->next - 1;
  if (!read_junction(self, ANY_OF, chosen)) return false;
  if (!self->next->text) return reject_word(self, opening, "this parenthesis is not closed");
  const word *closing = self->next++;
  return word_is(closing, ")") || reject_word(self, closing, "expected 'and', 'or' or ')' before '%s'", closing->text);
}

/* As in VMD, it takes all that follows. A residue's atoms are consecutive. */
static bool read_same_residue(parser *self, bool *chosen) {
  if (!word_is(self->next, "residue") || !word_is(self->next + 1, "as"))
    return reject_word(self, self->next, "expected 'residue as' after 'same'");
  self->next += 2;
  if (!read_junction(self, ANY_OF, chosen)) return false;
  const int32_t *residue = self->system->residue;
  const int count = self->system->atom_count;
  for (int first = 0, end = 0; first < count; first = end) {
    while (end < count && (!residue || residue[end] == residue[first])) end++;
    if (memchr(chosen + first, true, (size_t)(end - first))) memset(chosen + first, true, (size_t)(end - first));
  }
  return true;
}

static bool read_keyword(parser *self, const word *name, bool *chosen) {
  parser inner = *self;
  inner.text = node_text(self->keywords, name->text);
  if (inner.text && !name->is_quoted) {
    if (read_whole(&inner, chosen)) return true;
    return reject_word(self, name, "%s", inner.fault);
  }
  const char *names = workspace_join(self->work, property_names(self->work), "all");
  EACH_CHILD(keyword, self->keywords) names = workspace_join(self->work, names, keyword->key);
  for (const orr_column *column = self->system->columns; column; column = column->next)
    if (column->is_selection && strcmp(column->name, name->text) == 0)
      return reject_word(self, name, "write 'group %s' for the group of this name", name->text);
  return reject_word(self, name, "unknown word '%s'; %s", name->text, spelling_advice(self->work, name->text, names));
}

static bool read_test(parser *self, bool *chosen) {
  const word *first = self->next;
  if (!word_is_value(first)) return reject_word(self, first, "expected a test here, such as 'name CA' or 'protein'");
  if (isdigit((unsigned char)*first->text)) return test_property(self, find_property(&(word){.text = "index"}), chosen);
  self->next++;
  if (find_property(first)) return test_property(self, find_property(first), chosen);
  if (word_is(first, "same")) return read_same_residue(self, chosen);
  if (word_is(first, "within") || word_is(first, "around"))
    return reject_word(self, first, "there are no tests by distance; list the residues or atoms");
  if (!word_is(first, "all")) return read_keyword(self, first, chosen);
  memset(chosen, true, (size_t)self->system->atom_count);
  return true;
}

static bool read_factor(parser *self, bool *chosen) {
  if (self->depth > SELECTION_MAX_DEPTH)
    return reject_word(self, self->next, "it is nested more than %d deep", SELECTION_MAX_DEPTH);
  const bool negates = word_is(self->next, "not"), opens = word_is(self->next, "(");
  self->next += negates || opens;
  self->depth++;
  const bool is_read = (negates ? read_negation : opens ? read_parentheses : read_test)(self, chosen);
  self->depth--;
  return is_read;
}

static bool read_operand(parser *self, junction kind, bool *chosen) {
  return kind == ANY_OF ? read_junction(self, ALL_OF, chosen) : read_factor(self, chosen);
}

static bool read_junction(parser *self, junction kind, bool *chosen) {
  const int count = self->system->atom_count;
  workspace scratch = {0};
  bool *other = NULL, is_read = read_operand(self, kind, chosen);
  while (is_read && word_is(self->next, kind == ANY_OF ? "or" : "and")) {
    self->next++;
    if (!other) other = workspace_allocate(&scratch, (size_t)count);
    is_read = read_operand(self, kind, other);
    for (int atom = 0; atom < count; atom++)
      chosen[atom] = kind == ANY_OF ? chosen[atom] || other[atom] : chosen[atom] && other[atom];
  }
  workspace_free(&scratch);
  return is_read;
}

orr_status selection_keywords(workspace *work, node **keywords) {
  return tree_read(work, path_installed(work, "share/orrery/presets/selections/keywords.yaml"), true, keywords);
}

const char *selection_evaluate(workspace *work, const node *keywords, const orr_system *system, const char *text,
                               bool *chosen) {
  parser self = {.work = work, .keywords = keywords, .system = system, .text = text};
  return read_whole(&self, chosen) ? NULL : self.fault;
}

const char *selection_choose(workspace *work, const orr_system *system, const char *text, bool *chosen) {
  node *keywords;
  if (selection_keywords(work, &keywords) != ORR_OK) return work->error;
  const char *fault = selection_evaluate(work, keywords, system, text, chosen);
  if (fault || memchr(chosen, true, (size_t)system->atom_count)) return fault;
  return workspace_format(work, "the selection \"%.200s\" holds no atoms", text);
}
