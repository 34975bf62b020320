/* plugin.c: a thermostat. This one is Berendsen's: it suits equilibration, but does not sample the canonical ensemble.
 */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  double temperature, tau;
  int64_t period; /* in steps */
} thermostat;

static const orr_parameter parameters[] = {{"temperature", ORR_NUMBER, offsetof(thermostat, temperature), .unit = "K",
                                            .at_least = "0 K", .help = "Temperature of the bath"},
                                           {"tau", ORR_NUMBER, offsetof(thermostat, tau), .unit = "ps",
                                            .fallback = "1 ps", .above = "0 ps",
                                            .help = "Time in which the temperature relaxes"},
                                           {0}};

/* A barostat and the starting velocities look for this number. */
static orr_status prepare(void *instance, orr_context *context) {
  const thermostat *self = instance;
  if (!isnan(orr->number(context, "bath_temperature", NAN)))
    return orr->reject(context, "", "the integrator holds the temperature itself");
  orr_publish(context, "bath_temperature", self->temperature);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  thermostat *self = instance;
  self->period = orr_coupling_period(orr->number(context, "timestep", 0), self->tau);
  orr->set_period(context, self->period, ORR_KINETIC); /* those steps measure the kinetic energy */
  orr->array(context, "scale", ORR_REAL, 1);
  orr_keep_work(context);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const thermostat *self = instance;
  if (!orr_acts(step)) return;
  const double share = 1 - exp(-(double)self->period * orr->number(context, "timestep", 0) / self->tau);
  if (slot == ORR_SLOT_DECIDE)
    orr->emit(context, &(orr_call){.op = "choose_scale", .with = ORR_WITH({"share", .number = share})});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "scale_velocity"});
}

/* The work of the bath comes off the column "conserved". */
static orr_status report(void *self, orr_context *context) {
  (void)self;
  orr_report_work(context);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_THERMOSTAT, .name = "my-plugin", .summary = "Berendsen's weak coupling to a heat bath",
           .parameters = parameters, .size = sizeof(thermostat), .prepare = prepare, .setup = setup, .plan = plan,
           .divides = true, .report = report);
