/* write.c: a frame of extended XYZ. */
#include "../text_frames.h"
#include "xyz.h"

orr_status append_frame(orr_frame_sink *sink, const orr_frame *frame) {
  const orr_system *system = orr->system(sink->context);
  FILE *stream = sink->stream;
  fprintf(stream, "%d\n", sink->atom_count);
  for (int k = 0; k < 9 && sink->periodic; k++)
    fprintf(stream, "%s%.12g%s", k ? "" : "Lattice=\"", frame->box[k / 3][k % 3] / NM_PER_ANGSTROM,
            k < 8 ? " " : "\" ");
  fprintf(stream, "Properties=species:S:1:pos:R:3%s%s:type:I:1 pbc=\"%s\" step=%" PRId64 " time=%.12g\n",
          sink->holds & ORR_WANTS_VELOCITIES ? ":velo:R:3" : "", sink->holds & ORR_WANTS_FORCES ? ":forces:R:3" : "",
          sink->periodic ? "T T T" : "F F F", frame->step, frame->time);
  for (int32_t n = 0; n < sink->atom_count; n++) {
    fputs(symbol_of(system, sink->atoms[n]) ?: "X", stream);
    print_motion(sink, frame, n, VELOCITY_UNIT);
    fprintf(stream, " %d\n", type_number(system, sink->atoms[n]));
  }
  return ORR_OK;
}
