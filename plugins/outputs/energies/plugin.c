/* plugin.c: a table of energies and other observables, as CSV. */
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

static void write_header(FILE *stream, const orr_frame *frame) {
  fputs("step,time (ps)", stream);
  for (int k = 0; k < frame->observable_count; k++) {
    const orr_observable *column = &frame->observables[k];
    fprintf(stream, ",%s", column->name);
    if (column->unit && *column->unit) fprintf(stream, " (%s)", column->unit);
  }
  fputc('\n', stream);
}

/* Twelve digits resolve 0.001 kJ/mol in the largest system. */
static orr_status write_row(void *instance, orr_context *context, const orr_frame *frame) {
  const energies *self = instance;
  FILE *file = orr->open_output(context, self->name);
  if (!file) return ORR_FAILED;
  if (ftello(file) == 0) write_header(file, frame);
  fprintf(file, "%lld,%.14g", (long long)frame->step, frame->time);
  for (int k = 0; k < frame->observable_count; k++) fprintf(file, ",%.12g", frame->observables[k].value);
  fputc('\n', file);
  return ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_OBSERVABLES, .period = period, .write = write_row};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "energies",
           .summary = "Writes energies, temperature, pressure and density as CSV", .parameters = parameters,
           .size = sizeof(energies), .interface = &output);
