/* write.c: writes DCD in this machine's byte order, with the cell's angles as cosines. */
#include "dcd.h"

orr_status dcd_verify(const orr_frame_sink *sink) {
  const orr_system *system = orr->system(sink->context);
  if (orr_cell_is_skewed(system->box))
    orr->note(sink->context, "The box is not rectangular: cpptraj needs `trajin %s namdcell` to read its angles",
              sink->path);
  return ORR_OK;
}

/* A record lies between two of these. */
static void write_marker(FILE *stream, size_t size) {
  const int32_t marker = (int32_t)size;
  fwrite(&marker, sizeof marker, 1, stream);
}

static void write_record(FILE *stream, const void *bytes, size_t size) {
  write_marker(stream, size);
  fwrite(bytes, size, 1, stream);
  write_marker(stream, size);
}

/* Once step numbers outgrow 32 bits, the record counts each interval as one long step, which keeps the times right.
 * If even those outgrow them, it counts from the first frame. */
void dcd_write_control(const orr_frame_sink *sink) {
  const int64_t span = (sink->frame_count ? sink->frame_count - 1 : 0) * sink->interval;
  const int64_t stride = sink->first_step + span > INT32_MAX || sink->interval > INT32_MAX ? sink->interval : 1;
  const int64_t first_step = (sink->first_step + span) / stride > INT32_MAX ? 0 : sink->first_step;
  const dcd_control control = {.signature = {'C', 'O', 'R', 'D'},
                               .frame_count = (int32_t)sink->frame_count,
                               .first_step = (int32_t)(first_step / stride),
                               .interval = (int32_t)(sink->interval / stride),
                               .last_step = (int32_t)((first_step + span) / stride),
                               .timestep = (float)(sink->timestep * (double)stride / PS_PER_TIME_UNIT),
                               .has_cell = sink->periodic,
                               .version = PLAIN_VERSION};
  write_record(sink->stream, &control, sizeof control);
}

static void write_header(const orr_frame_sink *sink) {
  struct {
    int32_t line_count;
    char line[80];
  } title = {1, "REMARKS Written by Orrery"};
  const size_t length = strlen(title.line);
  memset(title.line + length, ' ', sizeof title.line - length);
  dcd_write_control(sink);
  write_record(sink->stream, &title, sizeof title);
  write_record(sink->stream, &sink->atom_count, sizeof sink->atom_count);
}

orr_status dcd_append(orr_frame_sink *sink, const orr_frame *frame) {
  const size_t count = (size_t)frame->atom_count;
  if (!sink->frame_count) write_header(sink);
  if (sink->periodic) {
    const unit_cell cell = unit_cell_of(frame->box);
    double record[6];
    for (int k = 0; k < 3; k++) record[cell_places[k]] = cell.lengths[k], record[cell_places[3 + k]] = cell.cosines[k];
    write_record(sink->stream, record, sizeof record);
  }
  if (!sink->scratch) sink->scratch = orr->allocate(sink->context, count, sizeof(float[3]));
  float *axes = sink->scratch;
  for (size_t atom = 0; atom < count; atom++)
    for (size_t k = 0; k < 3; k++) axes[k * count + atom] = (float)(ANGSTROMS_PER_NM * frame->position[atom][k]);
  for (size_t k = 0; k < 3; k++) {
    write_marker(sink->stream, (size_t)sink->atom_count * sizeof *axes);
    sink->write_block(sink, axes + k * count, sizeof *axes);
    write_marker(sink->stream, (size_t)sink->atom_count * sizeof *axes);
  }
  return ORR_OK;
}
