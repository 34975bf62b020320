/* plugin.c: Newtonian dynamics by the leapfrog scheme. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  double timestep;
} leapfrog;

static const orr_parameter parameters[] = {ORR_TIMESTEP_KEY(leapfrog), {0}};

static orr_status prepare(void *self, orr_context *context) {
  orr_publish(context, "timestep", ((const leapfrog *)self)->timestep);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self, (void)step;
  if (slot != ORR_SLOT_INTEGRATE) return;
  orr->open_slot(context, ORR_SLOT_MEASURE_BEFORE);
  orr->emit(context, &(orr_call){.op = "leap"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER);
}

ORR_PLUGIN(.kind = ORR_INTEGRATOR, .name = "leapfrog",
           .summary = "Newtonian dynamics; energy is constant unless there is a thermostat", .parameters = parameters,
           .size = sizeof(leapfrog), .prepare = prepare, .plan = plan, .divides = true);
