/* resume.c: takes a job's checkpoints, and finds the one that it continues from. */
#include "config/paths.h"
#include "run/job.h"
#include "store/saved_state.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* Ties a checkpoint to the settings in its folder's status. */
static int64_t fingerprint(const run_folder *folder) {
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  EACH_CHILD(setting, folder->settings) {
    if (setting->text) XXH64_update(&state, setting->text, strlen(setting->text) + 1);
  }
  return (int64_t)XXH64_digest(&state);
}

/* A thermostat or barostat may spoil the state after the step's own checks. */
static orr_status save_if_sound(job *self, checkpoint *to) {
  ORR_TRY(job_check(self, sim_save(self->sim, to)));
  saved_state state;
  if (!holds_on_any_rank(self->options.network, !saved_state_find(to, &state))) return ORR_OK;
  return workspace_fail(&self->work, ORR_FAILED,
                        "step %" PRId64 ": the box or a velocity is not a usable number, so no checkpoint is taken",
                        self->step);
}

orr_status job_remember(job *self) {
  const double began = wall_clock();
  checkpoint latest = {0};
  const orr_status status = save_if_sound(self, &latest);
  checkpoint_clear(status == ORR_OK ? &self->saved : &latest);
  if (status == ORR_OK) self->saved = latest;
  self->remembering = (chore){wall_clock(), wall_clock() - began};
  return status;
}

orr_status job_flush(job *self) {
  for (const job_output *output = self->outputs; output && self->has_begun; output = output->next)
    if (output->interface->flush && job_calls_output(self, output))
      ORR_TRY(job_check(self, output->interface->flush(sim_self(output->context), output->context)));
  return streams_flush(&self->streams);
}

orr_status job_store(job *self) {
  run_folder *folder = &self->folder;
  checkpoint_add_integer(&self->saved, "settings", fingerprint(folder));
  ORR_TRY(streams_sync(&self->streams, &self->saved));
  ORR_TRY(folder_store(folder, &self->saved));
  self->checkpoint_step = folder->progress.step = self->step;
  return folder_mark(folder, folder->state);
}

orr_status job_checkpoint(job *self) {
  const double began = wall_clock();
  ORR_TRY(job_flush(self));
  ORR_TRY(job_remember(self));
  ORR_TRY(job_store(self));
  self->checkpointing = (chore){wall_clock(), wall_clock() - began};
  return ORR_OK;
}

orr_status job_record(job *self, checkpoint *to) {
  ORR_TRY(job_flush(self));
  ORR_TRY(save_if_sound(self, to));
  checkpoint_add_integer(to, "has begun", self->has_begun);
  checkpoint_add_integer(to, "has minimized", self->has_minimized);
  checkpoint_add_integer(to, "next unwritten", self->next_unwritten);
  ORR_TRY(streams_sync(&self->streams, to));
  self->folder.progress.step = self->step;
  return folder_mark(&self->folder, RUN_UNFINISHED);
}

orr_status job_setup_from(job *self, const checkpoint *record) {
  checkpoint_copy(&self->saved, "", record, "");
  self->options.state = &self->saved;
  self->options.resumes = self->options.is_steered = true;
  ORR_TRY(streams_check(&self->streams, record));
  return job_setup(self);
}

orr_status job_take_over(job *self) {
  const checkpoint *record = &self->saved;
  self->options.resumes = checkpoint_integer(record, "has begun", 0); /* else there is nothing to cut back */
  if (self->options.resumes) ORR_TRY(job_begin(self));
  self->has_minimized = checkpoint_integer(record, "has minimized", 0);
  self->next_unwritten = checkpoint_integer(record, "next unwritten", 0);
  return ORR_OK;
}

orr_status job_follow_stage(job *self, const char *part, checkpoint *state) {
  workspace *work = &self->work;
  const char *own = part ? path_join(work, self->previous_stage, part) : NULL;
  const char *path = path_join(work, own && path_exists(own) ? own : self->previous_stage, FOLDER_CHECKPOINT);
  const orr_network *network = self->options.network;
  const char *fault = orr_leads(network) ? checkpoint_read(state, path) : NULL;
  if (fault) workspace_fail(work, ORR_BAD_INPUT, "it starts from %s, which cannot be used: %s", path, fault);
  ORR_TRY(follow_verdict(network, work));
  if (network) checkpoint_broadcast(state, network);
  self->options.state = state;
  self->options.forgotten_kinds = ~0U;
  saved_state atoms; /* set-up refuses those of another system */
  if (saved_state_find(state, &atoms) && atoms.atom_count == job_system(self)->atom_count)
    saved_change_masses(&atoms, self->previous_masses, job_system(self)->mass);
  return ORR_OK;
}

/* NULL if the file is this run's, or else why not. */
static const char *read_own(job *self, const char *name, checkpoint *into) {
  const char *path = folder_file(&self->folder, name), *fault = checkpoint_read(into, path);
  if (!fault && checkpoint_integer(into, "settings", 0) != fingerprint(&self->folder)) fault = "it is another run's";
  if (fault) fault = workspace_format(&self->work, "%s cannot be used: %s", path, fault);
  if (fault) checkpoint_clear(into);
  return fault;
}

/* A run's last step need not be one at which lists are made anew. A longer run then passes it without a break. */
static bool keeps_bits(const job *self, const checkpoint *saved) {
  const int64_t step = checkpoint_integer(saved, "step", 0);
  return step % ORR_CHECKPOINT_STEPS == 0 || step == self->run.first_step || step == job_last_step(self);
}

static orr_status choose_checkpoint(job *self) {
  run_folder *folder = &self->folder;
  const char *fault = read_own(self, FOLDER_CHECKPOINT, &self->saved);
  const bool is_past_end = checkpoint_integer(&self->saved, "step", 0) > job_last_step(self);
  if (fault || (!is_past_end && !keeps_bits(self, &self->saved))) {
    checkpoint previous = {0};
    const char *previous_fault = read_own(self, FOLDER_PREVIOUS_CHECKPOINT, &previous);
    if (fault && previous_fault)
      return workspace_fail(&self->work, ORR_BAD_INPUT, "the run cannot go on. %s; and %s. %s", fault, previous_fault,
                            folder->remedy);
    self->falls_back = !previous_fault;
    if (self->falls_back) checkpoint_clear(&self->saved), self->saved = previous;
    if (fault && path_exists(folder_file(folder, FOLDER_CHECKPOINT)))
      journal_say(&self->talk, "%s. Falling back to the previous checkpoint", fault);
  }
  const int64_t step = checkpoint_integer(&self->saved, "step", 0);
  if (step > job_last_step(self))
    return workspace_fail(
        &self->work, ORR_BAD_INPUT,
        "%s holds a run that has reached step %" PRId64 ", but run.%s now ends it at step %" PRId64 ". %s",
        folder->path, step, self->run.duration ? "duration" : "steps", job_last_step(self), folder->remedy);
  return streams_check(&self->streams, &self->saved);
}

orr_status job_find_checkpoint(job *self) {
  const orr_network *network = self->options.network;
  if (orr_leads(network)) choose_checkpoint(self);
  ORR_TRY(follow_verdict(network, &self->work));
  if (network) checkpoint_broadcast(&self->saved, network);
  self->options.state = &self->saved;
  self->options.resumes = true;
  return ORR_OK;
}

/* The newer checkpoint goes before the files are cut, since it would no longer match them. */
orr_status job_cut_back(job *self) {
  run_folder *folder = &self->folder;
  const char *newest = folder_file(folder, FOLDER_CHECKPOINT);
  if (self->falls_back && rename(folder_file(folder, FOLDER_PREVIOUS_CHECKPOINT), newest) != 0)
    return workspace_fail(&self->work, ORR_FAILED, "cannot write %s: %s", newest, strerror(errno));
  if (orr_leads(folder->network)) ORR_TRY(streams_cut_back(&self->streams, &self->saved));
  for (const job_output *output = self->outputs; output; output = output->next)
    if (output->interface->resume && job_calls_output(self, output))
      ORR_TRY(job_check(self, output->interface->resume(sim_self(output->context), output->context)));
  self->checkpoint_step = self->step;
  self->next_unwritten = self->step + 1;
  self->has_minimized = true;
  if (checkpoint_find(&self->saved, "step"))
    journal_say(&self->talk, "continuing from the checkpoint at step %" PRId64, self->step);
  return streams_flush(&self->streams);
}
