/* source.c: the preprocessor. It obeys # lines, drops comments, joins continued lines and cuts them into words. */
#include "source.h"

#define BLANKS " \t\r\f\v"

orr_status reject_at(const source *self, place where, const char *format, ...) {
  char cause[768];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  for (char *letter = cause; *letter; letter++)
    if ((unsigned char)*letter < ' ') *letter = '?';
  orr->reject(self->context, NULL, "%s:%d: %s", self->paths.items[where.file], where.line ? where.line : 1, cause);
  return ORR_BAD_INPUT;
}

static bool is_blank(char letter) {
  return (unsigned char)letter <= ' ';
}

/* Ends the first word of `*rest` and moves past it. */
static char *take_word(char **rest) {
  char *word = *rest;
  while (*word && is_blank(*word)) word++;
  char *end = word;
  while (!is_blank(*end)) end++;
  *rest = *end ? end + 1 : end;
  *end = 0;
  return word;
}

static orr_status open_condition(source *self, const char *command, const char *name) {
  if (!*name) return reject_line(self, "expected a macro's name after #%s", command);
  const bool holds = is_defined(self, name) == !strcmp(command, "ifdef");
  *APPEND(self->context, self->conditions) = (condition){.start = self->here, .holds = holds};
  self->failing_conditions += !holds;
  return ORR_OK;
}

static orr_status continue_condition(source *self, const char *command) {
  if (self->conditions.count == self->files[self->depth - 1].outer_conditions)
    return reject_line(self, "#%s has no #ifdef or #ifndef before it in this file", command);
  condition *last = &self->conditions.items[self->conditions.count - 1];
  self->failing_conditions -= !last->holds;
  if (!strcmp(command, "endif")) {
    self->conditions.count--;
    return ORR_OK;
  }
  if (last->has_else) return reject_line(self, "a second #else for the condition on line %d", last->start.line);
  last->has_else = true;
  last->holds = !last->holds;
  self->failing_conditions += !last->holds;
  return ORR_OK;
}

/* Like grompp, this does not insist on the closing quote. */
static orr_status obey_include(source *self, char *rest) {
  rest += strspn(rest, BLANKS);
  if (*rest != '"' && *rest != '<') return reject_line(self, "expected a file name in quotes after #include");
  char *name = rest + 1, *end = name + strcspn(name, "\">");
  while (end > name && is_blank(end[-1])) end--;
  *end = 0;
  return enter_include(self, name);
}

/* `rest` is what follows the #. */
static orr_status obey(source *self, char *rest) {
  rest += strspn(rest, BLANKS);
  if (!strncmp(rest, "include", strlen("include")))
    return self->failing_conditions ? ORR_OK : obey_include(self, rest + strlen("include"));
  const char *command = take_word(&rest);
  if (!strcmp(command, "ifdef") || !strcmp(command, "ifndef")) return open_condition(self, command, take_word(&rest));
  if (!strcmp(command, "else") || !strcmp(command, "endif")) return continue_condition(self, command);
  if (self->failing_conditions && strcmp(command, "if") != 0 && strcmp(command, "elif") != 0) return ORR_OK;
  if (!strcmp(command, "error")) return reject_line(self, "#error %s", rest);
  const bool defines = !strcmp(command, "define");
  if (!defines && strcmp(command, "undef") != 0)
    return reject_line(self, "expected #include, #define, #undef, #ifdef, #ifndef, #else or #endif, but found '#%s'",
                       command);
  const char *name = take_word(&rest);
  if (!*name) return reject_line(self, "expected a macro's name after #%s", command);
  define_macro(self, name, strlen(name), defines ? rest + strspn(rest, BLANKS) : NULL);
  return ORR_OK;
}

static size_t length_before_comment(const char *text, size_t length) {
  const char *comment = memchr(text, ';', length);
  return comment ? (size_t)(comment - text) : length;
}

static orr_status leave_file(source *self) {
  open_file *file = &self->files[self->depth - 1];
  if (self->conditions.count > file->outer_conditions)
    return reject_at(self, self->conditions.items[self->conditions.count - 1].start,
                     "the file ends before the #endif of this condition: is it cut short?");
  self->here = (place){file->file, (int32_t)file->text.number};
  orr_text_close(&file->text);
  self->depth--;
  return ORR_OK;
}

/* Moves to the next line that is neither a # line nor switched off. At the end, `*found` is NULL. */
static orr_status next_active_line(source *self, const orr_text **found) {
  *found = NULL;
  while (self->depth && !*found) {
    open_file *file = &self->files[self->depth - 1];
    orr_text *text = &file->text;
    if (!orr_text_next(text)) {
      ORR_TRY(leave_file(self));
      continue;
    }
    self->here = (place){file->file, (int32_t)text->number};
    size_t start = 0;
    while (start < text->length && is_blank(text->line[start])) start++;
    if (start < text->length && text->line[start] == '#') {
      byte_list *command = &self->scratch[0];
      command->count = 0;
      append_bytes(self->context, command, text->line, length_before_comment(text->line, text->length));
      ORR_TRY(obey(self, command->items + start + 1));
    } else if (!self->failing_conditions) {
      *found = text;
    }
  }
  return ORR_OK;
}

/* A backslash at the end joins lines before comments are dropped, so it continues a comment too. */
static orr_status gather_line(source *self) {
  self->line.count = 0;
  append_bytes(self->context, &self->line, "", 0);
  for (bool continues = true, in_comment = false; continues;) {
    const orr_text *text;
    ORR_TRY(next_active_line(self, &text));
    if (!text) break;
    continues = text->length && text->line[text->length - 1] == '\\';
    const size_t length = length_before_comment(text->line, text->length - continues);
    if (!in_comment) ORR_TRY(append_expanded(self, text->line, length));
    if (continues) append_bytes(self->context, &self->line, " ", 1);
    in_comment |= length < text->length - continues;
  }
  return ORR_OK;
}

orr_status source_next(source *self) {
  self->words.count = 0;
  while (self->depth && !self->words.count) {
    ORR_TRY(gather_line(self));
    char *rest = self->line.items;
    for (char *word = take_word(&rest); *word; word = take_word(&rest)) *APPEND(self->context, self->words) = word;
  }
  return ORR_OK;
}

orr_status source_open(source *self, orr_context *context, const char *path, orr_texts defines,
                       orr_texts include_path) {
  *self = (source){.context = context, .include_path = include_path};
  ORR_TRY(define_given_macros(self, defines));
  return enter_file(self, path);
}

void source_close(source *self) {
  while (self->depth) orr_text_close(&self->files[--self->depth].text);
  map_release(self->context, &self->macro_of_name);
}
