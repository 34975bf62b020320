/* ramp.h: a setting that follows a schedule, as an operation sees it.
 *
 *   #define HEAT_FIELDS(X) X(READS, orr_ramp, temperatures) X(VALUE, int64_t, first_step)
 *   const orr_real temperature = ORR_RAMP_NOW(args, temperatures[0]);
 *
 * orr_ramps of schedule.h makes the array. */
#ifndef ORRERY_KERNEL_RAMP_H
#define ORRERY_KERNEL_RAMP_H

#include <orrery/kernel/real.h>

typedef struct {
  orr_real from, to, steps, after;
} orr_ramp;

/* `elapsed` counts steps from the run's first. */
ORR_FUNCTION orr_real orr_ramp_at(orr_ramp ramp, int64_t elapsed) {
  if (ramp.steps == 0) return ramp.from;
  const orr_real progress = orr_min(orr_max((orr_real)(elapsed - (int64_t)ramp.after) / ramp.steps, 0), 1);
  return (1 - progress) * ramp.from + progress * ramp.to;
}

#define ORR_RAMP_NOW(args, ramp) orr_ramp_at((args)->ramp, (args)->launch.step - (args)->first_step)

#endif
