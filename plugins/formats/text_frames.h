/* text_frames.h: what the trajectory formats that are text share. They are in angstroms and electronvolts. */
#ifndef FORMATS_TEXT_FRAMES_H
#define FORMATS_TEXT_FRAMES_H

#include "angstrom.h"

#include <inttypes.h>
#include <orrery/elements.h>
#include <orrery/trajectory.h>

/* NULL if it is not known. */
static inline const char *symbol_of(const orr_system *system, int32_t atom) {
  return system->element && system->element[atom] ? orr_element_of(system->element[atom])->symbol : NULL;
}

/* From 1. */
static inline int type_number(const orr_system *system, int32_t atom) {
  return system->type ? system->type[atom] + 1 : 1;
}

static inline void print_vector(FILE *stream, const double vector[3], double unit) {
  fprintf(stream, " %.9g %.9g %.9g", vector[0] / unit, vector[1] / unit, vector[2] / unit);
}

/* The position of the frame's atom `n`, then what else the sink holds. `velocity_unit` is in nm/ps. */
static inline void print_motion(const orr_frame_sink *sink, const orr_frame *frame, int32_t n, double velocity_unit) {
  print_vector(sink->stream, frame->position[n], NM_PER_ANGSTROM);
  if (sink->holds & ORR_WANTS_VELOCITIES) print_vector(sink->stream, frame->velocity[n], velocity_unit);
  if (sink->holds & ORR_WANTS_FORCES) print_vector(sink->stream, frame->force[n], KJ_PER_MOL_PER_EV / NM_PER_ANGSTROM);
}

#endif
