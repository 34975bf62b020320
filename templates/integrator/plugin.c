/* plugin.c: an integrator. This one is leapfrog with a speed limit, which lets a run start from overlapping atoms. */
#include <orrery/plugin.h>

typedef struct {
  double timestep, speed_limit;
} integrator;

static const orr_parameter parameters[] = {
    {"timestep", ORR_NUMBER, offsetof(integrator, timestep), .unit = "ps", .above = "0 fs", .help = "Time step"},
    {"speed_limit", ORR_NUMBER, offsetof(integrator, speed_limit), .unit = "nm/ps", .fallback = "50 nm/ps",
     .above = "0 nm/ps", .help = "No atom moves faster"},
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  orr_publish(context, "timestep", ((const integrator *)self)->timestep);
  return ORR_OK;
}

/* The integrator orders the step. In each slot that it opens, the other plugins add their operations. */
static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const integrator *self = instance;
  if (slot != ORR_SLOT_INTEGRATE) return;
  orr->open_slot(context, ORR_SLOT_MEASURE_BEFORE);
  orr->emit(context, &(orr_call){.op = "advance", .with = ORR_WITH({"speed_limit", .number = self->speed_limit})});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER);
}

ORR_PLUGIN(.kind = ORR_INTEGRATOR, .name = "my-plugin", .summary = "Leapfrog with a speed limit",
           .parameters = parameters, .size = sizeof(integrator), .prepare = prepare, .plan = plan, .divides = true);
