/* interludes.c: lets plugins work between steps, as a Monte Carlo move does. */
#include "engine.h"

static bool acts_before(const orr_context *instance, int64_t step) {
  return instance->plugin->before_step && instance->period && step % instance->period == 0;
}

int64_t steps_to_interlude(const orr_sim *sim) {
  int64_t steps = ORR_EPOCH;
  for (int k = 0; k < sim->instance_count; k++) {
    const orr_context *instance = sim->by_kind[k];
    if (instance->plugin->before_step && instance->period)
      steps = SMALLER(steps, instance->period - sim->step % instance->period);
  }
  return steps;
}

static uint64_t lists_bit(const orr_sim *sim) {
  const orr_context *neighbors = instance_of_kind(sim, ORR_NEIGHBORS);
  return neighbors ? UINT64_C(1) << neighbors->number : 0;
}

/* Lists that the coming step would remake are too old for the interlude, so its first forces take that work over. */
orr_status run_interlude(orr_sim *sim) {
  if (sim->interlude_end > sim->step) return ORR_OK; /* the step is being run again after a fault */
  const step_kind coming = coming_step(sim);
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (!acts_before(instance, sim->step)) continue;
    if (sim->interlude_end <= sim->step)
      sim->needs_refresh |= coming.due & lists_bit(sim) || coming.flags & ORR_REFRESH;
    sim->interlude_end = sim->step + 1;
    after_callback(instance, instance->plugin->before_step(instance->self, instance));
  }
  return sim->status;
}

void follow_interlude(const orr_sim *sim, step_kind *coming) {
  if (sim->interlude_end <= sim->step) return;
  coming->due &= ~lists_bit(sim);
  coming->flags &= ~(unsigned)ORR_REFRESH;
}
