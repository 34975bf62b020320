/* macros.c: defines macros and replaces them in lines. */
#include "source.h"

#include <ctype.h>

enum { MAX_NESTING = 16, MAX_GROWTH = 1 << 16 };

static macro *find_macro(const source *self, const char *name, size_t length) {
  const int32_t index = map_get(&self->macro_of_name, name, length);
  return index == ABSENT ? NULL : &self->macros.items[index];
}

void define_macro(source *self, const char *name, size_t length, const char *text) {
  int32_t *index = map_at(self->context, &self->macro_of_name, name, length);
  if (*index == ABSENT) {
    *index = (int32_t)self->macros.count;
    *APPEND(self->context, self->macros) = (macro){0};
  }
  self->macros.items[*index].text = text ? copy_of(self->context, text) : NULL;
  self->has_substitutions |= text && *text;
}

bool is_defined(source *self, const char *name) {
  macro *found = find_macro(self, name, strlen(name));
  if (found) found->is_used = true;
  return found && found->text;
}

static bool is_name_part(char letter) {
  return isalnum((unsigned char)letter) || letter == '_';
}

/* An item is NAME or NAME=TEXT, and may begin with -D as in an mdp file. */
static const char *given_name(const char *item, size_t *length) {
  if (!strncmp(item, "-D", 2)) item += 2;
  *length = strcspn(item, "=");
  return item;
}

orr_status define_given_macros(source *self, orr_texts defines) {
  for (int k = 0; k < defines.count; k++) {
    size_t length;
    const char *name = given_name(defines.items[k], &length);
    if (!length || strcspn(name, " \t,") < length || strstr(name, " -D"))
      return orr->reject(self->context, "defines",
                         "expected NAME or NAME=VALUE, but found '%s'; write several as [POSRES, FLEXIBLE]",
                         defines.items[k]);
    define_macro(self, name, length, name[length] ? name + length + 1 : "");
  }
  return ORR_OK;
}

void note_unused_macros(const source *self, orr_texts defines) {
  for (int k = 0; k < defines.count; k++) {
    size_t length;
    const char *name = given_name(defines.items[k], &length);
    if (!find_macro(self, name, length)->is_used)
      orr->note(self->context, "warning: the topology never uses %.*s, which is in system.defines; is it misspelt?",
                (int)length, name);
  }
}

/* Replaces each whole word that is a macro with a text, once. Returns the last such macro, or NULL. */
static const macro *substitute(source *self, const char *text, size_t length, size_t limit, byte_list *result) {
  const macro *last = NULL;
  size_t copied = 0;
  result->count = 0;
  for (size_t start = 0, end = 0; start < length && (size_t)result->count <= limit; start = ++end) {
    while (end < length && is_name_part(text[end])) end++;
    macro *found =
        end > start && !isdigit((unsigned char)text[start]) ? find_macro(self, text + start, end - start) : NULL;
    if (!found || !found->text || !*found->text) continue;
    found->is_used = true;
    append_bytes(self->context, result, text + copied, start - copied);
    append_bytes(self->context, result, found->text, strlen(found->text));
    copied = end;
    last = found;
  }
  if (last) append_bytes(self->context, result, text + copied, length - copied);
  return last;
}

orr_status append_expanded(source *self, const char *text, size_t length) {
  const size_t limit = length + MAX_GROWTH;
  for (int pass = 0; self->has_substitutions; pass++) {
    byte_list *result = &self->scratch[pass % 2];
    const macro *last = substitute(self, text, length, limit, result);
    if (!last) break;
    text = result->items;
    length = (size_t)result->count;
    if (pass == MAX_NESTING || length > limit)
      return reject_line(self,
                         "macros nest more than %d deep or add more than %d characters to this line; does the one that "
                         "stands for '%.60s' refer to itself?",
                         MAX_NESTING, MAX_GROWTH, last->text);
  }
  append_bytes(self->context, &self->line, text, length);
  return ORR_OK;
}
