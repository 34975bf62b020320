/* begin.c: a job takes its folder, and records what run it is. */
#include "run/checksum.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* From the run file. With the others, they must fit in a mapping that can be read back. */
enum { MAX_SETTINGS = TREE_MAX_CHILDREN - 3 };

static const tree_source given = {.name = "the run"};

static void add_setting(job *self, const char *key, const char *text, const tree_source *source) {
  node_add(self->folder.settings, key, node_scalar(&self->work, text, source, 0));
}

static orr_status add_checksum(job *self, const char *key, const node *value) {
  uint64_t checksum = 0;
  ORR_TRY(checksum_settings(self, value, false, &checksum));
  add_setting(self, key,
              workspace_format(&self->work, "%s with checksum %016" PRIx64, value->is_input_file ? "a file" : "a set",
                               checksum),
              &given);
  return ORR_OK;
}

static int count_values(const node *value) {
  int count = value->kind == NODE_SCALAR;
  EACH_CHILD(child, value) count += count_values(child);
  return count;
}

/* What a script does with a length is unknown, so there it is a setting like any other. */
static bool may_change(const job *self, const char *key) {
  if (strcmp(key, "checkpoint") == 0) return true;
  return !self->options.script &&
         (strcmp(key, "run.steps") == 0 || strcmp(key, "run.duration") == 0 || strcmp(key, "protocol.duration") == 0);
}

/* A part that would take more than its share of `room` settings counts as one. */
static orr_status add_settings(job *self, const node *value, int room) {
  const char *key = node_path(&self->work, value);
  if (may_change(self, key)) return ORR_OK;
  if (value->is_input_file || value->count > room) return add_checksum(self, key, value);
  if (value->kind == NODE_SCALAR) add_setting(self, key, meaning_of(value), value->source);
  const int share = value->count && count_values(value) > room ? room / value->count : room;
  EACH_CHILD(child, value) ORR_TRY(add_settings(self, child, share));
  return ORR_OK;
}

static bool names_file(const node *value, const char *path) {
  EACH_CHILD(child, value) {
    if (names_file(child, path)) return true;
  }
  return value->is_input_file && node_is(value, path);
}

static orr_status add_other_inputs(job *self) {
  node *others = node_new(&self->work, NODE_LIST, &tree_defaults, 0);
  EACH_CHILD(input, self->inputs) {
    if (!names_file(self->document, input->text))
      node_add(others, NULL, node_copy(&self->work, input))->is_input_file = true;
  }
  if (others->count) ORR_TRY(add_checksum(self, "the included files", others));
  const node script = {.text = self->options.script, .is_input_file = true};
  return script.text ? add_checksum(self, "the script", &script) : ORR_OK;
}

orr_status job_describe(job *self) {
  if (self->folder.settings->count || !orr_leads(self->options.network)) return ORR_OK;
  add_setting(self, "--precision", self->options.is_double ? "double" : "mixed", &given);
  if (self->options.is_derived) return ORR_OK;
  ORR_TRY(add_settings(self, self->document, MAX_SETTINGS));
  return add_other_inputs(self);
}

static orr_status judge_earlier(job *self) {
  const run_folder *folder = &self->folder;
  if (self->options.is_steered) return ORR_OK;
  const bool has_this_length = self->options.script || folder->progress.last_step == job_last_step(self);
  self->is_already_done = folder->continues && folder->state == RUN_FINISHED && has_this_length;
  if (!folder->continues || self->is_already_done || !(self->options.script || job_has_protocol(self))) return ORR_OK;
  if (!orr_leads(folder->network) || node_get(folder->earlier, "has_phases")) return ORR_OK;
  return workspace_fail(&self->work, ORR_BAD_INPUT,
                        "%s holds an unfinished run, and a script with no phases (orrery.phase) cannot be continued; a "
                        "new run can take a "
                        "simulation's " FOLDER_CHECKPOINT " as its coordinates. %s",
                        folder->path, folder->remedy);
}

orr_status job_inspect_folder(job *self) {
  ORR_TRY(job_describe(self));
  ORR_TRY(folder_inspect(&self->folder));
  judge_earlier(self);
  ORR_TRY(follow_verdict(self->options.network, &self->work));
  if (job_has_protocol(self)) self->options.network = self->folder.network = NULL;
  return ORR_OK;
}

/* Every run has a minimizer and a constraint solver, needed or not. */
static bool is_idle(const job *self, const orr_plugin *plugin) {
  const int32_t *starts, *atoms;
  if (plugin->kind == ORR_MINIMIZER) return !self->run.minimize;
  return plugin->kind == ORR_CONSTRAINTS && sim_host.groups(sim_context(self->sim), &starts, &atoms) == 0;
}

/* For the report, which so needs to load no plugin that a folder names. */
static void note_citations(job *self) {
  node *notes = self->folder.notes;
  node *citations = node_get(notes, "citations") ?: node_add_empty(&self->work, notes, "citations", NODE_MAPPING);
  const orr_plugin *plugin;
  for (int i = 0; (plugin = sim_plugin(self->sim, i)); i++)
    if (plugin->citation && !is_idle(self, plugin) && !node_get(citations, plugin->name))
      node_add_text(&self->work, citations, plugin->name, plugin->citation);
}

orr_status job_open_log(job *self) {
  FILE *log = fopen(folder_file(&self->folder, FOLDER_LOG), "ae");
  if (!log)
    return workspace_fail(&self->work, ORR_FAILED, "cannot write the log in %s: %s", self->folder.path,
                          strerror(errno));
  if (!self->has_begun) fputs("orrery " ORRERY_VERSION "\n", log);
  journal_attach(&self->talk, log);
  return ORR_OK;
}

static orr_status open_folder(job *self) {
  run_folder *folder = &self->folder;
  ORR_TRY(job_describe(self));
  ORR_TRY(folder_take(folder));
  ORR_TRY(judge_earlier(self));
  if (self->is_already_done) return ORR_OK;
  if (folder->continues && !self->options.resumes && !self->options.is_steered)
    return workspace_fail(&self->work, ORR_BAD_INPUT, "another run has just used %s", folder->path);
  folder->progress.step = self->step;
  folder->progress.last_step = job_last_step(self);
  const char *description = sim_host.target(sim_context(self->sim))->description; /* empty if it was never set up */
  folder->progress.device = workspace_format(&self->work, "%s", *description ? description : self->options.device);
  note_citations(self);
  ORR_TRY(folder_open(folder));
  if (orr_leads(folder->network)) ORR_TRY(job_open_log(self));
  if (folder->set_aside) journal_say(&self->talk, "moved the earlier run to %s", folder->set_aside);
  ORR_TRY(folder_write(folder, FOLDER_SETTINGS, self->document));
  return folder->continues && self->options.resumes ? job_cut_back(self) : ORR_OK;
}

orr_status job_begin(job *self) {
  if (self->has_begun) return ORR_OK;
  if (self->folder.path) ORR_TRY(open_folder(self));
  if (self->is_already_done) return ORR_OK;
  self->has_begun = true;
  self->checkpointing.ended = wall_clock();
  for (job_output *output = self->outputs; output; output = output->next)
    output->period = output->interface->period ? output->interface->period(sim_self(output->context)) : 0;
  if (!isnan(self->timestep))
    journal_say(&self->talk, "dynamics: %s with steps of %g fs; seed %" PRId64,
                node_text(node_get(self->document, "integrator"), "type"), 1000 * self->timestep, self->run.seed);
  return ORR_OK;
}

void say_already_done(const char *folder) {
  fprintf(stderr,
          "this run is already finished, in %s; a longer run.duration extends it, and --overwrite runs it again\n",
          folder);
}
