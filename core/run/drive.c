/* drive.c: a job runs in pieces, between which it writes outputs, shows progress and heeds signals. */
#include "run/job.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>

/* Long pieces end on multiples of this, so that a GPU replays whole graphs. */
enum { PIECE_MULTIPLE = 50 };
static const double piece_seconds = 0.2;

static volatile sig_atomic_t is_interrupted;

/* Tools such as timeout send one signal twice, so only a later one means "now". */
static void on_signal(int number) {
  static double first_time;
  if (!is_interrupted) first_time = wall_clock();
  is_interrupted = true;
  if (wall_clock() - first_time < 1) return;
  signal(number, SIG_DFL);
  raise(number);
}

/* Unlike SIG_IGN, it does not pass to the programs that a script starts. */
static void ignore_signal(int number) {
  (void)number;
}

void job_catch_signals(void) {
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  /* A reader that goes away, or a limit on file size, then fails a write and does not kill the run. */
  signal(SIGPIPE, ignore_signal);
  signal(SIGXFSZ, ignore_signal);
}

bool job_is_interrupted(void) {
  return is_interrupted;
}

static orr_status check_signals(job *self) {
  if (!is_interrupted) return ORR_OK;
  return workspace_fail(&self->work, ORR_FAILED, "stopped by a signal at step %" PRId64, self->step);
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
  if (when == AT_CLOSE) return output->period == 0;
  return output->period > 0 && self->step >= self->next_unwritten && self->step % output->period == 0;
}

/* One observation serves all the outputs. The last step is observed even if none is due, to catch a NaN. */
static orr_status write_outputs(job *self, occasion when) {
  unsigned wants = 0;
  bool any_is_due = false;
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_due(self, output, when)) {
      wants |= output->interface->wants;
      any_is_due = true;
    }
  if (!any_is_due && when != AT_LAST_STEP) return ORR_OK;
  orr_frame frame = {0};
  ORR_TRY(job_check(self, sim_observe(self->sim, wants | ORR_WANTS_OBSERVABLES * (when == AT_LAST_STEP), &frame)));
  if (when != AT_CLOSE && self->step > 0 && wants & ORR_WANTS_OBSERVABLES) add_to_means(self, &frame);
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_due(self, output, when))
      ORR_TRY(job_check(self, output->interface->write(sim_self(output->context), output->context, &frame)));
  self->next_unwritten = self->step + 1;
  return ORR_OK;
}

static int64_t piece_end(const job *self, int64_t last_step) {
  const double affordable = self->seconds_per_step > 0 ? piece_seconds / self->seconds_per_step : 1;
  int64_t end = self->step + (int64_t)fmin(fmax(affordable, 1), 1e9);
  if (end - self->step > PIECE_MULTIPLE) end -= end % PIECE_MULTIPLE;
  for (const job_output *output = self->outputs; output; output = output->next) {
    const int64_t due = output->period > 0 ? (self->step / output->period + 1) * output->period : end;
    if (due < end) end = due;
  }
  return end < last_step ? end : last_step;
}

static orr_status run_piece(job *self, int64_t last_step) {
  const int64_t first_step = self->step, end = piece_end(self, last_step);
  const double began = wall_clock();
  const orr_status status = job_check(self, sim_advance(self->sim, end - first_step));
  self->step = status == ORR_OK ? end : sim_host.step(sim_context(self->sim));
  if (self->step > 0) ORR_TRY(folder_mark(&self->folder, RUN_UNFINISHED));
  ORR_TRY(status);
  ORR_TRY(write_outputs(self, end == last_step ? AT_LAST_STEP : AT_BOUNDARY));

  /* A running mean, which soon forgets the slow first steps. */
  const double seconds = wall_clock() - began, latest = seconds / (double)(end - first_step);
  const double weight = first_step < PIECE_MULTIPLE || latest < 0.5 * self->seconds_per_step ? 1 : 0.2;
  self->seconds_per_step += weight * (latest - self->seconds_per_step);
  self->seconds += seconds;
  return ORR_OK;
}

orr_status job_minimize(job *self) {
  self->has_minimized = true;
  ORR_TRY(job_check(self, sim_minimize(self->sim)));
  return check_signals(self);
}

orr_status job_run(job *self, int64_t steps) {
  if (self->run.minimize && !self->has_minimized) ORR_TRY(job_minimize(self));
  ORR_TRY(write_outputs(self, steps == 0 ? AT_LAST_STEP : AT_BOUNDARY));
  progress now = {.first_step = self->step, .last_step = self->step + steps, .timestep = self->timestep};
  while (self->step < now.last_step) {
    ORR_TRY(check_signals(self));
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
  journal_say(&self->talk, "mean %s: %.*f %s over %" PRId64 " sample%s", name, decimals,
              mean->sum / (double)mean->count, unit, mean->count, mean->count == 1 ? "" : "s");
}

static void summarize(job *self) {
  if (self->seconds > 0 && !*sim_error(self->sim)) {
    const double seconds_per_step = self->seconds / (double)self->step;
    journal_say(&self->talk, "ran %" PRId64 " steps (%.10g ps) in %.2f s: %.2f ns/day, %.1f microseconds a step",
                self->step, (double)self->step * self->timestep, self->seconds,
                ns_per_day(self->timestep, seconds_per_step), 1e6 * seconds_per_step);
    say_mean(self, "temperature", &self->temperature, 1, "K");
    say_mean(self, "density", &self->density, 4, "g/mL");
  }
  if (self->folder.is_open) journal_say(&self->talk, "the files are in %s", self->folder.path);
}

orr_status job_close(job *self) {
  workspace *work = &self->work;
  if (self->sim && self->has_begun) {
    if (!*sim_error(self->sim)) write_outputs(self, AT_CLOSE);
    for (const job_output *output = self->outputs; output; output = output->next)
      if (output->interface->finish)
        job_check(self, output->interface->finish(sim_self(output->context), output->context));
    summarize(self);
  }
  if (work->error) journal_record(&self->talk, "error: %s", work->error);
  if (!journal_close(&self->talk))
    workspace_fail(work, ORR_FAILED, "cannot write the log in %s: %s", self->folder.path, strerror(errno));
  sim_destroy(self->sim);
  self->sim = NULL;
  return work->status;
}
