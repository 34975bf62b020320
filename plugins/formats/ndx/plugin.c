/* plugin.c: GROMACS index files, whose groups become named selections. */
#include <ctype.h>
#include <orrery/plugin.h>
#include <orrery/text.h>

enum { MAX_NAME = 255, MAX_GROUPS = 10000, MAX_GROUPS_TIMES_ATOMS = 1000000000 };

static const orr_parameter parameters[] = {{"index", ORR_INPUT_FILES, 0, .optional = true,
                                            .help = "GROMACS index files (.ndx); select their groups as `group NAME`"},
                                           {0}};

typedef struct {
  orr_text text;
  const orr_system *system;
  int group_count;
  double *members; /* NULL in a group whose name an earlier one has */
} index_file;

static const char *after_blanks(const char *next, const char *end) {
  while (next < end && isspace((unsigned char)*next)) next++;
  return next;
}

static const char *after_word(const char *next, const char *end) {
  while (next < end && !isspace((unsigned char)*next)) next++;
  return next;
}

/* As in GROMACS, the name is the first word in the brackets, and the first group of a name counts. */
static orr_status begin_group(index_file *file, const char *start, const char *end) {
  const orr_text *text = &file->text;
  const char *bracket = memchr(start, ']', (size_t)(end - start));
  if (!bracket) return orr_text_reject(text, "expected a group's name and ] after [");
  start = after_blanks(start + 1, bracket);
  const size_t length = (size_t)(after_word(start, bracket) - start);
  if (!length || length > MAX_NAME)
    return orr_text_reject(text, "expected a group's name of 1 to %d characters", MAX_NAME);
  if (++file->group_count > MAX_GROUPS ||
      (int64_t)file->group_count * file->system->atom_count > MAX_GROUPS_TIMES_ATOMS)
    return orr_text_reject(text, "an index file for this system may hold %d groups at most", file->group_count - 1);
  char name[MAX_NAME + 1] = "";
  memcpy(name, start, length);
  if (strstr(name, "\xC2\xA0")) return orr_text_reject(text, "the group's name holds a no-break space");
  file->members = NULL;
  if (orr->find_column(text->context, name)) {
    orr->note(text->context, "%s:%lld: the name %s is taken, and keeps its first meaning", text->path, text->number,
              name);
    return ORR_OK;
  }
  orr_column *column = orr->add_column(text->context, name);
  column->is_selection = true;
  file->members = column->values;
  return ORR_OK;
}

static orr_status read_members(const index_file *file, const char *next, const char *end) {
  for (const char *stop; next < end; next = after_blanks(stop, end)) {
    stop = after_word(next, end);
    char *rest;
    const long long number = strtoll(next, &rest, 10);
    if (rest != stop || number < 1 || number > file->system->atom_count) {
      char word[ORR_MAX_FIELD_WIDTH + 1];
      orr_text_field(&file->text, (size_t)(next - file->text.line),
                     stop - next < ORR_MAX_FIELD_WIDTH ? (size_t)(stop - next) : ORR_MAX_FIELD_WIDTH, word);
      return orr_text_reject(&file->text, "expected an atom number from 1 to %d, but found '%s'",
                             file->system->atom_count, word);
    }
    if (file->members) file->members[number - 1] = 1;
  }
  return ORR_OK;
}

static orr_status read_groups(index_file *file) {
  orr_text *text = &file->text;
  while (orr_text_next(text)) {
    const char *end = text->line;
    while (end < text->line + text->length && *end != ';') end++;
    const char *start = after_blanks(text->line, end);
    if (start == end) continue;
    if (*start != '[' && !file->group_count) break;
    ORR_TRY(*start == '[' ? begin_group(file, start, end) : read_members(file, start, end));
  }
  return file->group_count ? ORR_OK : orr_text_reject(text, "expected an index file, which begins with [ NAME ]");
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  index_file file = {.system = system};
  orr_status status = orr_text_open(&file.text, context, path);
  if (status == ORR_OK) status = read_groups(&file);
  orr_text_close(&file.text);
  return status;
}

static const orr_format format = {.role = ORR_FURTHER_FILE, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "ndx", .summary = "Reads GROMACS index files (.ndx) as named selections",
           .parameters = parameters, .size = sizeof(orr_texts), .interface = &format);
