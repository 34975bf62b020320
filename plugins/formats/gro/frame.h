/* frame.h: reads the one frame of a gro file. */
#ifndef GRO_FRAME_H
#define GRO_FRAME_H

#include <orrery/text.h>

/* Fills in positions, velocities and the box. A system with no atoms yet also gets their number and names. */
orr_status read_gro(orr_context *context, const char *path, orr_system *system);

#endif
