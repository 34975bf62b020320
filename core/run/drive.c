/* drive.c: a job runs in pieces, between which it writes outputs and checkpoints, shows progress and may stop. */
#include "run/job.h"
#include "run/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Long pieces end on multiples of this, so that a GPU replays whole graphs. */
enum { PIECE_MULTIPLE = 50 };
static const double piece_seconds = 0.2;
/* To explain a failure, the state is remembered this often (s), or more rarely to stay within this share of the time.
 */
static const double remembering_gap = 2, remembering_share = 0.002;

static orr_status stop(job *self) {
  if (self->options.script)
    return workspace_fail(&self->work, ORR_FAILED, "stopped by a signal at step %" PRId64, self->step);
  ORR_TRY(folder_mark(&self->folder, RUN_UNFINISHED));
  return workspace_fail(&self->work, ORR_STOPPED, "stopped %s at step %" PRId64 "; the same command continues the run",
                        stop_cause(), self->step);
}

static orr_status check_step(job *self, orr_status status) {
  self->has_blown_up = status == ORR_FAILED;
  return job_check(self, status);
}

static void add_to_means(job *self, const orr_frame *frame) {
  for (int i = 0; i < frame->observable_count; i++) {
    const orr_observable *column = &frame->observables[i];
    running_mean *mean = strcmp(column->name, "temperature") == 0 ? &self->temperature
                         : strcmp(column->name, "density") == 0   ? &self->density
                                                                  : NULL;
    if (mean) *mean = (running_mean){mean->sum + column->value, mean->count + 1};
  }
}

typedef enum { AT_BOUNDARY, AT_LAST_STEP, AT_CLOSE } occasion;

static bool is_due(const job *self, const job_output *output, occasion when) {
  if (when == AT_CLOSE) return output->period == 0 || output->interface->also_at_end;
  return output->period > 0 && self->step >= self->next_unwritten && self->step % output->period == 0;
}

/* One observation serves all the outputs. The last step is observed even if none is due, to catch a NaN. */
static orr_status write_outputs(job *self, occasion when) {
  unsigned wants = 0;
  bool any_is_due = false;
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_due(self, output, when)) {
      wants |= output->interface->wants;
      if (output->interface->also_wants) wants |= output->interface->also_wants(sim_self(output->context));
      any_is_due = true;
    }
  if (!any_is_due && when != AT_LAST_STEP) return ORR_OK;
  orr_frame frame = {0};
  ORR_TRY(check_step(self, sim_observe(self->sim, wants | ORR_WANTS_OBSERVABLES * (when == AT_LAST_STEP), &frame)));
  if (when != AT_CLOSE && self->step > self->run.first_step && wants & ORR_WANTS_OBSERVABLES)
    add_to_means(self, &frame);
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_due(self, output, when))
      ORR_TRY(job_check(self, output->interface->write(sim_self(output->context), output->context, &frame)));
  self->next_unwritten = self->step + 1;
  return streams_flush(&self->streams);
}

static int64_t next_multiple(int64_t step, int64_t period) {
  return (step / period + 1) * period;
}

/* The next step that is to have a checkpoint whatever the clock says. A run that ends between two steps from which it
 * can go on has one at the first of them, so that it can be made longer with no change of bits. */
static int64_t planned_checkpoint(const job *self) {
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
  const double until_next_chance = 2 * (piece_seconds + ORR_CHECKPOINT_STEPS * self->seconds_per_step);
  /* Even too short a limit lets the run get somewhere. */
  const bool stop = stop_is_signalled() ||
                    (self->steps_run > 0 && stop_time_is_short(until_next_chance + 3 * self->checkpointing.cost));
  const bool is_planned = self->step >= planned_checkpoint(self);
  const bool is_due = stop || is_planned || now - self->checkpointing.ended >= self->run.checkpoint_seconds;
  const double gap = fmax(remembering_gap, self->remembering.cost / remembering_share);
  return (wishes){stop, is_due && self->folder.is_open, !self->options.script && now - self->remembering.ended >= gap};
}

/* Does what is wanted if this step allows it. `latest_end` is lowered to the next step that wants attention. */
static orr_status attend(job *self, int64_t *latest_end) {
  const wishes wants = find_wishes(self);
  const bool is_saved = self->step == self->checkpoint_step,
             can_save = is_saved || self->step % ORR_CHECKPOINT_STEPS == 0;
  if (can_save && !is_saved && (wants.checkpoint || wants.remember))
    ORR_TRY(wants.checkpoint ? job_checkpoint(self) : job_remember(self));
  if (wants.stop && (can_save || self->options.script)) return stop(self);
  const bool waits = !can_save && (wants.stop || wants.checkpoint || wants.remember);
  const int64_t next = waits ? next_multiple(self->step, ORR_CHECKPOINT_STEPS) : planned_checkpoint(self);
  if (next > self->step && next < *latest_end) *latest_end = next;
  return ORR_OK;
}

static int64_t piece_end(const job *self, int64_t latest_end) {
  const double seconds = fmin(piece_seconds, self->run.checkpoint_seconds);
  const double affordable = self->seconds_per_step > 0 ? seconds / self->seconds_per_step : 1;
  int64_t end = self->step + (int64_t)fmin(fmax(affordable, 1), 1e9);
  if (end - self->step > PIECE_MULTIPLE) end -= end % PIECE_MULTIPLE;
  for (const job_output *output = self->outputs; output; output = output->next) {
    const int64_t due = output->period > 0 ? next_multiple(self->step, output->period) : end;
    if (due < end) end = due;
  }
  return end < latest_end ? end : latest_end;
}

static orr_status run_piece(job *self, int64_t last_step) {
  int64_t latest_end = last_step;
  ORR_TRY(attend(self, &latest_end));
  const int64_t first_step = self->step, end = piece_end(self, latest_end);
  const double began = wall_clock();
  const orr_status status = check_step(self, batch_advance((sim_batch){&self->sim, 1}, end - first_step));
  self->step = status == ORR_OK ? end : sim_host.step(sim_context(self->sim));
  if (self->step > first_step && self->folder.state == RUN_NOT_STARTED)
    ORR_TRY(folder_mark(&self->folder, RUN_UNFINISHED));
  ORR_TRY(status);
  ORR_TRY(write_outputs(self, end == last_step ? AT_LAST_STEP : AT_BOUNDARY));

  /* A running mean, which soon forgets the slow first steps. */
  const double seconds = wall_clock() - began, latest = seconds / (double)(end - first_step);
  const double weight = self->steps_run < PIECE_MULTIPLE || latest < 0.5 * self->seconds_per_step ? 1 : 0.2;
  self->seconds_per_step += weight * (latest - self->seconds_per_step);
  self->seconds += seconds, self->folder.progress.seconds += seconds;
  self->steps_run += end - first_step, self->folder.progress.steps += end - first_step;
  return ORR_OK;
}

orr_status job_minimize(job *self) {
  self->has_minimized = true;
  ORR_TRY(job_check(self, sim_minimize(self->sim)));
  return self->options.script && stop_is_signalled() ? stop(self) : ORR_OK;
}

orr_status job_run(job *self, int64_t steps) {
  if (self->run.minimize && !self->has_minimized) ORR_TRY(job_minimize(self));
  if (!self->saved.fields && !self->options.script) ORR_TRY(job_remember(self));
  ORR_TRY(write_outputs(self, steps == 0 ? AT_LAST_STEP : AT_BOUNDARY));
  if (self->folder.is_open && self->checkpoint_step < 0) ORR_TRY(job_checkpoint(self));
  progress now = {.first_step = self->step, .last_step = self->step + steps, .timestep = self->timestep};
  while (self->step < now.last_step) {
    ORR_TRY(run_piece(self, now.last_step));
    now.step = self->step;
    now.seconds_per_step = self->seconds_per_step;
    if (now.step < now.last_step) journal_progress(&self->talk, &now);
  }
  journal_clear_bar(&self->talk);
  return ORR_OK;
}

static void say_mean(job *self, const char *name, const running_mean *mean, int decimals, const char *unit) {
  if (mean->count == 0) return;
  journal_say(&self->talk, "mean %s: %.*f %s over %.0f sample%s", name, decimals, mean->sum / mean->count, unit,
              mean->count, mean->count == 1 ? "" : "s");
}

static void summarize(job *self) {
  if (self->seconds > 0 && !*sim_error(self->sim)) {
    const double seconds_per_step = self->seconds / (double)self->steps_run;
    journal_say(&self->talk, "ran %" PRId64 " steps (%.10g ps) in %.2f s: %.2f ns/day, %.1f microseconds a step",
                self->steps_run, (double)self->steps_run * self->timestep, self->seconds,
                ns_per_day(self->timestep, seconds_per_step), 1e6 * seconds_per_step);
    say_mean(self, "temperature", &self->temperature, 1, "K");
    say_mean(self, "density", &self->density, 4, "g/mL");
  }
  if (self->folder.is_open && !self->work.error) journal_say(&self->talk, "the files are in %s", self->folder.path);
}

/* A script cannot be continued, so it ends its outputs whatever stopped it. */
static orr_status write_last(job *self) {
  const bool is_script = self->options.script;
  if (*sim_error(self->sim) || (self->work.error && !is_script)) return ORR_OK;
  if (self->folder.is_open && (is_script || self->checkpoint_step != self->step)) ORR_TRY(job_checkpoint(self));
  return write_outputs(self, AT_CLOSE);
}

orr_status job_close(job *self) {
  workspace *work = &self->work;
  if (self->sim && self->has_begun) {
    write_last(self);
    for (const job_output *output = self->outputs; output; output = output->next)
      if (output->interface->finish)
        job_check(self, output->interface->finish(sim_self(output->context), output->context));
    streams_close(&self->streams);
    summarize(self);
    if (self->has_blown_up && !self->options.script) job_explain_failure(self);
  }
  if (work->error) journal_record(&self->talk, "%s%s", work->status == ORR_STOPPED ? "" : "error: ", work->error);
  if (!journal_close(&self->talk))
    workspace_fail(work, ORR_FAILED, "cannot write the log in %s: %s", self->folder.path, strerror(errno));
  sim_destroy(self->sim);
  self->sim = NULL;
  return work->status;
}

static orr_status run_to_end(job *self) {
  if (self->folder.continues) ORR_TRY(job_find_checkpoint(self));
  ORR_TRY(job_setup(self));
  if (stop_is_signalled()) return stop(self);
  ORR_TRY(job_begin(self));
  return self->is_already_done ? ORR_OK : job_run(self, job_last_step(self) - self->step);
}

orr_status job_conduct(job *self) {
  run_to_end(self);
  ORR_TRY(job_close(self));
  return folder_mark(&self->folder, RUN_FINISHED);
}
