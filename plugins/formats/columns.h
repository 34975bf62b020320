/* columns.h: opens a file of fixed columns, in which an editor may have turned runs of blanks into tabs. */
#ifndef FORMATS_COLUMNS_H
#define FORMATS_COLUMNS_H

#include <orrery/text.h>

enum { TAB_WIDTH = 8 };

static inline size_t most_expanded_length(const orr_text *text) {
  size_t length = 0;
  for (const char *next = text->next; next < text->end; next++) length += *next == '\t' ? TAB_WIDTH : 1;
  return length;
}

/* Writes the text with blanks for tabs, and returns its length. */
static inline size_t expand_tabs(const orr_text *text, char *expanded) {
  size_t length = 0, line_start = 0;
  for (const char *next = text->next; next < text->end; next++) {
    const size_t width = *next == '\t' ? TAB_WIDTH - (length - line_start) % TAB_WIDTH : 1;
    memset(expanded + length, *next == '\t' ? ' ' : *next, width);
    length += width;
    if (*next == '\n') line_start = length;
  }
  return length;
}

/* As orr_text_open. */
static inline orr_status open_columns(orr_text *text, orr_context *context, const char *path) {
  ORR_TRY(orr_text_open(text, context, path));
  if (!memchr(text->next, '\t', (size_t)(text->end - text->next))) return ORR_OK;
  char *expanded = orr->allocate(context, most_expanded_length(text) + 1, 1);
  text->end = expanded + expand_tabs(text, expanded);
  orr_text_close(text);
  text->next = text->bytes = expanded;
  return ORR_OK;
}

#endif
