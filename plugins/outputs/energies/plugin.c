/* plugin.c: a table of energies and other observables, as CSV. */
#include <math.h>
#include <orrery/csv.h>
#include <orrery/plugin.h>
#include <xxhash.h>

enum { MAX_COLUMNS = 128 };

typedef struct {
  const char *name;
  int64_t every;
  int64_t header[MAX_COLUMNS]; /* a checksum of each name, and then zeros */
} energies;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(energies, name), .fallback = "energy.csv", .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(energies, every), .fallback = "1000 steps", .help = "Interval between rows"},
    {0}};

static int64_t period(const void *self) {
  return ((const energies *)self)->every;
}

static orr_status setup(void *instance, orr_context *context) {
  energies *self = instance;
  orr->keep(context, "header", ORR_INT64, self->header, MAX_COLUMNS);
  return ORR_OK;
}

static int64_t checksum_of(const orr_observable *column) {
  return (int64_t)(XXH64(column->name, strlen(column->name), 0) | 1);
}

/* A script may add and remove biases, but the file keeps its columns. One that has gone reads NaN. */
static void end_row(const energies *self, FILE *stream, const orr_frame *frame) {
  orr_observable row[MAX_COLUMNS];
  int count = 0;
  for (; count < MAX_COLUMNS && self->header[count]; count++) {
    row[count].value = NAN;
    for (int k = 0; k < frame->observable_count; k++) {
      const orr_observable *column = &frame->observables[(count + k) % frame->observable_count];
      if (checksum_of(column) != self->header[count]) continue;
      row[count].value = column->value;
      break;
    }
  }
  orr_csv_end_row(stream, row, count);
}

static orr_status write_row(void *instance, orr_context *context, const orr_frame *frame) {
  energies *self = instance;
  FILE *stream = orr->open_output(context, self->name);
  if (!stream) return ORR_FAILED;
  if (ftello(stream) == 0 || !self->header[0])
    for (int k = 0; k < MAX_COLUMNS; k++)
      self->header[k] = k < frame->observable_count ? checksum_of(&frame->observables[k]) : 0;
  if (ftello(stream) == 0) {
    fputs("step,time (ps)", stream);
    orr_csv_end_header(stream, frame->observables, frame->observable_count);
  }
  fprintf(stream, "%lld,%.14g", (long long)frame->step, frame->time);
  end_row(self, stream, frame);
  return ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_OBSERVABLES, .period = period, .write = write_row};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "energies",
           .summary = "Writes energies, temperature, pressure and density as CSV", .parameters = parameters,
           .size = sizeof(energies), .interface = &output, .setup = setup, .trades = true);
