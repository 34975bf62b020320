/* plugin.c: a minimizer. This one is steepest descent: its stride grows while the energy falls, and else shrinks. */
#include <math.h>
#include <orrery/plugin.h>

enum { DESCEND = 1 };
#define FIRST_STRIDE 1e-6 /* nm for each kJ/mol/nm */

typedef struct {
  int64_t steps;
} minimizer;

static const orr_parameter parameters[] = {
    {"steps", ORR_INTEGER, offsetof(minimizer, steps), .fallback = "200", .at_least = "1", .help = "Steps to take"},
    {0}};

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self, (void)step;
  if (slot != ORR_SLOT_INTEGRATE) return; /* a minimizer gets this slot in the steps that it performs */
  orr->emit(context, &(orr_call){.op = "descend"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
}

static orr_status minimize(void *instance, orr_context *context) {
  const minimizer *self = instance;
  orr_array *stride_array = orr->array(context, "stride", ORR_REAL, 1); /* unlike a number, it changes no plan */
  double stride = FIRST_STRIDE, last = INFINITY;
  for (int64_t step = 0; step < self->steps; step++) {
    orr->write(context, stride_array, &stride);
    ORR_TRY(orr->perform(context, DESCEND, ORR_FORCES | ORR_ENERGY | ORR_MOVES, NULL));
    stride *= orr->potential(context) < last ? 1.2 : 0.5;
    last = orr->potential(context);
  }
  orr->note(context, "minimized to %.7g kJ/mol", last);
  return ORR_OK;
}

static const orr_minimizer interface = {minimize};

ORR_PLUGIN(.kind = ORR_MINIMIZER, .name = "my-plugin", .summary = "Steepest descent", .parameters = parameters,
           .size = sizeof(minimizer), .interface = &interface, .plan = plan, .divides = true);
