/* schedule.h: host-side help for settings that follow a schedule. kernel/ramp.h is the operations' side. */
#ifndef ORRERY_SCHEDULE_H
#define ORRERY_SCHEDULE_H

#include <math.h>
#include <orrery/host.h>

/* In `setup`: an array of orr_ramp, which orr_host.write fills from schedules. Plans do not hold its values, so those
 * can change freely. */
static inline orr_array *orr_ramps(orr_context *context, const char *name, int count) {
  return orr->array(context, name, ORR_REAL, (size_t)count * sizeof(orr_schedule) / sizeof(double));
}

/* The value at the present step. Not for `plan`, whose result serves many steps. */
static inline double orr_schedule_now(orr_context *context, orr_schedule schedule) {
  if (schedule.steps == 0) return schedule.from;
  const double elapsed = (double)orr->step(context) - orr->number(context, "first_step", 0) - schedule.after;
  const double progress = fmin(fmax(elapsed / schedule.steps, 0), 1);
  return (1 - progress) * schedule.from + progress * schedule.to;
}

#endif
