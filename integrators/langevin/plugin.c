/* plugin.c: Langevin dynamics by the middle scheme. */
#include <math.h>
#include <orrery/plugin.h>

typedef struct {
  double timestep, temperature, friction;
} langevin;

static const orr_parameter parameters[] = {
    {"timestep", ORR_NUMBER, offsetof(langevin, timestep), .unit = "ps", .above = "0 fs",
     .help = "Time step: 2 fs with constrained bonds to hydrogen, 4 fs if hydrogen masses are repartitioned too"},
    {"temperature", ORR_NUMBER, offsetof(langevin, temperature), .unit = "K", .at_least = "0 K",
     .help = "Temperature of the bath"},
    {"friction", ORR_NUMBER, offsetof(langevin, friction), .unit = "/ps", .fallback = "1 /ps", .above = "0 /ps",
     .help = "Rate at which velocities are forgotten"},
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  const langevin *bath = self;
  orr_publish(context, "timestep", bath->timestep);
  orr_publish(context, "bath_temperature", bath->temperature);
  orr_publish(context, "friction", bath->friction);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  if (slot != ORR_SLOT_INTEGRATE) return;
  const langevin *bath = self;
  const double decay = bath->friction * bath->timestep;
  const double loss = -expm1(-decay), noise = -expm1(-2 * decay) * ORR_BOLTZMANN * bath->temperature;
  orr->open_slot(context, ORR_SLOT_MEASURE_BEFORE);
  orr->emit(context,
            &(orr_call){.op = "kick_and_stir", .with = ORR_WITH({"loss", .number = loss}, {"noise", .number = noise})});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
  orr->emit(context, &(orr_call){.op = "drift"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER);
}

ORR_PLUGIN(.kind = ORR_INTEGRATOR, .name = "langevin",
           .summary = "Langevin dynamics by the middle scheme; it is its own thermostat", .parameters = parameters,
           .size = sizeof(langevin), .prepare = prepare, .plan = plan,
           .citation = "Zhang et al., J. Phys. Chem. A 123, 6056 (2019). doi:10.1021/acs.jpca.9b02771");
