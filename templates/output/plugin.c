/* plugin.c: an output. This one writes a trajectory as XYZ text, in angstroms. */
#include <errno.h>
#include <orrery/plugin.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *name;
  int64_t every;
  FILE *file;
} output;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(output, name), .fallback = "frames.xyz", .help = "The file to write"},
    {"every", ORR_INTERVAL, offsetof(output, every), .fallback = "1000 steps", .help = "Interval between frames"},
    {0}};

static int64_t period(const void *self) {
  return ((const output *)self)->every;
}

static orr_status fail_to_write(const output *self, orr_context *context) {
  return orr->fail(context, "cannot write %s: %s", self->name, strerror(errno));
}

/* The file is made here and not earlier, so that a run that fails in set-up leaves none. */
static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  output *self = instance;
  if (!self->file) self->file = fopen(orr->output_path(context, self->name), "w");
  if (!self->file) return fail_to_write(self, context);
  const orr_system *system = orr->system(context);
  fprintf(self->file, "%d\ntime=%.9g\n", system->atom_count, frame->time);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const double *at = frame->position[atom];
    fprintf(self->file, "%s %.4f %.4f %.4f\n", system->atom_name[atom].text, 10 * at[0], 10 * at[1], 10 * at[2]);
  }
  return fflush(self->file) || ferror(self->file) ? fail_to_write(self, context) : ORR_OK;
}

static orr_status finish(void *instance, orr_context *context) {
  output *self = instance;
  const bool failed = self->file && fclose(self->file);
  self->file = NULL;
  return failed ? fail_to_write(self, context) : ORR_OK;
}

static void destroy(void *instance) {
  const output *self = instance;
  if (self->file) fclose(self->file);
}

static const orr_output interface = {
    .wants = ORR_WANTS_POSITIONS, .period = period, .write = write_frame, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "my-plugin", .summary = "Writes a trajectory as XYZ text",
           .parameters = parameters, .size = sizeof(output), .interface = &interface, .destroy = destroy);
