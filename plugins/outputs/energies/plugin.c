/* plugin.c: a table of energies and other observables, as CSV. */
#include <orrery/csv.h>
#include <orrery/plugin.h>

typedef struct {
  const char *name;
  int64_t every;
} energies;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(energies, name), .fallback = "energy.csv", .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(energies, every), .fallback = "1000 steps", .help = "Interval between rows"},
    {0}};

static int64_t period(const void *self) {
  return ((const energies *)self)->every;
}

static orr_status write_row(void *instance, orr_context *context, const orr_frame *frame) {
  const energies *self = instance;
  FILE *stream = orr->open_output(context, self->name);
  if (!stream) return ORR_FAILED;
  if (ftello(stream) == 0) {
    fputs("step,time (ps)", stream);
    orr_csv_end_header(stream, frame->observables, frame->observable_count);
  }
  fprintf(stream, "%lld,%.14g", (long long)frame->step, frame->time);
  orr_csv_end_row(stream, frame->observables, frame->observable_count);
  return ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_OBSERVABLES, .period = period, .write = write_row};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "energies",
           .summary = "Writes energies, temperature, pressure and density as CSV", .parameters = parameters,
           .size = sizeof(energies), .interface = &output);
