/* frames.c: opens a trajectory, finds its format, and checks each frame that it gives. */
#include "cli/frames.h"

#include <errno.h>
#include <inttypes.h>
#include <orrery/trajectory.h>
#include <sys/stat.h>

typedef struct {
  orr_frame_source source;
  job *owner;
  frame_taker take;
} reading;

static bool are_finite(const double (*vectors)[3], int count) {
  for (int n = 0; n < count; n++)
    if (!isfinite(vectors[n][0] + vectors[n][1] + vectors[n][2])) return false;
  return true;
}

static orr_status take_frame(orr_frame_source *source, double time, const double box[3][3]) {
  const reading *self = (const reading *)source;
  orr_frame frame = {.time = time, .position = source->position};
  memcpy(frame.box, box, sizeof frame.box);
  source->frame_count++;
  if (isfinite(time) && are_finite(box, 3) && are_finite(source->position, source->atom_count))
    return self->take(self->owner, source->path, source->frame_count, &frame);
  return workspace_fail(&self->owner->work, ORR_BAD_INPUT, "%s: frame %" PRId64 " holds a value that is not a number",
                        source->path, source->frame_count);
}

static orr_status read_frames(job *self, orr_frame_source *source) {
  workspace *work = &self->work;
  unsigned char head[ORR_TRAJECTORY_HEAD_BYTES] = {0};
  if (!fread(head, 1, sizeof head, source->stream))
    return workspace_fail(work, ORR_BAD_INPUT, "%s is empty", source->path);
  rewind(source->stream);
  const char *known = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    const orr_trajectory_format *format = orr_trajectory_format_of(file->entry ? file->entry->plugin : NULL);
    if (format) known = workspace_join(work, known, file->name);
    if (!format || !format->recognizes(head)) continue;
    ORR_TRY(job_check(self, format->read(source)));
    return source->frame_count ? ORR_OK : workspace_fail(work, ORR_BAD_INPUT, "%s has no frames", source->path);
  }
  return workspace_fail(work, ORR_BAD_INPUT, "%s is of no known format. The formats for trajectories are: %s%s",
                        source->path, known ? known : "none", registry_failures(work, &self->plugins));
}

orr_status read_trajectory(job *self, const char *path, frame_taker take) {
  struct stat facts;
  const bool exists = stat(path, &facts) == 0;
  if (exists && !S_ISREG(facts.st_mode))
    return workspace_fail(&self->work, ORR_BAD_INPUT, "%s is not a plain file", path);
  FILE *stream = exists ? fopen(path, "rb") : NULL;
  if (!stream) return workspace_fail(&self->work, ORR_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
  const int32_t atom_count = job_system(self)->atom_count;
  double(*position)[3] = workspace_allocate(&self->work, (size_t)atom_count * sizeof *position);
  reading state = {
      {sim_context(self->sim), path, stream, facts.st_size, atom_count, position, .take = take_frame}, self, take};
  const orr_status status = read_frames(self, &state.source);
  fclose(stream);
  return status;
}
