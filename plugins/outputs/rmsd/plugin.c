/* plugin.c: the root mean square deviation from a reference structure, after a least-squares fit. */
#include "../view.h"

#define ORR_DOUBLE 1
#include <orrery/kernel/fit.h>

typedef struct {
  const char *name, *atoms_text, *fit_text, *reference_path;
  int64_t every;
  orr_selection atoms;
  atom_group fitted;
  double (*reference)[3], (*moving)[3]; /* of all atoms */
} rmsd;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(rmsd, name), .fallback = "rmsd.csv", .help = "The CSV file to write"},
    {"every", ORR_INTERVAL, offsetof(rmsd, every), .fallback = "1000 steps", .help = "Interval between rows"},
    {"atoms", ORR_SELECTION, offsetof(rmsd, atoms_text), .help = "The atoms to measure, with equal weights"},
    {"fit", ORR_SELECTION, offsetof(rmsd, fit_text), .optional = true,
     .help = "The atoms to lay on the reference first; by default `atoms`"},
    {"reference", ORR_INPUT_FILE, offsetof(rmsd, reference_path), .optional = true,
     .help = "Coordinates of the whole system; by default those of the input"},
    {0}};

/* Puts the origin at the mean of the fitted atoms. */
static void take_origin(const rmsd *self, const orr_system *system, double (*position)[3]) {
  const orr_selection *fitted = &self->fitted.atoms;
  double mean[3] = {0};
  for (int32_t n = 0; n < fitted->count; n++)
    for (int k = 0; k < 3; k++) mean[k] += position[fitted->atoms[n]][k];
  for (int k = 0; k < 3; k++) mean[k] /= fitted->count;
  for (int32_t atom = 0; atom < system->atom_count; atom++)
    for (int k = 0; k < 3; k++) position[atom][k] -= mean[k];
}

static orr_status verify(void *instance, orr_context *context) {
  rmsd *self = instance;
  const orr_system *system = orr->system(context);
  const size_t count = (size_t)system->atom_count;
  ORR_TRY(orr->select(context, self->atoms_text, &self->atoms));
  ORR_TRY(group_select(&self->fitted, context, self->fit_text ? self->fit_text : self->atoms_text));
  self->moving = orr->allocate(context, count, sizeof *self->moving);
  self->reference = orr->allocate(context, count, sizeof *self->reference);
  ORR_TRY(group_read_reference(&self->fitted, context, self->reference_path, self->reference));
  take_origin(self, system, self->reference);
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const rmsd *)self)->every;
}

static orr_vec as_vector(const double x[3]) {
  return orr_vector(x[0], x[1], x[2]);
}

static double deviation(const rmsd *self) {
  const orr_selection *fitted = &self->fitted.atoms;
  double covariance[9] = {0}, squares = 0;
  for (const int32_t *atom = fitted->atoms; atom < fitted->atoms + fitted->count; atom++)
    for (int k = 0; k < 9; k++) covariance[k] += self->moving[*atom][k / 3] * self->reference[*atom][k % 3];
  const orr_rotation rotation = orr_best_fit(covariance).rotation;
  for (const int32_t *atom = self->atoms.atoms; atom < self->atoms.atoms + self->atoms.count; atom++) {
    const orr_vec gap =
        orr_minus(orr_rotate(rotation, as_vector(self->moving[*atom])), as_vector(self->reference[*atom]));
    squares += orr_dot(gap, gap);
  }
  return sqrt(squares / self->atoms.count);
}

static orr_status write_row(void *instance, orr_context *context, const orr_frame *frame) {
  rmsd *self = instance;
  const orr_system *system = orr->system(context);
  FILE *stream = orr->open_output(context, self->name);
  if (!stream) return ORR_FAILED;
  if (ftello(stream) == 0) fputs("step,time (ps),rmsd (nm)\n", stream);
  memcpy(self->moving, frame->position, (size_t)system->atom_count * sizeof *self->moving);
  if (system->periodic) group_centre(&self->fitted, frame->box, self->moving);
  take_origin(self, system, self->moving);
  fprintf(stream, "%lld,%.14g,%.7f\n", (long long)frame->step, frame->time, deviation(self));
  return ORR_OK;
}

static const orr_output output = {.wants = ORR_WANTS_POSITIONS, .period = period, .write = write_row};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "rmsd", .summary = "Writes the deviation from a structure, after a fit, as CSV",
           .parameters = parameters, .size = sizeof(rmsd), .interface = &output, .verify = verify, .trades = true);
