/* csv.c: reads tables as spreadsheets and people write them. Cells are parted by commas, semicolons or tabs, and may be
 * quoted. Titles above the header, empty rows and lines that begin with # are passed over. */
#include "items.h"

#include <strings.h>

static char *trim(char *text) {
  text += strspn(text, " \t");
  size_t length = strlen(text);
  while (length && (text[length - 1] == ' ' || text[length - 1] == '\t')) text[--length] = 0;
  return text;
}

/* Cuts a copy of the present line into `cells`. Returns how many there are, or -1 for too many or an open quote. */
static int split(csv_file *file, char *copy) {
  const char *next = file->text.line, *end = next + file->text.length;
  for (int count = 0; count < MAX_CELLS; next++) {
    char *cell = copy;
    bool is_quoted = false;
    for (; next < end && (is_quoted || *next != file->separator); next++)
      if (*next != '"')
        *copy++ = *next;
      else if (is_quoted && next + 1 < end && next[1] == '"')
        *copy++ = *next++;
      else
        is_quoted = !is_quoted;
    *copy++ = 0;
    file->cells[count++] = trim(cell);
    if (next == end) return is_quoted ? -1 : count;
  }
  return -1;
}

/* A spreadsheet's errors, such as #DIV/0! and #N/A, are no comments. */
static bool is_comment(const char *line) {
  line += strspn(line, " \t\"");
  if (*line != '#') return false;
  const size_t word = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
  return strncmp(line, "#N/A", 4) != 0 && !(word && (line[1 + word] == '!' || line[1 + word] == '?'));
}

static bool next_line(csv_file *file) {
  while (orr_text_next_filled(&file->text))
    if (!is_comment(file->text.line)) return true;
  return false;
}

static void take_as_header(csv_file *file, int count) {
  while (count > 0 && !*file->cells[count - 1]) count--;
  file->count = count;
  for (int k = 0; k < count; k++) {
    char *name = file->cells[k], *open = strpbrk(name, "(["), *close = name + strlen(name);
    file->units[k] = NULL;
    if (open && close[-1] == (*open == '(' ? ')' : ']')) {
      *open = close[-1] = 0;
      file->units[k] = trim(open + 1);
    }
    file->names[k] = trim(name);
  }
}

/* Tries each separator, and takes the one that gives most columns. */
static bool is_header(csv_file *file, const char *const *wanted) {
  char best = ',';
  int most = 0;
  for (const char *separator = ",;\t"; *separator; separator++) {
    file->separator = *separator;
    const int count = split(file, file->header);
    if (count > most) most = count, best = *separator;
  }
  file->separator = best;
  take_as_header(file, split(file, file->header));
  while (*wanted && csv_column(file, *wanted) < 0) wanted++;
  return *wanted;
}

orr_status csv_open(csv_file *file, orr_context *context, const char *path, const char *const *wanted) {
  *file = (csv_file){0};
  ORR_TRY(orr_text_open(&file->text, context, path));
  const size_t size = (size_t)(file->text.end - file->text.next);
  if (memchr(file->text.next, 0, size))
    return orr_text_reject(&file->text, "this is not UTF-8 text; save it as CSV in UTF-8");
  file->header = orr->allocate(context, size + 1, 1);
  file->row = orr->allocate(context, size + 1, 1);
  do {
    if (!next_line(file))
      return orr->reject(context, NULL, "%s:1: expected a header with the column '%s', and commas between columns",
                         path, *wanted);
  } while (!is_header(file, wanted));
  for (int k = 0; k < file->count; k++)
    for (int earlier = 0; earlier < k; earlier++)
      if (*file->names[k] && !strcmp(file->names[k], file->names[earlier]))
        return orr_text_reject(&file->text, "two columns are named '%s'", file->names[k]);
  return ORR_OK;
}

void csv_close(csv_file *file) {
  orr->release(file->text.context, file->header);
  orr->release(file->text.context, file->row);
  orr_text_close(&file->text);
}

orr_status csv_next(csv_file *file, bool *has_row) {
  static char nothing[] = "";
  while ((*has_row = next_line(file))) {
    const int count = split(file, file->row);
    if (count < 0) return orr_text_reject(&file->text, "a quote is not closed, or there are over %d cells", MAX_CELLS);
    int filled = count;
    while (filled > 0 && !*file->cells[filled - 1]) filled--;
    if (!filled) continue;
    /* Tabs at the end of a line are lost with its blanks. */
    if (filled > file->count || (count < file->count && file->separator != '\t'))
      return orr_text_reject(&file->text, "this row has %d cells, and the header has %d", count, file->count);
    for (int k = count; k < file->count; k++) file->cells[k] = nothing;
    break;
  }
  return ORR_OK;
}

int csv_column(const csv_file *file, const char *name) {
  for (int k = 0; k < file->count; k++)
    if (!strcasecmp(file->names[k], name)) return k;
  return -1;
}

/* A comma is a decimal mark only in files with semicolons, and only if no number there has a point. */
static orr_status settle_decimal_mark(csv_file *file, char *cell) {
  char *mark = strpbrk(cell, ".,");
  if (!mark) return ORR_OK;
  if (!file->decimal_mark) file->decimal_mark = (char)(file->separator == ';' ? *mark : '.');
  if (*mark != file->decimal_mark || strpbrk(mark + 1, ".,"))
    return orr_text_reject(&file->text,
                           "'%s' could be read in two ways; write numbers with a decimal point and no "
                           "separator of thousands",
                           cell);
  *mark = '.';
  return ORR_OK;
}

orr_status csv_number(csv_file *file, int column, const char *unit, double *value) {
  char *cell = file->cells[column], *rest, text[256];
  ORR_TRY(settle_decimal_mark(file, cell));
  (void)strtod(cell, &rest);
  const bool takes_unit = file->units[column] && rest > cell && !*rest;
  if (snprintf(text, sizeof text, "%s%s%s", cell, takes_unit ? " " : "", takes_unit ? file->units[column] : "") >=
      (int)sizeof text)
    return orr_text_reject(&file->text, "the value of %s is too long to be a number", file->names[column]);
  const char *fault = orr->convert(file->text.context, text, unit, value);
  if (!fault) return ORR_OK;
  if (rest == cell || *rest || takes_unit || !unit)
    return orr_text_reject(&file->text, "%s: %s", file->names[column], fault);
  return orr_text_reject(&file->text, "%s; name it in the header, as in '%s (%s)'", fault, file->names[column], unit);
}
