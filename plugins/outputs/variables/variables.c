/* variables.c: the variables and the biases' energies, as columns of text. The device stores each sample as the step
 * from it runs, and the host fetches many at once. */
#include <orrery/kernel.h>

enum { ROWS = 1000 };

/* A row is its step plus one, and then the readings. A step that is run again writes the same row. */
#define RECORD_FIELDS(X)           \
  X(READS, double, readings)       \
  X(WRITES, double, samples)       \
  X(VALUE, int32_t, reading_count) \
  X(VALUE, int64_t, every)
ORR_SCALAR_OP(record, RECORD_FIELDS) {
  double *row = args->samples + args->launch.step / args->every % ROWS * (args->reading_count + 1);
  row[0] = (double)(args->launch.step + 1);
  for (int k = 0; k < args->reading_count; k++) row[k + 1] = args->readings[k];
}

#if ORR_HOST
#include <orrery/dynamics.h>
#include <orrery/variables.h>

typedef struct {
  const char *name;
  int64_t every;
  const orr_variables *all;
  orr_array *samples;
  double *rows;
  int64_t unwritten; /* the first such step */
  int64_t heading;   /* a checksum of the last header that was written */
} recorder;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(recorder, name), .fallback = "variables.dat", .help = "The file to write"},
    {"every", ORR_INTERVAL, offsetof(recorder, every), .fallback = "100 steps", .help = "Interval between rows"},
    {0}};

#define EACH_COLUMN(reading, all)                                                                          \
  for (const orr_reading *(reading) = (all)->readings; (reading) < (all)->readings + (all)->reading_count; \
       (reading)++)                                                                                        \
    if (!(reading)->column.is_summary)

static orr_status verify(void *instance, orr_context *context) {
  recorder *self = instance;
  self->all = orr->extension(context, ORR_VARIABLES);
  return self->all ? ORR_OK : orr->reject(context, "", "there is nothing to write: the run has no variables or biases");
}

static orr_status setup(void *instance, orr_context *context) {
  recorder *self = instance;
  const size_t words = (size_t)ROWS * ((size_t)self->all->reading_count + 1);
  self->samples = orr->array(context, "samples", ORR_FLOAT64, words);
  self->rows = orr->allocate(context, words, sizeof *self->rows);
  self->unwritten = orr->step(context);
  orr->keep(context, "heading", ORR_INT64, &self->heading, 1);
  orr->set_period(context, self->every, ORR_SAMPLES);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const recorder *self = instance;
  const orr_binding *with =
      ORR_WITH({"reading_count", .number = self->all->reading_count}, {"every", .number = (double)self->every});
  if (slot == ORR_SLOT_FORCES_SUMMED && orr_acts(step)) orr->emit(context, &(orr_call){.op = "record", .with = with});
}

static void put_word(FILE *stream, const char *text) {
  fputc(' ', stream);
  for (; *text; text++) fputc(*text == ' ' ? '_' : *text, stream);
}

/* A script may change the columns in mid-run, and the file then gets another header. */
static void write_header(recorder *self, FILE *stream) {
  uint64_t heading = 0;
  EACH_COLUMN(reading, self->all) {
    for (size_t k = 0; k <= strlen(reading->name); k++) heading = 1000003 * heading + (unsigned char)reading->name[k];
  }
  if (ftello(stream) > 0 && self->heading == (int64_t)heading) return;
  self->heading = (int64_t)heading;
  fputs("# time", stream);
  EACH_COLUMN(reading, self->all) put_word(stream, reading->name);
  fputs("\n# ps", stream);
  EACH_COLUMN(reading, self->all) put_word(stream, reading->column.unit ? reading->column.unit : "1");
  fputc('\n', stream);
}

static orr_status drain(void *instance, orr_context *context) {
  recorder *self = instance;
  FILE *stream = orr->open_output(context, self->name);
  if (!stream) return ORR_FAILED;
  write_header(self, stream);
  const int64_t now = orr->step(context), first = (self->unwritten + self->every - 1) / self->every * self->every;
  const double timestep = orr->number(context, "timestep", 0);
  self->unwritten = now;
  if (first < now) orr->read(context, self->samples, self->rows);
  for (int64_t step = first; step < now; step += self->every) {
    const double *row = self->rows + step / self->every % ROWS * (self->all->reading_count + 1);
    if (row[0] != (double)(step + 1)) continue; /* the run has failed, or a script has passed over this step */
    fprintf(stream, "%.14g", (double)step * timestep);
    EACH_COLUMN(reading, self->all) fprintf(stream, " %.12g", row[1 + (reading - self->all->readings)]);
    fputc('\n', stream);
  }
  return ORR_OK;
}

static orr_status write_rows(void *self, orr_context *context, const orr_frame *frame) {
  (void)frame;
  return drain(self, context);
}

/* A run that has written nothing yet leaves no file. */
static orr_status finish(void *instance, orr_context *context) {
  return ((recorder *)instance)->unwritten < orr->step(context) ? drain(instance, context) : ORR_OK;
}

static int64_t period(const void *self) {
  return ((const recorder *)self)->every * ROWS;
}

static const orr_output output = {.period = period, .write = write_rows, .flush = drain, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "variables",
           .summary = "Writes the variables, and the biases' energies and work, at almost no cost",
           .parameters = parameters, .size = sizeof(recorder), .interface = &output, .verify = verify, .setup = setup,
           .plan = plan, .divides = true, .trades = true);
#endif
