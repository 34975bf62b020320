/* drive.c: jobs run in pieces, between which they write outputs, show progress and are attended to. */
#include "network/ranks.h"
#include "run/job.h"
#include "run/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Long pieces end on multiples of this, so that a GPU replays whole graphs. */
enum { PIECE_MULTIPLE = 50 };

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

/* The outputs of a job that one observation serves. */
typedef struct {
  occasion when;
  const job *shown; /* by its trajectories */
  job *observed;
  bool is_on_every_rank; /* of a divided system, whose other outputs need another frame */
} audience;

static bool is_served(const job *self, const job_output *output, audience of) {
  const bool is_on_every_rank = self->options.network && sim_output_wants(output->context) & ORR_ON_EVERY_RANK;
  return is_due(self, output, of.when) && (output->is_trajectory ? of.shown : self) == of.observed &&
         is_on_every_rank == of.is_on_every_rank;
}

static orr_status write_frame(job *self, audience of, const orr_frame *frame) {
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_served(self, output, of) && job_calls_output(self, output))
      ORR_TRY(job_check(self, output->interface->write(sim_self(output->context), output->context, frame)));
  return streams_flush(&self->streams);
}

/* The last step is observed even if no output is due, to catch a NaN. */
static orr_status write_for(job *self, audience of, bool *is_counted) {
  const bool checks = of.when == AT_LAST_STEP && !of.is_on_every_rank;
  unsigned wants = 0;
  bool any_is_due = false;
  for (const job_output *output = self->outputs; output; output = output->next)
    if (is_served(self, output, of)) wants |= sim_output_wants(output->context), any_is_due = true;
  if (!any_is_due && !checks) return ORR_OK;
  orr_frame frame = {0};
  ORR_TRY(check_step(of.observed, sim_observe(of.observed->sim, wants | ORR_WANTS_OBSERVABLES * checks, &frame)));
  if (!*is_counted && wants & ORR_WANTS_OBSERVABLES) add_to_means(self, &frame), *is_counted = true;
  const orr_status status = write_frame(self, of, &frame);
  sim_end_frame(of.observed->sim);
  /* The others are known to be waiting, so a full disk can end them all in good order. */
  return self->options.network && !of.is_on_every_rank ? follow_verdict(self->options.network, &self->work) : status;
}

static orr_status write_outputs(job *self, job *shown, occasion when) {
  bool is_counted = when == AT_CLOSE || self->step <= self->run.first_step;
  ORR_TRY(write_for(self, (audience){when, shown, self, false}, &is_counted));
  ORR_TRY(write_for(self, (audience){when, shown, self, true}, &is_counted));
  if (shown && shown != self) ORR_TRY(write_for(self, (audience){when, shown, shown, false}, &is_counted));
  self->next_unwritten = self->step + 1;
  return ORR_OK;
}

/* Jobs that fit on their device together. */
typedef struct {
  job *const *jobs, *const *shown;
  sim_batch batch;
} crew;

#define EACH_JOB(k, of) for (int(k) = 0; (k) < (of).batch.count; (k)++)

/* Gives the failure to the jobs that have failed. */
static orr_status check_crew(crew all, orr_status status) {
  EACH_JOB(k, all) {
    if (*sim_error(all.batch.sims[k])) check_step(all.jobs[k], status);
  }
  return status;
}

/* A batch's last step is not observed for its own sake: an exchange would pay for that in every replica. */
static orr_status write_all(crew all, occasion when) {
  bool is_measured = false;
  for (const job_output *output = all.jobs[0]->outputs; output; output = output->next)
    is_measured |= is_due(all.jobs[0], output, when) && sim_output_wants(output->context) & ORR_WANTS_OBSERVABLES;
  if (is_measured) ORR_TRY(check_crew(all, batch_measure(all.batch)));
  EACH_JOB(k, all) ORR_TRY(write_outputs(all.jobs[k], all.shown[k], all.batch.count > 1 ? AT_BOUNDARY : when));
  return ORR_OK;
}

static int64_t piece_end(const job *self, int64_t latest_end) {
  const double seconds = fmin(JOB_PIECE_SECONDS, self->run.checkpoint_seconds);
  const double affordable = self->seconds_per_step > 0 ? seconds / self->seconds_per_step : 1;
  int64_t end = self->step + (int64_t)fmin(fmax(affordable, 1), 1e9);
  if (end - self->step > PIECE_MULTIPLE) end -= end % PIECE_MULTIPLE;
  for (const job_output *output = self->outputs; output; output = output->next) {
    const int64_t due = output->period > 0 ? next_multiple(self->step, output->period) : end;
    if (due < end) end = due;
  }
  return end < latest_end ? end : latest_end;
}

static void count_time(job *self, int64_t steps, double seconds) {
  /* A running mean, which soon forgets the slow first steps. */
  const double latest = seconds / (double)steps;
  const double weight = self->steps_run < PIECE_MULTIPLE || latest < 0.5 * self->seconds_per_step ? 1 : 0.2;
  self->seconds_per_step += weight * (latest - self->seconds_per_step);
  self->seconds += seconds, self->folder.progress.seconds += seconds;
  self->steps_run += steps, self->folder.progress.steps += steps;
}

static orr_status run_piece(crew all, int64_t last_step) {
  const int64_t first_step = all.jobs[0]->step;
  int64_t end = last_step;
  EACH_JOB(k, all) ORR_TRY(job_attend(all.jobs[k], &end));
  EACH_JOB(k, all) end = piece_end(all.jobs[k], end);
  follow_leader(all.jobs[0]->options.network, &end, sizeof end);
  const double began = wall_clock();
  const orr_status status = check_crew(all, batch_advance(all.batch, end - first_step));
  EACH_JOB(k, all) all.jobs[k]->step = sim_host.step(sim_context(all.batch.sims[k]));
  EACH_JOB(k, all) {
    job *self = all.jobs[k];
    if (self->step > first_step && self->folder.state == RUN_NOT_STARTED)
      ORR_TRY(folder_mark(&self->folder, RUN_UNFINISHED));
  }
  ORR_TRY(status);
  ORR_TRY(write_all(all, end == last_step ? AT_LAST_STEP : AT_BOUNDARY));
  const double seconds = wall_clock() - began;
  EACH_JOB(k, all) count_time(all.jobs[k], end - first_step, seconds);
  return ORR_OK;
}

orr_status job_minimize(job *self) {
  self->has_minimized = true;
  ORR_TRY(job_check(self, sim_minimize(self->sim)));
  return self->options.script && stop_is_signalled() ? job_stop(self) : ORR_OK;
}

static orr_status run_crew(crew all, int64_t steps) {
  job *first = all.jobs[0];
  EACH_JOB(k, all) {
    job *self = all.jobs[k];
    if (self->run.minimize && !self->has_minimized) ORR_TRY(job_minimize(self));
    if (!self->saved.fields && !self->options.script) ORR_TRY(job_remember(self));
  }
  ORR_TRY(check_crew(all, batch_form(all.batch)));
  if (first->options.network) sim_forget_input(first->sim);
  ORR_TRY(write_all(all, steps == 0 ? AT_LAST_STEP : AT_BOUNDARY));
  EACH_JOB(k, all) {
    if (all.jobs[k]->folder.is_open && all.jobs[k]->checkpoint_step < 0) ORR_TRY(job_checkpoint(all.jobs[k]));
  }
  progress now = {.first_step = first->step, .last_step = first->step + steps, .timestep = first->timestep};
  while (first->step < now.last_step) {
    ORR_TRY(run_piece(all, now.last_step));
    now.step = first->step;
    now.seconds_per_step = first->seconds_per_step;
    if (now.step < now.last_step) journal_progress(&first->talk, &now);
  }
  journal_clear_bar(&first->talk);
  return ORR_OK;
}

static orr_status run_in_turns(crew all, int64_t steps) {
  const bool shows_others = all.shown != all.jobs;
  for (crew turn = all; all.batch.count > 0; turn = all) {
    turn.batch.count = batch_fit(all.batch);
    if (shows_others && turn.batch.count < all.batch.count)
      return workspace_fail(&all.jobs[0]->work, ORR_BAD_INPUT,
                            "trajectories can follow the replicas only if all of them fit on the device at once");
    ORR_TRY(run_crew(turn, steps));
    const int done = turn.batch.count;
    all = (crew){all.jobs + done, all.shown + done, {all.batch.sims + done, all.batch.count - done}};
  }
  return ORR_OK;
}

/* The list of simulations lasts as long as `scratch`. */
static crew make_crew(workspace *scratch, job *const *jobs, job *const *shown, int count) {
  orr_sim **sims = (orr_sim **)workspace_allocate(scratch, (size_t)count * sizeof(orr_sim *));
  for (int k = 0; k < count; k++) sims[k] = jobs[k]->sim;
  return (crew){jobs, shown ? shown : jobs, {sims, count}};
}

orr_status jobs_run(job *const *jobs, job *const *shown, int count, int64_t steps) {
  workspace scratch = {0};
  const orr_status status = run_in_turns(make_crew(&scratch, jobs, shown, count), steps);
  workspace_free(&scratch);
  return status;
}

orr_status jobs_measure(job *const *jobs, int count) {
  workspace scratch = {0};
  const crew all = make_crew(&scratch, jobs, NULL, count);
  const orr_status status = check_crew(all, batch_measure(all.batch));
  workspace_free(&scratch);
  return status;
}

orr_status job_run(job *self, int64_t steps) {
  return jobs_run(&self, NULL, 1, steps);
}

static void say_mean(job *self, const char *name, const running_mean *mean, int decimals, const char *unit) {
  if (mean->count == 0) return;
  journal_say(&self->talk, "mean %s: %.*f %s over %.0f sample%s", name, decimals, mean->sum / mean->count, unit,
              mean->count, mean->count == 1 ? "" : "s");
}

static void say_domains(job *self) {
  char text[200];
  sim_describe_domains(self->sim, text, sizeof text);
  journal_say(&self->talk, "domains: %s", text);
}

static void summarize(job *self) {
  if (self->seconds > 0 && !*sim_error(self->sim)) {
    const double seconds_per_step = self->seconds / (double)self->steps_run;
    journal_say(&self->talk, "ran %" PRId64 " steps (%.10g ps) in %.2f s: %.2f ns/day, %.1f microseconds a step",
                self->steps_run, (double)self->steps_run * self->timestep, self->seconds,
                ns_per_day(self->timestep, seconds_per_step), 1e6 * seconds_per_step);
    say_mean(self, "temperature", &self->temperature, 1, "K");
    say_mean(self, "density", &self->density, 4, "g/mL");
    if (self->options.network) say_domains(self);
  }
  if (self->folder.is_open && !self->work.error) journal_say(&self->talk, "the files are in %s", self->folder.path);
}

/* A script may not be able to continue, so it ends its outputs whatever stopped it. */
static orr_status write_last(job *self) {
  const bool is_script = self->options.script;
  if (*sim_error(self->sim) || (self->work.error && !is_script)) return ORR_OK;
  if (self->folder.is_open && (is_script || self->checkpoint_step != self->step)) ORR_TRY(job_checkpoint(self));
  return write_outputs(self, self, AT_CLOSE);
}

static void record_error(job *self, const char **recorded) {
  const workspace *work = &self->work;
  if (work->error != *recorded)
    journal_record(&self->talk, "%s%s", work->status == ORR_STOPPED ? "" : "error: ", work->error);
  *recorded = work->error;
}

/* The ranks meet here, however they have fared. */
static bool all_have_blown_up(job *self) {
  if (self->options.network) ranks_agree(&self->work);
  return !holds_on_any_rank(self->options.network, !self->has_blown_up);
}

orr_status job_close(job *self) {
  workspace *work = &self->work;
  const char *recorded = NULL;
  if (self->sim && self->has_begun) {
    write_last(self);
    for (const job_output *output = self->outputs; output; output = output->next)
      if (output->interface->finish && job_calls_output(self, output))
        job_check(self, output->interface->finish(sim_self(output->context), output->context));
    streams_close(&self->streams);
    summarize(self);
    if (!self->has_blown_up) record_error(self, &recorded); /* a rank that has failed alone gets no further */
    if (all_have_blown_up(self) && !self->options.script) job_explain_failure(self);
  }
  record_error(self, &recorded);
  if (!journal_close(&self->talk))
    workspace_fail(work, ORR_FAILED, "cannot write the log in %s: %s", self->folder.path, strerror(errno));
  sim_destroy(self->sim);
  self->sim = NULL;
  return work->status;
}

static orr_status run_to_end(job *self) {
  if (self->folder.continues) ORR_TRY(job_find_checkpoint(self));
  ORR_TRY(job_setup(self));
  if (stop_is_signalled_anywhere(self->options.network)) return job_stop(self);
  ORR_TRY(job_begin(self));
  if (self->options.network || !self->options.resumes) checkpoint_clear(&self->saved); /* it held the whole start */
  return self->is_already_done ? ORR_OK : job_run(self, job_last_step(self) - self->step);
}

orr_status job_conduct(job *self) {
  run_to_end(self);
  ORR_TRY(job_close(self));
  return folder_mark(&self->folder, RUN_FINISHED);
}
