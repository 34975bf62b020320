/* begin.c: a job takes its folder, and records what run it is. */
#include "run/job.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static void add_setting(job *self, const char *key, const char *text) {
  node_add(self->folder.settings, key, node_scalar(&self->work, text, &tree_defaults, 0));
}

/* An input counts by its contents, so that a project can be moved and an edited file is noticed. */
static orr_status add_file_setting(job *self, const char *key, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) return workspace_fail(&self->work, ORR_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
  XXH64_state_t state;
  XXH64_reset(&state, 0);
  char block[1 << 16];
  while (!feof(file) && !ferror(file)) XXH64_update(&state, block, fread(block, 1, sizeof block, file));
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return workspace_fail(&self->work, ORR_BAD_INPUT, "cannot read %s: %s", path, strerror(error));
  add_setting(self, key, workspace_format(&self->work, "a file with checksum %016" PRIx64, XXH64_digest(&state)));
  return ORR_OK;
}

static orr_status add_settings(job *self, const node *value) {
  EACH_CHILD(child, value) ORR_TRY(add_settings(self, child));
  if (value->kind != NODE_SCALAR) return ORR_OK;
  const char *key = node_path(&self->work, value);
  if (value->is_input_file) return add_file_setting(self, key, value->text);
  add_setting(self, key, value->meaning ? value->meaning : value->text);
  return ORR_OK;
}

static orr_status describe_run(job *self) {
  run_folder *folder = &self->folder;
  if (folder->settings) return ORR_OK;
  node_add(folder->files, NULL, node_scalar(&self->work, FOLDER_LOG, &tree_defaults, 0));
  node_add(folder->files, NULL, node_scalar(&self->work, FOLDER_SETTINGS, &tree_defaults, 0));
  folder->settings = node_new(&self->work, NODE_MAPPING, &tree_defaults, 0);
  add_setting(self, "--precision", self->options.is_double ? "double" : "mixed");
  if (self->options.script) ORR_TRY(add_file_setting(self, "the script", self->options.script));
  ORR_TRY(add_settings(self, self->document));
  if (folder->settings->count <= TREE_MAX_CHILDREN) return ORR_OK;
  return node_reject(&self->work, self->document, "a run can have at most %d settings", TREE_MAX_CHILDREN);
}

orr_status job_inspect_folder(job *self) {
  ORR_TRY(describe_run(self));
  return folder_inspect(&self->folder);
}

static orr_status open_folder(job *self) {
  run_folder *folder = &self->folder;
  ORR_TRY(describe_run(self));
  ORR_TRY(folder_open(folder));
  if (folder->is_already_done) return ORR_OK;
  FILE *log;
  ORR_TRY(folder_create(folder, FOLDER_LOG, &log));
  fputs("orrery " ORRERY_VERSION "\n", log);
  journal_attach(&self->talk, log);
  if (folder->set_aside) journal_say(&self->talk, "moved the earlier run to %s", folder->set_aside);
  return folder_write(folder, FOLDER_SETTINGS, self->document);
}

orr_status job_begin(job *self) {
  if (self->has_begun) return ORR_OK;
  if (self->folder.path) ORR_TRY(open_folder(self));
  if (self->folder.is_already_done) return ORR_OK;
  self->has_begun = true;
  for (job_output *output = self->outputs; output; output = output->next)
    output->period = output->interface->period ? output->interface->period(sim_self(output->context)) : 0;
  if (!isnan(self->timestep))
    journal_say(&self->talk, "dynamics: %s with steps of %g fs; seed %" PRId64,
                node_text(node_get(self->document, "integrator"), "type"), 1000 * self->timestep, self->run.seed);
  return ORR_OK;
}

void job_say_already_done(job *self) {
  journal_say(&self->talk, "this run is already finished, in %s; --overwrite runs it again", self->folder.path);
}
