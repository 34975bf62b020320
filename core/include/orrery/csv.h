/* csv.h: writing named columns as CSV. */
#ifndef ORRERY_CSV_H
#define ORRERY_CSV_H

#include <orrery/interfaces.h>
#include <stdio.h>
#include <string.h>

static inline void orr_csv_put_text(FILE *stream, const char *text) {
  for (; *text; text++) {
    if (*text == '"') fputc('"', stream);
    fputc(*text, stream);
  }
}

/* Ends a header with a cell for each column: ",name (unit)". Cells are quoted as in RFC 4180, and one that a
 * spreadsheet would take for a formula gets an apostrophe in front. */
static inline void orr_csv_end_header(FILE *stream, const orr_observable *columns, int count) {
  static const char special[] = ",\"\r\n";
  for (const orr_observable *column = columns; column < columns + count; column++) {
    const char *unit = column->unit ? column->unit : "";
    const char *quote = strpbrk(column->name, special) || strpbrk(unit, special) ? "\"" : "";
    fprintf(stream, ",%s%s", quote, strspn(column->name, "=+-@\t\r") ? "'" : "");
    orr_csv_put_text(stream, column->name);
    if (*unit) fputs(" (", stream), orr_csv_put_text(stream, unit), fputc(')', stream);
    fputs(quote, stream);
  }
  fputc('\n', stream);
}

/* Ends a row with the columns' values. Twelve digits resolve 0.001 kJ/mol in the largest system. */
static inline void orr_csv_end_row(FILE *stream, const orr_observable *columns, int count) {
  for (int k = 0; k < count; k++) fprintf(stream, ",%.12g", columns[k].value);
  fputc('\n', stream);
}

#endif
