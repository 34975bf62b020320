/* xyz.h: what the second line of an extended XYZ file says, and the parts of the plugin. */
#ifndef XYZ_XYZ_H
#define XYZ_XYZ_H

#include "../angstrom.h"

#include <orrery/text.h>
#include <orrery/trajectory.h>

#define VELOCITY_UNIT (1000 * NM_PER_ANGSTROM) /* A/fs, in nm/ps */
#define BLANKS " \t"

enum { MAX_COLUMNS = 1000 };

typedef enum { SPECIES, POSITION, VELOCITY, MASS, CHARGE, PROPERTY_COUNT } property;

typedef struct {
  int column_count;            /* 0 if the file does not say */
  int columns[PROPERTY_COUNT]; /* where each starts, or -1 */
  bool periodic;
  double lattice[3][3]; /* nm */
  double time;          /* ps; NAN if it is not given */
} xyz_heading;

/* The present line as a string, in the file's own bytes, which it cuts there. */
static inline char *cut_line(const orr_text *text) {
  char *line = text->bytes + (text->line - text->bytes);
  line[text->length] = 0;
  return line;
}

orr_status read_number(const orr_text *text, const char *word, double *value);
orr_status read_heading(const orr_text *text, xyz_heading *heading);
orr_status append_frame(orr_frame_sink *sink, const orr_frame *frame);

#endif
