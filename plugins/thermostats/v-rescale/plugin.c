/* plugin.c: a thermostat that rescales all velocities by one random factor, and samples the canonical ensemble. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>
#include <orrery/schedule.h>

typedef struct {
  orr_schedule temperature;
  double tau;
  int64_t every;
} thermostat;

static const orr_parameter parameters[] = {
    {"temperature", ORR_SCHEDULE, offsetof(thermostat, temperature), .unit = "K", .at_least = "0 K",
     .help = "Temperature of the bath"},
    {"tau", ORR_NUMBER, offsetof(thermostat, tau), .unit = "ps", .fallback = "2 ps", .above = "0 ps",
     .help = "Time in which the kinetic energy relaxes"},
    {"every", ORR_INTERVAL, offsetof(thermostat, every), .optional = true,
     .help = "Time between rescalings; by default the most steps that divide 100 and span at most 0.1 ps and tau / 10"},
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  thermostat *bath = self;
  if (!isnan(orr->number(context, "bath_temperature", NAN)))
    return orr->reject(context, "",
                       "the integrator holds the temperature itself; remove the thermostat, or use leapfrog");
  if (!bath->every) bath->every = orr_coupling_period(orr->number(context, "timestep", INFINITY), bath->tau);
  orr_publish_schedule(context, "bath_temperature", &bath->temperature);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  orr->array(context, "velocity_scale", ORR_REAL, 1);
  orr->set_period(context, ((const thermostat *)self)->every, ORR_KINETIC);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  const thermostat *bath = self;
  if (!orr_acts(step)) return;
  const double memory = exp(-(double)bath->every * orr->number(context, "timestep", 0) / bath->tau);
  if (slot == ORR_SLOT_DECIDE)
    orr->emit(context, &(orr_call){.op = "choose_scale", .with = ORR_WITH({"memory", .number = memory})});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "rescale"});
}

ORR_PLUGIN(.kind = ORR_THERMOSTAT, .name = "v-rescale",
           .summary = "Stochastic velocity rescaling, which samples the canonical ensemble", .parameters = parameters,
           .size = sizeof(thermostat), .prepare = prepare, .setup = setup, .plan = plan,
           .citation = "Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007). doi:10.1063/1.2408420");
