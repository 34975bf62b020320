/* trade.c: which jobs can trade, and what goes with a job to another rank. */
#include "run/trade.h"

#include "run/checksum.h"

#include <string.h>
#include <xxhash.h>

orr_status job_note_fixed_settings(job *self) {
  EACH_CHILD(section, self->document) {
    if (strcmp(section->key, "run") != 0) ORR_TRY(checksum_settings(self, section, true, &self->fixed_settings));
  }
  EACH_CHILD(input, self->inputs) {
    const node file = {.text = input->text, .is_input_file = true};
    ORR_TRY(checksum_settings(self, &file, false, &self->fixed_settings));
  }
  return ORR_OK;
}

/* At the first step, dynamics may yet start anew, at the temperature of the simulation's maker. */
uint64_t job_kinship(const job *self) {
  if (!self->has_begun || self->step <= self->run.first_step || !sim_can_trade(self->sim)) return 0;
  const char *device = sim_plugin(self->sim, 0)->name;
  const int64_t facts[] = {self->options.is_double, self->folder.path != NULL, self->run.first_step, self->step};
  return XXH64(device, strlen(device), XXH64(facts, sizeof facts, self->fixed_settings)) | 1;
}

static void give_simulation(job *to, const job *from) {
  to->sim = from->sim, to->maker = from->maker, to->plugins = from->plugins;
  to->outputs = from->outputs, to->fixed_settings = from->fixed_settings;
  sim_serve(to->sim, to, &to->work);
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

/* Only ranks of one program read these, so they go as bytes. */
enum { RECORD_BYTES = sizeof(job) - offsetof(job, run) };

static void add_bytes(checkpoint *to, const char *name, const void *bytes, size_t size) {
  memcpy(checkpoint_add(to, name, FIELD_INT32, (size + 3) / 4), bytes, size);
}

static const void *bytes_of(const checkpoint *from, const char *name) {
  return checkpoint_find(from, name)->values;
}

orr_status job_leave(job *self, job_papers *papers) {
  run_folder *folder = &self->folder;
  checkpoint *numbers = papers->numbers;
  ORR_TRY(save_tuning(self, numbers));
  add_bytes(numbers, "record", (const char *)self + offsetof(job, run), RECORD_BYTES);
  add_bytes(numbers, "options", &self->options, sizeof self->options);
  add_bytes(numbers, "progress", &folder->progress, sizeof folder->progress);
  checkpoint_add_integer(numbers, "state", folder->state);
  if (self->options.stream) checkpoint_add_text(numbers, "stream", self->options.stream);
  if (folder->path) checkpoint_add_text(numbers, "folder", folder->path);
  if (folder->path) checkpoint_add_text(numbers, "device", folder->progress.device);
  *papers = (job_papers){numbers, {self->document, folder->files, folder->settings, folder->notes}};
  self->has_begun = folder->is_open = false;
  streams_hand_over(&self->streams, numbers);
  if (!journal_close(&self->talk)) workspace_fail(&self->work, ORR_FAILED, "cannot write the log in %s", folder->path);
  folder_unlock(folder);
  return self->work.status;
}

job *job_expect(const job *host, const checkpoint *numbers) {
  job_options options = *(const job_options *)bytes_of(numbers, "options");
  options.device = host->options.device, options.threads = host->options.threads;
  options.script = host->options.script, options.state = NULL;
  options.output = checkpoint_text(numbers, "folder"), options.stream = checkpoint_text(numbers, "stream");
  return job_create(&options);
}

static orr_status reopen_files(job *self, const checkpoint *numbers) {
  self->folder.state = (run_state)checkpoint_integer(numbers, "state", 0);
  self->folder.progress = *(const run_progress *)bytes_of(numbers, "progress");
  self->folder.progress.device = workspace_format(&self->work, "%s", checkpoint_text(numbers, "device"));
  ORR_TRY(folder_reopen(&self->folder));
  ORR_TRY(job_open_log(self));
  return streams_cut_back(&self->streams, numbers);
}

orr_status job_arrive(job *self, job *host, const job_papers *papers, double velocity_scale) {
  const checkpoint *numbers = papers->numbers;
  run_folder *folder = &self->folder;
  memcpy((char *)self + offsetof(job, run), bytes_of(numbers, "record"), RECORD_BYTES);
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
