/* snapshot.h: one frame as text, in any of four formats. */
#ifndef COORDINATES_SNAPSHOT_H
#define COORDINATES_SNAPSHOT_H

#include "../../formats/unit_cell.h"

#include <orrery/plugin.h>
#include <stdio.h>

typedef struct {
  orr_context *context;
  const char *name;
  FILE *stream;
  const orr_system *system;
  const orr_selection *atoms;
  orr_frame frame; /* of those atoms */
  bool shortened;  /* some number lost decimals */
} snapshot;

/* Writes three fields of at most 12 columns. A number that is too wide for it gives up decimals. */
orr_status write_vector(snapshot *out, const double vector[3], double scale, int width, int decimals);

orr_status write_gro(snapshot *out);
orr_status write_pdb(snapshot *out);
orr_status write_rst7(snapshot *out);
orr_status write_xyz(snapshot *out);

#endif
