/* plugin.c: the charges that equilibration has found, by atom and as means by element. */
#include "../chemistry.h"

typedef struct {
  const char *name, *means_name, *atoms_text;
  int64_t every;
  orr_selection atoms;
  element_list elements;
} charges;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(charges, name), .fallback = "charges.txt",
     .help = "A line for each frame: step, time, and each chosen atom's charge"},
    {"means", ORR_OUTPUT_FILE, offsetof(charges, means_name), .fallback = "charges.csv",
     .help = "The mean charge of each element's chosen atoms"},
    {"every", ORR_INTERVAL, offsetof(charges, every), .fallback = "1000 steps", .help = "Interval between frames"},
    {"atoms", ORR_SELECTION, offsetof(charges, atoms_text), .fallback = "all", .help = "The atoms to write"},
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  charges *self = instance;
  if (!orr->number(context, "equilibrates_charges", 0))
    return orr->reject(context, "type",
                       "the charges of this run never change; this output needs electrostatics: {type: qeq}");
  ORR_TRY(list_elements(context, &self->elements));
  return orr->select(context, self->atoms_text, &self->atoms);
}

static int64_t period(const void *self) {
  return ((const charges *)self)->every;
}

static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  const charges *self = instance;
  FILE *stream = open_with_heading(context, self->name, "step, time (ps), then the charge (e) of each chosen atom");
  if (!stream) return ORR_FAILED;
  double *charge = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *charge);
  double sums[MOST_ELEMENTS] = {0}, counts[MOST_ELEMENTS] = {0};
  orr->read(context, orr->find_array(context, "equilibrated_charge"), charge);
  fprintf(stream, "%lld %.14g", (long long)frame->step, frame->time);
  for (const int32_t *atom = self->atoms.atoms; atom < self->atoms.atoms + self->atoms.count; atom++) {
    fprintf(stream, " %.*f", orr->target(context)->is_double ? 10 : 6, charge[*atom]);
    sums[self->elements.of_atom[*atom]] += charge[*atom], counts[self->elements.of_atom[*atom]]++;
  }
  fputc('\n', stream);
  orr->release(context, charge);
  ORR_TRY(output_flush(context, self->name, stream));

  orr_observable means[MOST_ELEMENTS];
  int count = 0;
  for (int k = 0; k < self->elements.count; k++)
    if (counts[k]) means[count++] = (orr_observable){self->elements.symbols[k], "e", sums[k] / counts[k]};
  return append_csv_row(context, self->means_name, frame, means, count);
}

static const orr_output output = {
    .wants = ORR_WANTS_OBSERVABLES | ORR_ON_EVERY_RANK, .period = period, .write = write_frame};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "charges", .summary = "Writes the charges that qeq finds",
           .parameters = parameters, .size = sizeof(charges), .interface = &output, .verify = verify, .trades = true);
