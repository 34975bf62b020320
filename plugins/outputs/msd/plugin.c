/* plugin.c: the mean squared displacement, over many time origins.
 *
 * An atom's path adds up its steps in fractions of the box, each measured in the box of its time. Plain unwrapped
 * positions would instead take up the box's fluctuations, magnified by the number of faces that the atom has crossed.
 */
#include "../output_file.h"

#include <orrery/cell.h>

typedef struct {
  const char *name, *atoms_text;
  int64_t every, lags, origin_count;
  orr_selection atoms;
  int64_t spacing; /* samples between origins */
  time_t written;

  int64_t sample_count;
  double (*fraction)[3], (*path)[3]; /* of each chosen atom, at the last sample */
  double (*origins)[3];              /* earlier paths, in a ring */
  double (*squares)[3];              /* by lag, from 1: the sum over origins of the mean over atoms */
} msd;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(msd, name), .fallback = "msd.csv", .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(msd, every), .fallback = "1000 steps", .help = "Interval between samples"},
    {"atoms", ORR_SELECTION, offsetof(msd, atoms_text), .help = "The atoms to follow"},
    {"lags", ORR_INTEGER, offsetof(msd, lags), .fallback = "100", .at_least = "1", .at_most = "1000000",
     .help = "The longest lag, in samples"},
    {"origins", ORR_INTEGER, offsetof(msd, origin_count), .fallback = "10", .at_least = "1", .at_most = "1000",
     .help = "Time origins within the longest lag. Each takes 24 bytes an atom, in checkpoints too"},
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  msd *self = instance;
  if (self->origin_count > self->lags) self->origin_count = self->lags;
  self->spacing = (self->lags + self->origin_count - 1) / self->origin_count;
  return orr->select(context, self->atoms_text, &self->atoms);
}

static void *kept_vectors(orr_context *context, const char *name, int64_t count) {
  double *values = orr->allocate(context, (size_t)count, sizeof(double[3]));
  orr->keep(context, name, ORR_FLOAT64, values, 3 * (size_t)count);
  return values;
}

static orr_status setup(void *instance, orr_context *context) {
  msd *self = instance;
  orr->keep(context, "sample_count", ORR_INT64, &self->sample_count, 1);
  self->fraction = kept_vectors(context, "fraction", self->atoms.count);
  self->path = kept_vectors(context, "path", self->atoms.count);
  self->origins = kept_vectors(context, "origins", self->origin_count * self->atoms.count);
  self->squares = kept_vectors(context, "squares", self->lags);
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const msd *)self)->every;
}

static orr_status write_table(void *instance, orr_context *context, FILE *stream) {
  const msd *self = instance;
  const double interval = (double)self->every * orr->number(context, "timestep", 0);
  fputs("lag (ps),msd (nm^2),x (nm^2),y (nm^2),z (nm^2),origins\n", stream);
  for (int64_t lag = 1; lag <= self->lags && lag < self->sample_count; lag++) {
    const int64_t origins = (self->sample_count - 1 - lag) / self->spacing + 1;
    const double *sum = self->squares[lag - 1], share = 1 / (double)origins;
    fprintf(stream, "%.14g,%.9g,%.9g,%.9g,%.9g,%lld\n", (double)lag * interval, share * (sum[0] + sum[1] + sum[2]),
            share * sum[0], share * sum[1], share * sum[2], (long long)origins);
  }
  return ORR_OK;
}

static orr_status finish(void *instance, orr_context *context) {
  msd *self = instance;
  return self->sample_count ? output_replace(context, self->name, write_table, self) : ORR_OK;
}

static void follow_atoms(const msd *self, orr_context *context, const orr_frame *frame) {
  static const double open_space[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const double(*box)[3] = orr->system(context)->periodic ? frame->box : open_space;
  for (int32_t n = 0; n < self->atoms.count; n++) {
    double now[3], step[3];
    const double *before = self->fraction[n];
    orr_cell_fractions(box, frame->unwrapped[self->atoms.atoms[n]], now);
    orr_cell_position(box, (double[]){now[0] - before[0], now[1] - before[1], now[2] - before[2]}, step);
    for (int k = 0; k < 3; k++) self->path[n][k] += step[k], self->fraction[n][k] = now[k];
  }
}

/* The paths at a sample that is a multiple of the spacing. */
static double (*origin_at(const msd *self, int64_t sample))[3] {
  return self->origins + sample / self->spacing % self->origin_count * self->atoms.count;
}

static void add_squares(const msd *self, const double (*origin)[3], double sum[3]) {
  double squares[3] = {0};
  for (int32_t n = 0; n < self->atoms.count; n++)
    for (int k = 0; k < 3; k++) squares[k] += (self->path[n][k] - origin[n][k]) * (self->path[n][k] - origin[n][k]);
  for (int k = 0; k < 3; k++) sum[k] += squares[k] / self->atoms.count;
}

static orr_status sample(void *instance, orr_context *context, const orr_frame *frame) {
  msd *self = instance;
  const int64_t now = self->sample_count++;
  follow_atoms(self, context, frame);
  for (int64_t lag = (now + self->spacing - 1) % self->spacing + 1; lag <= self->lags && lag <= now;
       lag += self->spacing)
    add_squares(self, origin_at(self, now - lag), self->squares[lag - 1]);
  if (now % self->spacing == 0) memcpy(origin_at(self, now), self->path, (size_t)self->atoms.count * sizeof(double[3]));
  return output_is_stale(&self->written) ? finish(self, context) : ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_UNWRAPPED, .period = period, .write = sample, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "msd", .summary = "Writes the mean squared displacement against time as CSV",
           .parameters = parameters, .size = sizeof(msd), .interface = &output, .verify = verify, .setup = setup,
           .trades = true);
