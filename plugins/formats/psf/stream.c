/* stream.c: finds the blocks of topology and parameters in a file. A plain file is one block. A stream file is a script
 * that holds blocks or names other files. */
#include "conditions.h"

enum { UNITS = 100, MAX_DEPTH = 16, MAX_FILES = 1000 };

typedef struct script {
  library *library;
  word_reader reader;
  const struct script *parent; /* the file that named this one, or NULL */
  int depth;
  variables variables;
  int open_count;
  truth open[MAX_DEPTH]; /* of the `if ... then` blocks around the present line */
  bool has_returned;
  const char *units[UNITS]; /* the paths that `open` has given */
} script;

/* Commands that bear on neither topology nor parameters. */
static const char *const idle_commands[] = {"BOML", "BOMB", "WRNL", "PRNL", "IOFO", "DIME", "FAST",
                                            "ECHO", "PRIN", "TITL", "CLOS", "LABE", "END",  NULL};
static const char *const assignments[] = {"SET", "CALC", "INCR", "DECR", NULL};
static const char *const topology_words[] = {"MASS", "DECL", "DEFA", "AUTO", "RESI", "PRES", NULL};
static const char *const flow_commands[] = {"READ", "STRE", "GOTO", "RETU", "STOP", NULL};

bool next_argument(word_reader *reader) {
  while (next_word(reader) && reader->word[0] != '!') {
    if (!word_is(reader, "-")) return true;
    word_reader ahead = *reader;
    if (next_word(&ahead) && ahead.word[0] != '!') return true;
    next_line(reader);
  }
  reader->column = reader->text.length;
  return next_word(reader);
}

bool next_statement(word_reader *reader) {
  while (next_line(reader))
    if (next_word(reader) && reader->word[0] != '!' && reader->word[0] != '*') return true;
  reader->word[0] = 0;
  return false;
}

bool is_keyword(const word_reader *reader, const char *keyword) {
  return !strncmp(reader->word, keyword, 4);
}

bool is_any_keyword(const word_reader *reader, const char *const *keywords) {
  while (*keywords && !is_keyword(reader, *keywords)) keywords++;
  return *keywords;
}

static orr_status read_script(library *self, const char *path, const script *parent);

/* The present word, as a path from the script's folder. */
static orr_status take_path(const script *self, const char **path) {
  const word_reader *reader = &self->reader;
  const bool is_quoted = reader->length > 2 && reader->start[0] == '"' && reader->start[reader->length - 1] == '"';
  const char *name = reader->start + is_quoted, *slash = strrchr(reader->text.path, '/');
  const size_t length = reader->length - (is_quoted ? 2 : 0);
  if (!length || memchr(name, '@', length)) return reject_word(reader, "a file's name, with no variable in it");
  const size_t folder = slash && *name != '/' ? (size_t)(slash - reader->text.path) + 1 : 0;
  char *joined = orr->allocate(self->library->context, folder + length + 1, 1);
  memcpy(joined, reader->text.path, folder);
  memcpy(joined + folder, name, length);
  *path = joined;
  return ORR_OK;
}

static orr_status follow(const script *self, const char *path) {
  const orr_text *text = &self->reader.text;
  struct stat named, open;
  if (stat(path, &named)) return orr_text_reject(text, "cannot read %s: %s", path, strerror(errno));
  if (!S_ISREG(named.st_mode)) return orr_text_reject(text, "%s is not a plain file", path);
  for (const script *outer = self; outer; outer = outer->parent)
    if (!stat(outer->reader.text.path, &open) && open.st_dev == named.st_dev && open.st_ino == named.st_ino)
      return orr_text_reject(text, "%s is already being read, so the files form a cycle", path);
  if (self->depth == MAX_DEPTH || self->library->file_count >= MAX_FILES)
    return orr_text_reject(text, "stream files may name at most %d files, %d deep", MAX_FILES, MAX_DEPTH);
  return read_script(self->library, path, self);
}

/* Reads the rest of an `open` or a `read`. Each result is left alone if the command does not give it. */
static orr_status read_source(script *self, int32_t *unit, const char **path) {
  word_reader *reader = &self->reader;
  while (next_argument(reader)) {
    if (is_keyword(reader, "UNIT")) {
      next_argument(reader);
      if (!word_as_integer(reader, unit) || *unit < 0 || *unit >= UNITS)
        return reject_word(reader, "a unit from 0 to 99");
    } else if (is_keyword(reader, "NAME")) {
      next_argument(reader);
      ORR_TRY(take_path(self, path));
    }
  }
  return ORR_OK;
}

static orr_status do_open(script *self) {
  int32_t unit = -1;
  const char *path = NULL;
  ORR_TRY(read_source(self, &unit, &path));
  if (unit < 0 || !path) return orr_text_reject(&self->reader.text, "expected `open` to give a unit and a name");
  self->units[unit] = path;
  return ORR_OK;
}

static orr_status do_read(script *self) {
  enum { THIS_FILE = 5 };
  word_reader *reader = &self->reader;
  next_argument(reader);
  const bool is_topology = word_is(reader, "RTF");
  if (!is_topology && !is_keyword(reader, "PARA")) return reject_word(reader, "`read rtf` or `read para`");
  int32_t unit = THIS_FILE;
  const char *path = NULL;
  ORR_TRY(read_source(self, &unit, &path));
  if (!path) path = self->units[unit];
  if (path) return follow(self, path);
  if (unit != THIS_FILE) return orr_text_reject(&reader->text, "unit %d was not opened in this file", unit);
  next_statement(reader);
  return is_topology ? read_topology_block(self->library, reader) : read_parameter_block(self->library, reader);
}

/* The toppar.str that CHARMM-GUI writes for OpenMM is no script, but a list of paths. */
static bool is_lone_path(word_reader reader) {
  const bool has_extension = memchr(reader.start, '.', reader.length);
  double number;
  return has_extension && !word_as_real(&reader, &number) && !next_argument(&reader);
}

static orr_status follow_word(script *self) {
  const char *path = "";
  ORR_TRY(take_path(self, &path));
  return follow(self, path);
}

/* Whether the open blocks let the present line count. */
static truth standing(const script *self) {
  truth found = HOLDS;
  for (int k = 0; k < self->open_count; k++)
    if (found != FAILS && self->open[k] != HOLDS) found = self->open[k];
  return found;
}

/* Reads any conditions at the start of a line, and stops at the command that they govern. */
static orr_status read_conditions(script *self, truth *applies) {
  word_reader *reader = &self->reader;
  while (word_is(reader, "IF")) {
    const truth condition = evaluate_condition(&self->variables, reader);
    if (*applies != FAILS && condition != HOLDS) *applies = condition;
    if (!next_argument(reader) || !word_is(reader, "THEN") || next_argument(reader)) continue;
    if (self->open_count == MAX_DEPTH) return orr_text_reject(&reader->text, "`if` may nest %d deep", MAX_DEPTH);
    self->open[self->open_count++] = *applies;
  }
  if (word_is(reader, "ELSE") || word_is(reader, "ENDIF")) {
    if (!self->open_count) return orr_text_reject(&reader->text, "%s has no `if ... then` before it", reader->word);
    truth *innermost = &self->open[self->open_count - 1];
    if (*innermost != UNKNOWN) *innermost = *innermost == HOLDS ? FAILS : HOLDS;
    self->open_count -= word_is(reader, "ENDIF");
    *applies = FAILS;
  }
  return ORR_OK;
}

/* Under a condition that cannot be evaluated a block is read, but no way out of the file is taken. */
static orr_status do_command(script *self) {
  word_reader *reader = &self->reader;
  truth applies = standing(self);
  int32_t version;
  ORR_TRY(read_conditions(self, &applies));
  if (applies == FAILS || !*reader->word) return ORR_OK;
  if (applies == UNKNOWN && is_any_keyword(reader, flow_commands)) {
    if (!is_keyword(reader, "READ"))
      return orr_text_reject(&reader->text, "%s depends on a condition that only CHARMM can evaluate", reader->word);
    orr->note(self->library->context, "%s:%lld: this is read, under a condition that only CHARMM can evaluate",
              reader->text.path, reader->text.number);
  }
  if (is_lone_path(*reader)) return follow_word(self);
  if (begins_parameters(reader)) return read_parameter_block(self->library, reader);
  if (word_as_integer(reader, &version) || is_any_keyword(reader, topology_words))
    return read_topology_block(self->library, reader);
  if (is_keyword(reader, "READ")) return do_read(self);
  if (is_keyword(reader, "OPEN")) return do_open(self);
  if (is_keyword(reader, "STRE")) {
    next_argument(reader);
    return follow_word(self);
  }
  if (is_any_keyword(reader, assignments))
    assign_variable(&self->variables, reader, applies == HOLDS && word_is(reader, "SET"));
  else if (is_keyword(reader, "RETU") || is_keyword(reader, "STOP"))
    self->has_returned = true;
  else if (!is_any_keyword(reader, idle_commands))
    return reject_word(reader, "CHARMM topology or parameters, or a command that only reads them");
  return ORR_OK;
}

static orr_status read_script(library *self, const char *path, const script *parent) {
  script file = {.library = self, .parent = parent, .depth = parent ? parent->depth + 1 : 0};
  const int blocks_before = self->block_count;
  self->file_count++;
  orr_status status = orr_text_open(&file.reader.text, self->context, path);
  while (status == ORR_OK && !file.has_returned && next_statement(&file.reader)) {
    status = do_command(&file);
    while (next_argument(&file.reader)) continue;
  }
  if (status == ORR_OK && self->block_count == blocks_before)
    status = orr_text_reject(&file.reader.text, "the file ends without any topology or parameters");
  orr_text_close(&file.reader.text);
  return status;
}

orr_status library_read(library *self, const char *path) {
  return read_script(self, path, NULL);
}
