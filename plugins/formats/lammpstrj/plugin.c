/* plugin.c: writes trajectories as LAMMPS's text dumps, in its metal units. */
#include "../text_frames.h"

#include <math.h>

/* A system with no box gets one around its atoms. */
static void print_extent(const orr_frame_sink *sink, const orr_frame *frame) {
  fputs("ITEM: BOX BOUNDS ss ss ss\n", sink->stream);
  for (int k = 0; k < 3; k++) {
    double low = INFINITY, high = -INFINITY;
    for (int32_t n = 0; n < sink->atom_count; n++)
      low = fmin(low, frame->position[n][k]), high = fmax(high, frame->position[n][k]);
    fprintf(sink->stream, "%.12g %.12g\n", low / NM_PER_ANGSTROM - 1, high / NM_PER_ANGSTROM + 1);
  }
}

/* A tilted cell is given by the box that bounds it, and its tilts. */
static void print_cell(FILE *stream, const double box[3][3]) {
  const double xy = box[1][0], xz = box[2][0], yz = box[2][1], tilts[3] = {xy, xz, yz};
  const double below[3] = {fmin(xy, 0) + fmin(xz, 0), fmin(yz, 0), 0};
  const double above[3] = {fmax(xy, 0) + fmax(xz, 0), fmax(yz, 0), 0};
  const bool is_tilted = xy != 0 || xz != 0 || yz != 0;
  fprintf(stream, "ITEM: BOX BOUNDS %spp pp pp\n", is_tilted ? "xy xz yz " : "");
  for (int k = 0; k < 3; k++) {
    fprintf(stream, "%.12g %.12g", below[k] / NM_PER_ANGSTROM, (box[k][k] + above[k]) / NM_PER_ANGSTROM);
    if (is_tilted) fprintf(stream, " %.12g", tilts[k] / NM_PER_ANGSTROM);
    fputc('\n', stream);
  }
}

static orr_status append(orr_frame_sink *sink, const orr_frame *frame) {
  const orr_system *system = orr->system(sink->context);
  FILE *stream = sink->stream;
  fprintf(stream, "ITEM: TIMESTEP\n%" PRId64 "\nITEM: NUMBER OF ATOMS\n%d\n", frame->step, sink->atom_count);
  if (sink->periodic)
    print_cell(stream, frame->box);
  else
    print_extent(sink, frame);
  bool has_elements = true;
  for (int32_t n = 0; n < sink->atom_count; n++) has_elements &= symbol_of(system, sink->atoms[n]) != NULL;
  fprintf(stream, "ITEM: ATOMS id type%s x y z%s%s\n", has_elements ? " element" : "",
          sink->holds & ORR_WANTS_VELOCITIES ? " vx vy vz" : "", sink->holds & ORR_WANTS_FORCES ? " fx fy fz" : "");
  for (int32_t n = 0; n < sink->atom_count; n++) {
    const int32_t atom = sink->atoms[n];
    fprintf(stream, "%d %d", atom + 1, type_number(system, atom));
    if (has_elements) fprintf(stream, " %s", symbol_of(system, atom));
    print_motion(sink, frame, n, NM_PER_ANGSTROM);
    fputc('\n', stream);
  }
  return ORR_OK;
}

static bool recognizes(const unsigned char *head) {
  return !memcmp(head, "ITEM:", strlen("ITEM:"));
}

static orr_status refuse(orr_frame_source *source) {
  return orr->reject(source->context, NULL, "%s: LAMMPS dumps are not read; convert it to extended XYZ", source->path);
}

static const orr_trajectory_format frames = {
    .can_hold = ORR_WANTS_VELOCITIES | ORR_WANTS_FORCES, .append = append, .recognizes = recognizes, .read = refuse};
static const orr_format format = {.role = ORR_TRAJECTORY_FILE, .trajectory = &frames};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "lammpstrj", .summary = "Writes trajectories as LAMMPS dumps (.lammpstrj)",
           .interface = &format);
