/* plugin.c: well-tempered metadynamics, on a grid that stays on the device. */
#include "../../outputs/output_file.h"
#include "grid.h"

#include <orrery/dynamics.h>

/* In kT. A hill then changes the sums of c(t) by no more than they can hold. */
static const double HIGHEST_HILL = 20;

typedef struct {
  orr_bias head;
  const orr_node *widths, *ranges;
  double height, bias_factor, temperature;
  int64_t every;
  const char *file;
  grid_shape shape;
  grid_axis kept_axes[MAX_AXES];
  orr_array *grid;
  orr_binding with[2];
} metadynamics;

static const orr_parameter parameters[] = {
    {"variables", ORR_TREE, offsetof(metadynamics, head.variable_key),
     .help = "One to three variables, each by its name or its definition"},
    {"height", ORR_NUMBER, offsetof(metadynamics, height), .unit = "kJ/mol", .at_least = "0 kJ/mol",
     .help = "Of a hill where there is no bias yet"},
    {"width", ORR_TREE, offsetof(metadynamics, widths), .choices = "number or list",
     .help = "A hill's standard deviation along each variable"},
    {"every", ORR_INTERVAL, offsetof(metadynamics, every), .fallback = "500 steps", .help = "Interval between hills"},
    {"bias_factor", ORR_NUMBER, offsetof(metadynamics, bias_factor), .may_be_none = true, .above = "1",
     .help = "The variables come to move as if this many times hotter. With none, hills keep their height"},
    {"temperature", ORR_NUMBER, offsetof(metadynamics, temperature), .unit = "K", .optional = true, .above = "0 K",
     .help = "By default the bath's"},
    {"grid", ORR_TREE, offsetof(metadynamics, ranges), .optional = true,
     .help = "{from, to, points} for each variable. A periodic one needs no range, and points defaults to four in a "
             "width. To leave the grid is an error"},
    {"file", ORR_OUTPUT_FILE, offsetof(metadynamics, file), .fallback = "metadynamics.csv",
     .help = "The CSV file of the bias and the free energy, written at each checkpoint and at the end"},
    {0}};

static const orr_bias_column columns[] = {{"offset", .unit = "kJ/mol"}, {"work", "kJ/mol", .is_work = true}, {0}};

static double tempering(const metadynamics *self) {
  return 1 / (self->bias_factor - 1);
}

static orr_status verify(void *instance, orr_context *context) {
  metadynamics *self = instance;
  const orr_collective *base = &self->head.base;
  if (base->input_count < 1 || base->input_count > MAX_AXES)
    return orr->reject(context, "variables", "expected one to three variables");
  for (int k = 1; k < base->input_count; k++)
    if (base->inputs[k] == base->inputs[0] || base->inputs[k] == base->inputs[k - 1])
      return orr->reject(context, "variables", "'%s' is listed twice", base->inputs[k]->base.name);
  const bool has_dynamics = orr->number(context, "timestep", 0) > 0; /* without any, no hill is ever added */
  if (isnan(self->temperature)) self->temperature = orr->number(context, "bath_temperature", has_dynamics ? 0 : 300);
  if (!(self->temperature > 0))
    return orr->reject(context, "", "the key 'temperature' is missing, and there is no warm bath to take it from");
  const double thermal_energy = ORR_BOLTZMANN * self->temperature;
  if (has_dynamics && (1 + tempering(self)) * self->height > HIGHEST_HILL * thermal_energy)
    return orr->reject(context, "height", "at this temperature and bias factor it must be at most %.3g kJ/mol",
                       HIGHEST_HILL * thermal_energy / (1 + tempering(self)));
  self->head.columns = columns;
  self->with[0] = (orr_binding){"thermal_energy", .number = thermal_energy};
  self->head.base.with = self->with;
  return read_grid(base, self->widths, self->ranges, &self->shape);
}

static bool has_same_points(const grid_axis *a, const grid_axis *b) {
  for (int k = 0; k < MAX_AXES; k++)
    if (a[k].first != b[k].first || a[k].spacing != b[k].spacing || a[k].size != b[k].size) return false;
  return true;
}

static orr_status setup(void *instance, orr_context *context) {
  metadynamics *self = instance;
  const size_t words = MAX_AXES * sizeof(grid_axis) / sizeof(double);
  if (orr->keep(context, "axes", ORR_FLOAT64, self->kept_axes, words) &&
      !has_same_points(self->kept_axes, self->shape.axes))
    return orr->reject(context, "grid",
                       "the hills so far are on other points; to start anew, give the bias another name");
  memcpy(self->kept_axes, self->shape.axes, sizeof self->kept_axes);
  orr_array_of(context, "axes", ORR_FLOAT64, words, self->shape.axes);
  self->grid = orr->array(context, "grid", ORR_FLOAT64, (size_t)self->shape.size);
  orr->keep_array(context, self->grid);
  orr->keep_array(context, orr->array(context, "totals", ORR_FLOAT64, sizeof(hill_totals) / sizeof(double)));
  orr->own_sums(context, "means", 2);
  orr->set_period(context, self->height > 0 ? self->every : 0, 0);
  return ORR_OK;
}

/* The hill goes where the step began, and the next step is the first to feel it. */
static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const metadynamics *self = instance;
  const orr_collective *base = &self->head.base;
  if (slot != ORR_SLOT_MOVED || !orr_acts(step)) return;
  const orr_binding *with = ORR_WITH(self->with[0], {"first_input", .number = base->first_input},
                                     {"input_count", .number = base->input_count}, {"reading", .number = base->reading},
                                     {"height", .number = self->height}, {"tempering", .number = tempering(self)},
                                     {"share", .number = 1.0 / self->shape.inner_size});
  orr->emit(context, &(orr_call){"add_hill", with, .count = self->shape.size});
  orr->emit(context, &(orr_call){"count_hill", with, .count = 1});
}

static orr_status repair(void *instance, orr_context *context, const orr_fault *fault) {
  const orr_collective *base = instance;
  return orr->fail(context,
                   "step %" PRId64
                   ": the variable '%s' has left the grid of '%s'; widen the grid, or hold the variable "
                   "well within it by a flat-bottom bias",
                   fault->step, base->inputs[fault->amount]->base.name, base->name);
}

static orr_status write_contents(void *instance, orr_context *context, FILE *stream) {
  const metadynamics *self = instance;
  double *values = orr->allocate(context, (size_t)self->shape.size, sizeof *values);
  orr->read(context, self->grid, values);
  write_grid(&self->head.base, &self->shape, values, 1 + tempering(self), stream);
  orr->release(context, values);
  return ORR_OK;
}

static orr_status flush(void *self, orr_context *context) {
  return output_replace(context, ((const metadynamics *)self)->file, write_contents, self);
}

static orr_status write_at_end(void *self, orr_context *context, const orr_frame *frame) {
  (void)frame;
  return flush(self, context);
}

static const orr_output output = {.write = write_at_end, .flush = flush};

ORR_PLUGIN(.kind = ORR_BIAS, .name = "metadynamics",
           .summary = "Well-tempered metadynamics: fills the wells along one to three variables with Gaussian hills",
           .parameters = parameters, .size = sizeof(metadynamics), .interface = &output, .verify = verify,
           .setup = setup, .plan = plan, .divides = true, .repair = repair,
           .citation = "Barducci, Bussi and Parrinello, Phys. Rev. Lett. 100, 020603 (2008). "
                       "doi:10.1103/PhysRevLett.100.020603\n"
                       "Tiwary and Parrinello, J. Phys. Chem. B 119, 736 (2015). doi:10.1021/jp504920s");
