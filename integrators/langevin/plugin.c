/* plugin.c: Langevin dynamics by the middle scheme. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>
#include <orrery/schedule.h>

typedef struct {
  double timestep;
  orr_schedule temperature, friction;
  orr_array *ramps;
} langevin;

static const orr_parameter parameters[] = {ORR_TIMESTEP_KEY(langevin),
                                           {"temperature", ORR_SCHEDULE, offsetof(langevin, temperature), .unit = "K",
                                            .at_least = "0 K", .help = "Temperature of the bath"},
                                           {"friction", ORR_SCHEDULE, offsetof(langevin, friction), .unit = "/ps",
                                            .fallback = "1 /ps", .above = "0 /ps",
                                            .help = "Rate at which velocities are forgotten"},
                                           {0}};

static orr_status prepare(void *self, orr_context *context) {
  const langevin *bath = self;
  orr_publish(context, "timestep", bath->timestep);
  orr->publish_schedule(context, "bath_temperature", &bath->temperature);
  orr->publish_schedule(context, "friction", &bath->friction);
  return ORR_OK;
}

static orr_status retune(void *self, orr_context *context) {
  const langevin *bath = self;
  orr->write(context, bath->ramps, (const orr_schedule[]){bath->temperature, bath->friction});
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  ((langevin *)self)->ramps = orr_ramps(context, "bath_ramps", 2);
  orr->array(context, "stirring", ORR_REAL, 2);
  orr->sums(context, "heat", 1);
  orr->keep_array(context,
                  orr->atom_array(context, "group_heat", (orr_atom_layout){ORR_FLOAT64, 1, .use = ORR_TRAVELS}));
  return retune(self, context);
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  const langevin *bath = self;
  const bool changes = bath->temperature.steps > 0 || bath->friction.steps > 0 || step->flags & ORR_REFRESH;
  if (slot == ORR_SLOT_LISTS && changes) orr->emit(context, &(orr_call){.op = "set_stirring"});
  if (slot != ORR_SLOT_INTEGRATE) return;
  orr->open_slot(context, ORR_SLOT_MEASURE_BEFORE);
  orr->emit(context, &(orr_call){.op = "kick_and_stir"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
  orr->emit(context, &(orr_call){.op = step->flags & ORR_ADVANCES ? "count_heat" : "total_heat"});
  orr->emit(context, &(orr_call){.op = "drift"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER);
}

static orr_status report(void *self, orr_context *context) {
  (void)self;
  double heat = 0;
  orr->read(context, orr->find_array(context, "heat"), &heat);
  orr_add_to_conserved(context, -heat);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_INTEGRATOR, .name = "langevin",
           .summary = "Langevin dynamics by the middle scheme; it is its own thermostat", .parameters = parameters,
           .size = sizeof(langevin), .prepare = prepare, .setup = setup, .plan = plan, .divides = true,
           .report = report, .trades = true, .retune = retune,
           .citation = "Zhang et al., J. Phys. Chem. A 123, 6056 (2019). doi:10.1021/acs.jpca.9b02771");
