/* trade.c: which jobs can trade, and what goes with a job to another rank. */
#include "run/trade.h"

#include <string.h>
#include <xxhash.h>

static uint64_t hash_text(const char *text, uint64_t hash) {
  return XXH64(text ?: "", text ? strlen(text) + 1 : 0, hash);
}

/* Of a schedule only its form counts, since one that moves has other operations. */
static uint64_t hash_settings(const orr_sim *sim, const node *value, uint64_t hash) {
  hash = XXH64(&value->kind, sizeof value->kind, hash_text(value->key, hash));
  if (value->key && sim_tunes(sim, value->parent, value->key)) return hash;
  EACH_CHILD(child, value) hash = hash_settings(sim, child, hash);
  return hash_text(value->meaning ?: value->text, hash);
}

/* A job finds it before its first trade, while its document holds the origins of its simulation. */
static uint64_t find_likeness(const job *self) {
  const int64_t facts[] = {self->options.is_double, self->folder.path != NULL, self->run.first_step};
  uint64_t hash = hash_text(sim_plugin(self->sim, 0)->name, XXH64(facts, sizeof facts, 0));
  EACH_CHILD(section, self->document) {
    if (strcmp(section->key, "run") != 0) hash = hash_settings(self->sim, section, hash);
  }
  return hash;
}

/* At the first step, dynamics may yet start anew, at the temperature of the simulation's maker. */
uint64_t job_kinship(job *self) {
  if (!self->has_begun || self->step <= self->run.first_step || !sim_can_trade(self->sim)) return 0;
  if (!self->likeness) self->likeness = find_likeness(self);
  return XXH64(&self->step, sizeof self->step, self->likeness) | 1;
}

static void give_simulation(job *to, const job *from) {
  to->sim = from->sim, to->maker = from->maker, to->plugins = from->plugins;
  to->outputs = from->outputs, to->likeness = from->likeness;
  sim_serve(to->sim, to);
}

static void exchange_simulations(job *a, job *b) {
  const job former_a = *a;
  give_simulation(a, b);
  give_simulation(b, &former_a);
}

static orr_status save_tuning(job *self, checkpoint *to) {
  ORR_TRY(job_flush(self));
  return job_check(self, sim_save_tuning(self->sim, to));
}

static orr_status trade_with(job *a, job *b, checkpoint tunings[2], double velocity_scale) {
  ORR_TRY(save_tuning(a, &tunings[0]));
  ORR_TRY(save_tuning(b, &tunings[1]));
  exchange_simulations(a, b);
  const orr_status of_a = job_check(a, sim_retune(a->sim, &tunings[0], 1 / velocity_scale));
  return job_check(b, sim_retune(b->sim, &tunings[1], velocity_scale)) ?: of_a;
}

orr_status jobs_trade(job *a, job *b, double velocity_scale) {
  checkpoint tunings[2] = {0};
  const orr_status status = trade_with(a, b, tunings, velocity_scale);
  checkpoint_clear(&tunings[0]), checkpoint_clear(&tunings[1]);
  return status;
}

/* The plain values that travel. Only ranks of one program read them, so they go as bytes. */
/* clang-format off */
#define EACH_VALUE(X)                                                                                                 \
  X(options.is_quiet) X(options.is_derived) X(options.is_steered) X(options.is_in_phases) X(talk.is_quiet) X(run)      \
  X(timestep) X(folder.state) X(folder.progress.step) X(folder.progress.last_step) X(folder.progress.steps)           \
  X(folder.progress.seconds) X(checkpoint_step) X(has_begun) X(has_minimized) X(step) X(next_unwritten) X(steps_run)  \
  X(seconds) X(seconds_per_step) X(temperature) X(density)
/* clang-format on */
#define PACK(member)                                                                                  \
  memcpy(checkpoint_add(numbers, #member, FIELD_INT32, (sizeof self->member + 3) / 4), &self->member, \
         sizeof self->member);
#define UNPACK(member) memcpy(&self->member, checkpoint_find(numbers, #member)->values, sizeof self->member);

orr_status job_leave(job *self, job_papers *papers) {
  run_folder *folder = &self->folder;
  checkpoint *numbers = papers->numbers;
  ORR_TRY(save_tuning(self, numbers));
  EACH_VALUE(PACK)
  if (self->options.stream) checkpoint_add_text(numbers, "stream", self->options.stream);
  if (folder->path) checkpoint_add_text(numbers, "folder", folder->path);
  if (folder->path) checkpoint_add_text(numbers, "device", folder->progress.device);
  *papers = (job_papers){numbers, {self->document, folder->files, folder->settings, folder->notes}};
  self->has_begun = folder->is_open = false;
  streams_hand_over(&self->streams, numbers);
  if (!journal_close(&self->talk)) workspace_fail(&self->work, ORR_FAILED, "cannot write the log in %s", folder->path);
  folder_unlock(folder);
  ORR_TRY(self->work.status);
  workspace_fail(&self->work, ORR_FAILED, "the simulation was lost in a swap that failed");
  return ORR_OK;
}

job *job_expect(const job *host, const checkpoint *numbers) {
  job_options options = host->options;
  options.output = checkpoint_text(numbers, "folder"), options.stream = checkpoint_text(numbers, "stream");
  return job_create(&options);
}

static orr_status reopen_files(job *self, const checkpoint *numbers) {
  self->folder.progress.device = workspace_format(&self->work, "%s", checkpoint_text(numbers, "device"));
  ORR_TRY(folder_reopen(&self->folder));
  ORR_TRY(job_open_log(self));
  ORR_TRY(streams_check(&self->streams, numbers));
  return streams_cut_back(&self->streams, numbers);
}

orr_status job_arrive(job *self, job *host, const job_papers *papers, double velocity_scale) {
  const checkpoint *numbers = papers->numbers;
  run_folder *folder = &self->folder;
  EACH_VALUE(UNPACK)
  self->document = papers->trees[0];
  folder->files = papers->trees[1], folder->settings = papers->trees[2], folder->notes = papers->trees[3];
  self->remembering = host->remembering, self->checkpointing = host->checkpointing; /* by this machine's clock */
  exchange_simulations(self, host);
  job_destroy(host);
  /* Closing a job that has not fully arrived would spoil its files. */
  self->has_begun = (!folder->path || reopen_files(self, numbers) == ORR_OK) &&
                    job_check(self, sim_retune(self->sim, numbers, velocity_scale)) == ORR_OK;
  return self->work.status;
}
