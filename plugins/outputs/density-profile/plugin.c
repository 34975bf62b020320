/* plugin.c: the density of mass, atoms and charge, in slices that divide the box and breathe with it. */
#include "../output_file.h"
#include "../view.h"

#include <orrery/cell.h>

enum { MASS, NUMBER, CHARGE, DENSITIES };

typedef struct {
  const char *name;
  int64_t every, slice_count;
  int axis;
  frame_view view;
  int64_t frame_count;
  double width, (*densities)[DENSITIES]; /* summed over the frames */
  time_t written;
} profile;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(profile, name), .fallback = "density-profile.csv",
     .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(profile, every), .fallback = "1000 steps", .help = "Interval between samples"},
    VIEW_PARAMETERS(profile),
    {"axis", ORR_CHOICE, offsetof(profile, axis), .fallback = "z", .choices = "x | y | z",
     .help = "The slices divide box vector a, b or c"},
    {"slices", ORR_INTEGER, offsetof(profile, slice_count), .fallback = "100", .at_least = "1", .at_most = "100000",
     .help = "Their number"},
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  if (!orr->system(context)->periodic) return orr->reject(context, "", "a density profile needs a periodic box");
  return view_select(&((profile *)instance)->view, context);
}

static orr_status setup(void *instance, orr_context *context) {
  profile *self = instance;
  self->densities = orr->allocate(context, (size_t)self->slice_count, sizeof *self->densities);
  orr->keep(context, "densities", ORR_FLOAT64, self->densities, DENSITIES * (size_t)self->slice_count);
  orr->keep(context, "width", ORR_FLOAT64, &self->width, 1);
  orr->keep(context, "frame_count", ORR_INT64, &self->frame_count, 1);
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const profile *)self)->every;
}

static orr_status write_table(void *instance, orr_context *context, FILE *stream) {
  (void)context;
  const profile *self = instance;
  const double share = 1 / (double)self->frame_count, origin = self->view.centre_text ? 0.5 : 0;
  fprintf(stream, "%c (nm),mass (g/mL),number (1/nm^3),charge (e/nm^3)\n", 'x' + self->axis);
  for (int64_t slice = 0; slice < self->slice_count; slice++) {
    const double *sum = self->densities[slice], middle = ((double)slice + 0.5) / (double)self->slice_count;
    fprintf(stream, "%.9g,%.9g,%.9g,%.9g\n", (middle - origin) * share * self->width,
            ORR_G_PER_ML_PER_DENSITY * share * sum[MASS], share * sum[NUMBER], share * sum[CHARGE]);
  }
  return ORR_OK;
}

static orr_status finish(void *instance, orr_context *context) {
  profile *self = instance;
  return self->frame_count ? output_replace(context, self->name, write_table, self) : ORR_OK;
}

static orr_status sample(void *instance, orr_context *context, const orr_frame *frame) {
  profile *self = instance;
  const orr_system *system = orr->system(context);
  const orr_frame seen = view_of(&self->view, context, frame);
  const double slices = (double)self->slice_count, per_volume = slices / orr_cell_volume(frame->box);
  for (int32_t n = 0; n < self->view.atoms.count; n++) {
    double fraction[3];
    orr_cell_fractions(frame->box, seen.position[n], fraction);
    const int64_t slice = (int64_t)floor(fraction[self->axis] * slices) % self->slice_count;
    double *sum = self->densities[slice < 0 ? slice + self->slice_count : slice];
    const int32_t atom = self->view.atoms.atoms[n];
    sum[MASS] += per_volume * system->mass[atom];
    sum[NUMBER] += per_volume;
    if (system->charge) sum[CHARGE] += per_volume * system->charge[atom];
  }
  self->width += orr_cell_width(frame->box, self->axis);
  self->frame_count++;
  return output_is_stale(&self->written) ? finish(self, context) : ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_POSITIONS, .period = period, .write = sample, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "density-profile", .summary = "Writes densities along an axis of the box as CSV",
           .parameters = parameters, .size = sizeof(profile), .interface = &output, .verify = verify, .setup = setup,
           .trades = true);
