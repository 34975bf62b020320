/* plugin.c: removal of net motion. This one stops the centre of mass now and then. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  int64_t every;
} remover;

static const orr_parameter parameters[] = {
    {"every", ORR_INTERVAL, offsetof(remover, every), .fallback = "100 steps", .help = "Time between removals"}, {0}};

static orr_status prepare(void *self, orr_context *context) {
  (void)self;
  orr_publish(context, "removed_degrees", 3);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  orr->sums(context, "totals", 4);
  orr->set_period(context, ((const remover *)self)->every, 0);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self;
  if (!orr_acts(step)) return;
  if (slot == ORR_SLOT_MEASURE_AFTER) orr->emit(context, &(orr_call){.op = "add_momentum"});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "subtract_drift"});
}

ORR_PLUGIN(.kind = ORR_MOMENTUM, .name = "my-plugin", .summary = "Stops the centre of mass", .parameters = parameters,
           .size = sizeof(remover), .prepare = prepare, .setup = setup, .plan = plan, .divides = true);
