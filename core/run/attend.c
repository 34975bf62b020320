/* attend.c: decides when a job remembers its state, takes a checkpoint or stops. */
#include "run/job.h"
#include "run/stop.h"

#include <inttypes.h>
#include <math.h>

/* To explain a failure, the state is remembered this often (s), or more rarely to stay within this share of the time.
 */
static const double remembering_gap = 2, remembering_share = 0.002;

orr_status job_stop(job *self) {
  if (self->options.script)
    return workspace_fail(&self->work, ORR_STOPPED, "stopped %s at step %" PRId64, stop_cause(), self->step);
  ORR_TRY(folder_mark(&self->folder, RUN_UNFINISHED));
  return workspace_fail(&self->work, ORR_STOPPED, "stopped %s at step %" PRId64 "; the same command continues the run",
                        stop_cause(), self->step);
}

/* The next step that is to have a checkpoint whatever the clock says. A run that ends between two steps from which it
 * can go on has one at the first of them, so that it can be made longer with no change of bits. */
static int64_t planned_checkpoint(const job *self) {
  if (self->options.is_in_phases) return INT64_MAX;
  const int64_t last = job_last_step(self), before_last = last - last % ORR_CHECKPOINT_STEPS;
  const int64_t period = self->run.checkpoint_steps, latest = self->checkpoint_step;
  const int64_t step = period ? next_multiple(next_multiple(latest, period) - 1, ORR_CHECKPOINT_STEPS) : INT64_MAX;
  return !self->options.script && before_last > latest && before_last < step ? before_last : step;
}

typedef struct {
  bool stop, checkpoint, remember;
} wishes;

static wishes find_wishes(const job *self) {
  const double now = wall_clock();
  const double until_next_chance = 2 * (JOB_PIECE_SECONDS + ORR_CHECKPOINT_STEPS * self->seconds_per_step);
  /* Even too short a limit lets the run get somewhere. */
  const bool stop = stop_is_signalled_anywhere(self->options.network) ||
                    (self->steps_run > 0 && stop_time_is_short(until_next_chance + 3 * self->checkpointing.cost));
  if (self->options.is_in_phases) return (wishes){.stop = stop};
  const bool is_planned = self->step >= planned_checkpoint(self);
  const bool is_due = stop || is_planned || now - self->checkpointing.ended >= self->run.checkpoint_seconds;
  const double gap = fmax(remembering_gap, self->remembering.cost / remembering_share);
  return (wishes){stop, is_due && self->folder.is_open, !self->options.script && now - self->remembering.ended >= gap};
}

orr_status job_attend(job *self, int64_t *latest_end) {
  wishes wants = find_wishes(self);
  follow_leader(self->options.network, &wants, sizeof wants);
  const bool is_saved = self->step == self->checkpoint_step,
             can_save = is_saved || self->step % ORR_CHECKPOINT_STEPS == 0;
  if (can_save && !is_saved && (wants.checkpoint || wants.remember))
    ORR_TRY(wants.checkpoint ? job_checkpoint(self) : job_remember(self));
  if (wants.stop && (can_save || self->options.script)) return job_stop(self);
  const bool waits = !can_save && (wants.stop || wants.checkpoint || wants.remember);
  const int64_t next = waits ? next_multiple(self->step, ORR_CHECKPOINT_STEPS) : planned_checkpoint(self);
  if (next > self->step && next < *latest_end) *latest_end = next;
  return ORR_OK;
}
