/* dcd.h: a DCD file is Fortran records: control words, a title and the atom count; then for each frame perhaps a cell,
 * and the x, y and z of all atoms as floats in angstroms. */
#ifndef DCD_DCD_H
#define DCD_DCD_H

#include "../frames.h"
#include "../unit_cell.h"

#define PS_PER_TIME_UNIT 0.04888821

/* CHARMM's last version whose cell record held lengths and angles, and not a shape matrix; and the later one that NAMD
 * and OpenMM state, though they write angles too. */
enum { PLAIN_VERSION = 21, NAMD_VERSION = 24 };

/* The first record. */
typedef struct {
  char signature[4];
  int32_t frame_count, first_step, interval, last_step, unused[4], fixed_atoms;
  float timestep; /* X-PLOR, whose version is 0, has a double here and no cell */
  int32_t has_cell, has_fourth_dimension, has_charges, more_unused[6], version;
} dcd_control;

_Static_assert(sizeof(dcd_control) == 84, "readers tell the byte order by this length");

/* The places of a, b, c, alpha, beta and gamma in the cell's record. */
static const int cell_places[6] = {0, 2, 5, 4, 3, 1};

orr_status dcd_verify(const orr_frame_sink *sink);
orr_status dcd_append(orr_frame_sink *sink, const orr_frame *frame);
void dcd_write_control(const orr_frame_sink *sink);
orr_status dcd_read(orr_frame_source *source);

#endif
