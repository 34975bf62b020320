/* sections.c: find the %FLAG sections of a prmtop, and cut each into values by its own %FORMAT. */
#include "../columns.h"
#include "prmtop.h"

#include <ctype.h>

enum { MAX_PER_LINE = 200 };

static bool next_line(orr_text *text) {
  while (orr_text_next_filled(text))
    if (!orr_text_begins(text, "%COMMENT")) return true;
  return false;
}

/* Takes "(10I8)", "(5E16.8)", "(20a4)" and the like. */
static void parse_format(prmtop_section *section) {
  char format[32], *rest = format;
  orr_text_field(&section->format, strlen("%FORMAT"), sizeof format - 1, format);
  rest += strspn(rest, "( ");
  const long per_line = isdigit((unsigned char)*rest) ? strtol(rest, &rest, 10) : 1;
  rest += strspn(rest, "( ");
  const char letter = (char)toupper((unsigned char)*rest);
  if (!letter || !strchr("IEFA", letter)) return;
  const long width = strtol(rest + 1, &rest, 10);
  if (per_line < 1 || per_line > MAX_PER_LINE || width < 1 || width > ORR_MAX_FIELD_WIDTH || strchr(rest, ',')) return;
  section->letter = letter;
  section->per_line = (int)per_line;
  section->width = (int)width;
}

/* From a %FLAG line to its %FORMAT line. */
static orr_status add_section(prmtop *file) {
  orr_text *text = &file->text;
  prmtop_section section = {.flag = *text};
  orr_text_field(text, strlen("%FLAG"), sizeof section.name - 1, section.name);
  if (!next_line(text)) return orr_text_reject(text, "the file is cut short after %%FLAG %s", section.name);
  ORR_TRY(prmtop_check_name(&section));
  if (file->section_count == PRMTOP_MAX_SECTIONS)
    return orr_text_reject(&section.flag, "the file has more than %d sections", PRMTOP_MAX_SECTIONS);
  const prmtop_section *earlier = prmtop_find(file, section.name);
  if (earlier)
    return orr_text_reject(&section.flag, "section %s was already given at line %lld", section.name,
                           earlier->flag.number);
  if (!orr_text_begins(text, "%FORMAT")) return orr_text_reject(text, "expected the %%FORMAT of %s", section.name);
  section.format = *text;
  parse_format(&section);
  file->sections[file->section_count++] = section;
  return ORR_OK;
}

static void count_line(prmtop_section *section, size_t length) {
  if (!section->letter) return;
  const int64_t earlier_lines = (section->count + section->per_line - 1) / section->per_line;
  const int64_t fields = ((int64_t)length + section->width - 1) / section->width;
  section->count = earlier_lines * section->per_line + (fields < section->per_line ? fields : section->per_line);
}

orr_status prmtop_open(prmtop *file, orr_context *context, const char *path) {
  orr_text *text = &file->text;
  file->context = context;
  ORR_TRY(open_columns(text, context, path));
  while (next_line(text)) {
    if (orr_text_begins(text, "%FLAG")) {
      ORR_TRY(add_section(file));
    } else if (file->section_count && text->line[0] == '%' && text->next == text->end) {
      return orr_text_reject(text, "the file is cut short in a section's heading");
    } else if (file->section_count) {
      count_line(&file->sections[file->section_count - 1], text->length);
    } else if (!orr_text_begins(text, "%VERSION")) {
      return orr_text_reject(text, "expected %%VERSION or %%FLAG. If this is a topology from before AMBER 7, convert "
                                   "it with ParmEd's parmout");
    }
  }
  return ORR_OK;
}

void prmtop_close(prmtop *file) {
  for (int k = 0; k < file->section_count; k++)
    if (file->sections[k].values) orr->release(file->context, file->sections[k].values);
  if (file->bonds) orr->release(file->context, file->bonds);
  if (file->next_rider) orr->release(file->context, file->next_rider);
  orr_text_close(&file->text);
}

prmtop_section *prmtop_find(prmtop *file, const char *name) {
  for (int k = 0; k < file->section_count; k++)
    if (!strcmp(file->sections[k].name, name)) return &file->sections[k];
  return NULL;
}

bool prmtop_has_prefix(const prmtop *file, const char *prefix) {
  for (int k = 0; k < file->section_count; k++)
    if (!strncmp(file->sections[k].name, prefix, strlen(prefix))) return true;
  return false;
}

orr_status prmtop_reject(prmtop *file, const char *name, int64_t index, const char *format, ...) {
  char cause[400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const prmtop_section *section = prmtop_find(file, name);
  orr_text place = section->format;
  for (int64_t first = 0; first <= index; first += section->per_line) next_line(&place);
  return orr_text_reject(&place, "%s: %s", name, cause);
}

orr_status prmtop_check_range(prmtop *file, const char *name, int64_t index, int64_t value, int64_t least,
                              int64_t most) {
  if (value >= least && value <= most) return ORR_OK;
  return prmtop_reject(file, name, index, "%lld is out of range; it must be from %lld to %lld", (long long)value,
                       (long long)least, (long long)most);
}

static orr_status read_value(const prmtop_section *section, const orr_text *line, size_t column, int64_t index) {
  const size_t width = (size_t)section->width;
  if (section->letter == 'I') return orr_text_integer(line, column, width, (int32_t *)section->values + index);
  if (section->letter != 'A') return orr_text_real(line, column, width, (double *)section->values + index);
  orr_name *name = (orr_name *)section->values + index;
  orr_text_field(line, column, width < sizeof name->text ? width : sizeof name->text - 1, name->text);
  return ORR_OK;
}

static orr_status read_lines(const prmtop_section *section) {
  orr_text line = section->format;
  for (int64_t index = 0; index < section->count;) {
    next_line(&line);
    const size_t full = (size_t)section->per_line * (size_t)section->width;
    if (line.length > full)
      return orr_text_reject(&line, "%s: the line has %zu columns, but its %%FORMAT allows %zu", section->name,
                             line.length, full);
    for (size_t column = 0; column < full && index < section->count; column += (size_t)section->width)
      ORR_TRY(read_value(section, &line, column, index++));
  }
  return ORR_OK;
}

/* `letters` are the formats that give values of `size` bytes. */
static orr_status read_section(prmtop *file, const char *name, int64_t count, const char *letters, size_t size,
                               const void **values) {
  prmtop_section *section = prmtop_find(file, name);
  *values = NULL;
  if (!section && !count) return ORR_OK;
  if (!section) return orr_text_reject(&file->text, "the file ends without its %s section: is it cut short?", name);
  if (!section->letter || !strchr(letters, section->letter))
    return orr_text_reject(&section->format, "%s needs a plain %%FORMAT of type %c", name, letters[0]);
  if (section->count != count) {
    const bool cut = section->count < count && section == &file->sections[file->section_count - 1];
    return prmtop_reject(file, name, section->count - 1, "the section has %lld values, but should have %lld%s",
                         (long long)section->count, (long long)count, cut ? ": the file is cut short" : "");
  }
  if (!section->values) {
    section->values = orr->allocate(file->context, (size_t)count + 1, size);
    ORR_TRY(read_lines(section));
  }
  *values = section->values;
  return ORR_OK;
}

orr_status prmtop_integers(prmtop *file, const char *name, int64_t count, const int32_t **values) {
  const void *found;
  const orr_status status = read_section(file, name, count, "I", sizeof **values, &found);
  *values = found;
  return status;
}

orr_status prmtop_reals(prmtop *file, const char *name, int64_t count, const double **values) {
  const void *found;
  const orr_status status = read_section(file, name, count, "EF", sizeof **values, &found);
  *values = found;
  return status;
}

orr_status prmtop_names(prmtop *file, const char *name, int64_t count, const orr_name **values) {
  const void *found;
  const orr_status status = read_section(file, name, count, "A", sizeof **values, &found);
  *values = found;
  return status;
}
