/* xyz.h: what the second line of an extended XYZ file says. */
#ifndef XYZ_XYZ_H
#define XYZ_XYZ_H

#include <orrery/text.h>

#define NM_PER_ANGSTROM 0.1
#define BLANKS " \t"

enum { MAX_COLUMNS = 1000 };

typedef enum { SPECIES, POSITION, MASS, CHARGE, PROPERTY_COUNT } property;

typedef struct {
  int column_count;            /* 0 if the file does not say */
  int columns[PROPERTY_COUNT]; /* where each starts, or -1 */
  bool periodic;
  double lattice[3][3]; /* nm */
} xyz_heading;

/* The present line as a string, in the file's own bytes, which it cuts there. */
static inline char *cut_line(const orr_text *text) {
  char *line = text->bytes + (text->line - text->bytes);
  line[text->length] = 0;
  return line;
}

orr_status read_number(const orr_text *text, const char *word, double *value);
orr_status read_heading(const orr_text *text, xyz_heading *heading);

#endif
