/* plugin.c: an output. This one writes a trajectory as XYZ text, in angstroms. */
#include <orrery/plugin.h>
#include <stdio.h>

typedef struct {
  const char *name;
  int64_t every;
} output;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(output, name), .fallback = "frames.xyz", .help = "The file to write"},
    {"every", ORR_INTERVAL, offsetof(output, every), .fallback = "1000 steps", .help = "Interval between frames"},
    {0}};

static int64_t period(const void *self) {
  return ((const output *)self)->every;
}

/* The core checks and closes the file, and cuts it back when a run is continued. */
static orr_status write_frame(void *self, orr_context *context, const orr_frame *frame) {
  FILE *file = orr->open_output(context, ((const output *)self)->name);
  if (!file) return ORR_FAILED;
  const orr_system *system = orr->system(context);
  fprintf(file, "%d\ntime=%.9g\n", system->atom_count, frame->time);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const double *at = frame->position[atom];
    fprintf(file, "%s %.4f %.4f %.4f\n", system->atom_name[atom].text, 10 * at[0], 10 * at[1], 10 * at[2]);
  }
  return ORR_OK;
}

static const orr_output interface = {.wants = ORR_WANTS_POSITIONS, .period = period, .write = write_frame};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "my-plugin", .summary = "Writes a trajectory as XYZ text",
           .parameters = parameters, .size = sizeof(output), .interface = &interface);
