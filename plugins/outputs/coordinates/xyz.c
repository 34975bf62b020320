/* xyz.c: extended XYZ, as a trajectory of one frame. */
#include "snapshot.h"

#include <orrery/trajectory.h>

orr_status write_xyz(snapshot *out) {
  const orr_trajectory_format *format = orr_trajectory_format_of(orr->find_plugin(out->context, "xyz"));
  if (!format) return orr->fail(out->context, "cannot write %s: the plugin xyz was not found", out->name);
  orr_frame_sink sink = {out->context,
                         out->name,
                         out->stream,
                         out->atoms->count,
                         out->system->periodic,
                         .holds = out->frame.velocity ? ORR_WANTS_VELOCITIES : 0,
                         .atoms = out->atoms->atoms};
  return format->append(&sink, &out->frame);
}
