/* schedule.h: host-side help for settings that follow a schedule. kernel/ramp.h is the operations' side. */
#ifndef ORRERY_SCHEDULE_H
#define ORRERY_SCHEDULE_H

#include <math.h>
#include <orrery/host.h>

/* Operations then find it by name, as an orr_ramp; orr_host.number gives its start. `schedule` must last. */
static inline void orr_publish_schedule(orr_context *context, const char *name, const orr_schedule *schedule) {
  orr->publish(context, name, (const double[]){schedule->from, schedule->to, schedule->steps, schedule->after}, 4);
  orr->offer(context, name, schedule);
}

/* A published schedule, or a published number as a schedule that stays. It holds NAN if there is neither. */
static inline orr_schedule orr_find_schedule(orr_context *context, const char *name) {
  const orr_schedule *schedule = orr->extension(context, name);
  const double value = orr->number(context, name, NAN);
  return schedule ? *schedule : (orr_schedule){value, value, 0, 0};
}

/* The value at the present step. Not for `plan`, whose result serves many steps. */
static inline double orr_schedule_now(orr_context *context, orr_schedule schedule) {
  if (schedule.steps == 0) return schedule.from;
  const double elapsed = (double)orr->step(context) - orr->number(context, "first_step", 0) - schedule.after;
  const double progress = fmin(fmax(elapsed / schedule.steps, 0), 1);
  return (1 - progress) * schedule.from + progress * schedule.to;
}

#endif
