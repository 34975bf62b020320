/* plugin.c: the radial distribution function between two sets of atoms. */
#include "../output_file.h"
#include "cells.h"

#include <orrery/cell.h>

static const double usual_range = 1.2; /* nm */

typedef struct {
  const char *name, *from_text, *to_text;
  int64_t every;
  double range;
  bool within_molecules;
  pair_histogram histogram;
  double pair_count;
  int64_t frame_count;
  double inverse_volumes; /* summed over the frames */
  time_t written;
} rdf;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(rdf, name), .fallback = "rdf.csv", .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(rdf, every), .fallback = "5000 steps", .help = "Interval between samples"},
    {"atoms", ORR_SELECTION, offsetof(rdf, from_text), .help = "The atoms at the origin"},
    {"partners", ORR_SELECTION, offsetof(rdf, to_text), .optional = true,
     .help = "The atoms around them; by default `atoms`"},
    {"range", ORR_NUMBER, offsetof(rdf, range), "nm", .optional = true, .above = "0 nm", .at_most = "100 nm",
     .help = "The greatest distance; by default 1.2 nm, or half the box's least width if that is less"},
    {"bin", ORR_NUMBER, offsetof(rdf, histogram.bin), "nm", "0.005 nm", .at_least = "0.0001 nm",
     .help = "The width of a bin"},
    {"within_molecules", ORR_BOOLEAN, offsetof(rdf, within_molecules), .fallback = "true",
     .help = "Whether two atoms of one molecule count as a pair"},
    {0}};

static const int32_t *choose_families(const rdf *self, orr_context *context) {
  if (!self->within_molecules) return orr->molecules(context)->of_atom;
  const int32_t count = orr->system(context)->atom_count;
  int32_t *family = orr->allocate(context, (size_t)count, sizeof *family);
  for (int32_t atom = 0; atom < count; atom++) family[atom] = atom;
  return family;
}

static double count_possible_pairs(const pair_histogram *histogram, orr_context *context) {
  int32_t *kin = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *kin);
  for (int32_t n = 0; n < histogram->to.count; n++) kin[histogram->family[histogram->to.atoms[n]]]++;
  double pairs = 0;
  for (int32_t n = 0; n < histogram->from.count; n++)
    pairs += histogram->to.count - kin[histogram->family[histogram->from.atoms[n]]];
  orr->release(context, kin);
  return pairs;
}

static orr_status verify(void *instance, orr_context *context) {
  rdf *self = instance;
  pair_histogram *histogram = &self->histogram;
  const orr_system *system = orr->system(context);
  if (!system->periodic) return orr->reject(context, "", "a radial distribution needs a periodic box");
  const double longest = orr_cell_least_width(system->box) / 2;
  if (isnan(self->range)) self->range = fmin(usual_range, longest);
  if (self->range > longest)
    return orr->reject(context, "range", "%g nm is more than half the box's least width, which is %g nm", self->range,
                       longest);
  histogram->bin_count = (int)(self->range / histogram->bin + 1e-6);
  if (!histogram->bin_count) return orr->reject(context, "bin", "a bin is wider than the range, %g nm", self->range);
  ORR_TRY(orr->select(context, self->from_text, &histogram->from));
  histogram->to = histogram->from;
  if (self->to_text) ORR_TRY(orr->select(context, self->to_text, &histogram->to));
  histogram->family = choose_families(self, context);
  self->pair_count = count_possible_pairs(histogram, context);
  return self->pair_count > 0 ? ORR_OK : orr->reject(context, "atoms", "these atoms make no pair");
}

static orr_status setup(void *instance, orr_context *context) {
  rdf *self = instance;
  pair_histogram *histogram = &self->histogram;
  histogram->counts = orr->allocate(context, (size_t)histogram->bin_count, sizeof *histogram->counts);
  orr->keep(context, "counts", ORR_INT64, histogram->counts, (size_t)histogram->bin_count);
  orr->keep(context, "frame_count", ORR_INT64, &self->frame_count, 1);
  orr->keep(context, "inverse_volumes", ORR_FLOAT64, &self->inverse_volumes, 1);
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const rdf *)self)->every;
}

static orr_status write_table(void *instance, orr_context *context, FILE *stream) {
  (void)context;
  const rdf *self = instance;
  const pair_histogram *histogram = &self->histogram;
  fputs("r (nm),g,neighbors\n", stream);
  double within = 0;
  for (int bin = 0; bin < histogram->bin_count; bin++) {
    const double shell = 4 * ORR_PI / 3 * (pow(bin + 1, 3) - pow(bin, 3)) * pow(histogram->bin, 3);
    const double count = (double)histogram->counts[bin];
    within += count;
    fprintf(stream, "%.9g,%.9g,%.9g\n", (bin + 0.5) * histogram->bin,
            count / (self->pair_count * shell * self->inverse_volumes),
            within / ((double)self->frame_count * histogram->from.count));
  }
  return ORR_OK;
}

static orr_status finish(void *instance, orr_context *context) {
  rdf *self = instance;
  return self->frame_count ? output_replace(context, self->name, write_table, self) : ORR_OK;
}

static orr_status sample(void *instance, orr_context *context, const orr_frame *frame) {
  rdf *self = instance;
  count_pairs(&self->histogram, context, frame);
  self->frame_count++;
  self->inverse_volumes += 1 / orr_cell_volume(frame->box);
  return output_is_stale(&self->written) ? finish(self, context) : ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_POSITIONS, .period = period, .write = sample, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "rdf", .summary = "Writes a radial distribution function as CSV",
           .parameters = parameters, .size = sizeof(rdf), .interface = &output, .verify = verify, .setup = setup,
           .trades = true);
