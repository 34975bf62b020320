/* plugin.c: kinetics, which starts the velocities and reports on them. This one draws them from a Maxwell distribution
 * and reports energies and the temperature. It measures no pressure, so it does not serve a barostat. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

#define ORR_DOUBLE 1
#include <orrery/kernel/thermo.h>

enum { DRAW = 1 };

typedef struct {
  double degrees;
} kinetics;

static orr_status verify(void *instance, orr_context *context) {
  kinetics *self = instance;
  self->degrees = (double)orr_count_freedoms(orr->system(context)) - orr->number(context, "removed_degrees", 0);
  orr_publish(context, "degrees_of_freedom", self->degrees);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  (void)self;
  orr->sums(context, "kinetic", ORR_KINETIC_SUMS);
  return ORR_OK;
}

/* NAN keeps the velocities of the coordinate file. */
static double starting_temperature(orr_context *context) {
  const double bath = orr->system(context)->velocity ? NAN : orr->number(context, "bath_temperature", NAN);
  return orr->number(context, "initial_temperature", bath);
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  (void)self;
  const bool is_first = (double)orr->step(context) == orr->number(context, "first_step", 0);
  if (!dynamics || !is_first || isnan(starting_temperature(context))) return ORR_OK;
  return orr->perform(context, DRAW, ORR_SETS_VELOCITIES, NULL);
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self;
  if (slot == ORR_SLOT_INTEGRATE) { /* only in the step that `start` performs */
    const double thermal_energy = ORR_BOLTZMANN * starting_temperature(context);
    orr->emit(context, &(orr_call){.op = "draw", .with = ORR_WITH({"thermal_energy", .number = thermal_energy})});
    orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
  }
  const bool measures = slot == ORR_SLOT_MEASURE_BEFORE || slot == ORR_SLOT_MEASURE_AFTER;
  if (measures && step->flags & ORR_KINETIC) {
    orr->emit(context, &(orr_call){.op = "measure"});
    orr->open_slot(context, ORR_SLOT_MEASURE_FREE); /* for the thermostat's groups, and the velocities of outputs */
  }
  if (measures && step->flags & ORR_CHANGES_BOX) orr->reject(context, "", "this plugin does not serve a barostat");
}

static orr_status report(void *instance, orr_context *context) {
  const kinetics *self = instance;
  double sums[ORR_KINETIC_SUMS];
  orr->read(context, orr->find_array(context, "kinetic"), sums);
  const double potential = orr->potential(context), kinetic = sums[ORR_KINETIC_ENERGY];
  orr->observe(context, "total", "kJ/mol", potential + kinetic);
  orr->observe(context, "potential", "kJ/mol", potential);
  orr->observe(context, "kinetic", "kJ/mol", kinetic);
  orr->observe(context, "temperature", "K", 2 * kinetic / (self->degrees * ORR_BOLTZMANN));
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_KINETICS, .name = "my-plugin", .summary = "Draws velocities, and reports the temperature",
           .size = sizeof(kinetics), .verify = verify, .setup = setup, .start = start, .plan = plan, .divides = true,
           .report = report);
