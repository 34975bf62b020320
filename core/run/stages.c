/* stages.c: checks all the stages of a run, then runs each from the last checkpoint of the one before. */
#include "run/stages.h"

#include "config/paths.h"
#include "lua/protocol.h"
#include "network/ranks.h"
#include "run/stop.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
  workspace *work;
  job_options options;
  node *stages;
  run_folder folder;
  node *filled;                     /* the stages that have been loaded, with their defaults */
  const char *seed;                 /* the first stage's, for the others */
  uint64_t coordinates;             /* a checksum of the first stage's input */
  int replicas[MAX_STAGES];         /* of each stage */
  const node *unfinished;           /* the first such stage, or NULL */
  const double *masses[MAX_STAGES]; /* of each stage; shared with the stage before if they are the same */
} staged_run;

static const char *name_of(const node *stage) {
  return node_text(stage, "name");
}

/* Such a system may be too small to divide, and its result should not depend on the number of ranks. */
static bool ends_as_ensemble(const staged_run *run) {
  node *last = stage_document(run->work, run->stages->last);
  return node_get(last, "protocol") || strtod(node_text(node_get(last, "run"), "replicas") ?: "", NULL) > 1;
}

static orr_status load_stage(staged_run *run, const node *stage, job **loaded) {
  job_options options = run->options;
  if (ends_as_ensemble(run)) options.why_whole = "this stage leads to an ensemble";
  options.stream = name_of(stage);
  if (options.output) options.output = path_join(run->work, options.output, name_of(stage));
  job *self = *loaded = job_create(&options);
  self->folder.remedy = workspace_format(
      &self->work,
      "To run this stage again, move its folder and those of later stages away; --overwrite runs all again");
  node *document = stage_document(&self->work, stage);
  if (run->seed && !node_find(&self->work, document, "run.seed"))
    ORR_TRY(node_set(&self->work, document, "run.seed", node_scalar(&self->work, run->seed, &tree_defaults, 0)));
  ORR_TRY(job_load(self, document));
  return job_has_protocol(self) ? protocol_prepare(self) : ORR_OK;
}

static orr_status end_stage(staged_run *run, const node *stage, job *self) {
  if (self->work.error) workspace_fail(run->work, self->work.status, "stage %s: %s", name_of(stage), self->work.error);
  job_destroy(self);
  return run->work->status;
}

static void record_masses(staged_run *run, int index, const orr_system *system) {
  const size_t bytes = (size_t)system->atom_count * sizeof *system->mass;
  const bool are_new = index == 0 || memcmp(run->masses[index - 1], system->mass, bytes) != 0;
  run->masses[index] =
      are_new ? memcpy(workspace_allocate(run->work, bytes), system->mass, bytes) : run->masses[index - 1];
}

static orr_status record_stage(staged_run *run, const node *stage, job *self) {
  const orr_system *system = job_system(self);
  const uint64_t coordinates = XXH64(system->position, (size_t)system->atom_count * sizeof *system->position,
                                     XXH64(system->box, sizeof system->box, 0));
  if (stage == run->stages->first) run->coordinates = coordinates;
  if (coordinates != run->coordinates)
    return node_reject(&self->work, node_get(self->document, "system"),
                       "a stage goes on from the one before it, so its atoms, coordinates and box must be the first's");
  const node *seed = node_find(&self->work, self->document, "run.seed");
  if (seed && stage == run->stages->first) run->seed = workspace_format(run->work, "%s", seed->text);
  if (stage->next && node_get(self->document, "protocol"))
    return node_reject(&self->work, node_get(self->document, "protocol"), "only the last stage can have one");
  const int index = run->filled->count, replicas_before = index > 0 ? run->replicas[index - 1] : 1;
  if (replicas_before > 1 && self->run.replicas != replicas_before)
    return node_reject(&self->work, stage, "the stage before has %d replicas, so this one needs as many",
                       replicas_before);
  run->replicas[index] = (int)self->run.replicas;
  record_masses(run, index, system);

  node *filled = node_add_empty(run->work, run->filled, NULL, NODE_MAPPING);
  node_add(filled, "name", node_copy(run->work, node_get(stage, "name")));
  EACH_CHILD(section, self->document)
  node_add(filled, workspace_format(run->work, "%s", section->key), node_import(run->work, section));
  return ORR_OK;
}

static orr_status inspect_stage(staged_run *run, const node *stage, job *self) {
  ORR_TRY(job_inspect_folder(self));
  if (run->unfinished && self->folder.continues)
    return workspace_fail(
        &self->work, ORR_BAD_INPUT,
        "it has begun from the end of stage %s, so that stage cannot change or go on. Move %s and the "
        "folders of later stages away first",
        name_of(run->unfinished), self->folder.path);
  if (!run->unfinished && !self->is_already_done) run->unfinished = stage;
  return ORR_OK;
}

/* So that a mistake in the last stage shows before the first has run. */
static orr_status load_all(staged_run *run) {
  run->filled = node_new(run->work, NODE_LIST, &tree_defaults, 0);
  EACH_CHILD(stage, run->stages) {
    job *self;
    if (load_stage(run, stage, &self) == ORR_OK && record_stage(run, stage, self) == ORR_OK && run->folder.continues)
      inspect_stage(run, stage, self);
    ORR_TRY(end_stage(run, stage, self));
  }
  return ORR_OK;
}

static node *filled_file(const staged_run *run) {
  node *document = node_new(run->work, NODE_MAPPING, &tree_defaults, 0);
  node_add(document, "stages", run->filled);
  return document;
}

orr_status stages_check(workspace *work, const job_options *options, node *stages, node **filled) {
  staged_run run = {.work = work, .options = *options, .stages = stages};
  ORR_TRY(load_all(&run));
  *filled = filled_file(&run);
  return ORR_OK;
}

/* Stages that have not begun may be added, renamed or taken out. */
static orr_status check_order(staged_run *run) {
  const node *earlier = run->folder.continues ? node_get(run->folder.earlier, "stages") : NULL;
  const node *stage = run->stages->first;
  const char *changed = NULL;
  for (const node *name = earlier ? earlier->first : NULL; name && name->text; name = name->next) {
    if (!changed && (!stage || !node_is(name, name_of(stage)))) changed = stage ? name_of(stage) : "nothing";
    const char *path = folder_file(&run->folder, name->text);
    if (changed && folder_peek(run->work, path))
      return node_reject(run->work, run->stages,
                         "the stage %s has begun, but %s now comes in its place or before it. Move %s away, or add "
                         "--overwrite to run all again",
                         name->text, changed, path);
    stage = stage ? stage->next : NULL;
  }
  return ORR_OK;
}

static orr_status inspect_folder(staged_run *run) {
  workspace *work = run->work;
  run_folder *folder = &run->folder;
  node *names = node_add_empty(work, folder->notes, "stages", NODE_LIST);
  EACH_CHILD(stage, run->stages) {
    node_add(names, NULL, node_copy(work, node_get(stage, "name")));
    folder_claim(folder, name_of(stage));
  }
  node_add(folder->settings, "stages", node_scalar(work, "given", run->stages->source, 0));
  ORR_TRY(folder_inspect(folder));
  /* A folder that does not continue is moved aside with its stages, whose seeds must not be taken up. */
  run->options.overwrite = !folder->continues;
  if (orr_leads(folder->network)) check_order(run);
  return follow_verdict(folder->network, work);
}

static const char *end_of(const staged_run *run, const node *stage) {
  return path_join(run->work, folder_file(&run->folder, name_of(stage)), FOLDER_CHECKPOINT);
}

/* Whether a finished stage must make its last checkpoint again, for the next to start from. */
static bool has_lost_its_end(const staged_run *run, const node *stage) {
  const node *next = stage->next;
  if (!next || next != run->unfinished || folder_peek(run->work, folder_file(&run->folder, name_of(next))))
    return false;
  checkpoint end = {0};
  const bool is_lost = checkpoint_read(&end, end_of(run, stage)) != NULL;
  checkpoint_clear(&end);
  return is_lost;
}

static bool leader_finds(const staged_run *run, bool holds) {
  follow_leader(run->folder.network, &holds, sizeof holds);
  return holds;
}

static orr_status conduct_plain_stage(job *self) {
  if (self->previous_stage && !self->folder.continues) ORR_TRY(job_follow_stage(self, NULL, &self->saved));
  return job_conduct(self);
}

static orr_status conduct_stage(staged_run *run, const node *stage, const node *previous, int index, job *self) {
  ORR_TRY(job_inspect_folder(self));
  if (previous) self->previous_stage = folder_file(&run->folder, name_of(previous));
  if (previous) self->previous_masses = run->masses[index - 1];
  self->follows_replicas = previous && run->replicas[index - 1] > 1;
  if (self->is_already_done) self->folder.state = RUN_UNFINISHED; /* see has_lost_its_end */
  journal_say(&self->talk, "stage %s", name_of(stage));
  if (job_has_protocol(self)) return protocol_conduct(self);
  if (!self->options.network || !self->options.why_whole) return conduct_plain_stage(self);
  if (job_part_from_ranks(self)) conduct_plain_stage(self);
  return ranks_agree(&self->work);
}

static orr_status run_stage(staged_run *run, const node *stage, const node *previous, int index) {
  job *self;
  if (load_stage(run, stage, &self) == ORR_OK) conduct_stage(run, stage, previous, index, self);
  return end_stage(run, stage, self);
}

static orr_status run_all(staged_run *run, bool *has_run) {
  ORR_TRY(inspect_folder(run));
  ORR_TRY(load_all(run));
  if (!run->folder.continues) run->unfinished = run->stages->first;
  if (!run->unfinished && run->folder.state == RUN_FINISHED) return ORR_OK;
  *has_run = true;
  ORR_TRY(folder_take(&run->folder));
  ORR_TRY(folder_open(&run->folder));
  if (run->folder.set_aside) fprintf(stderr, "moved the earlier run to %s\n", run->folder.set_aside);
  ORR_TRY(folder_write(&run->folder, FOLDER_SETTINGS, filled_file(run)));
  ORR_TRY(folder_mark(&run->folder, RUN_UNFINISHED));
  run->options.overwrite = false;
  const orr_network *network = run->folder.network;
  const node *previous = NULL;
  bool has_begun = false;
  int index = 0;
  EACH_CHILD(stage, run->stages) {
    if (has_begun && (stop_is_signalled_anywhere(network) || leader_finds(run, stop_time_is_short(0))))
      return workspace_fail(run->work, ORR_STOPPED, "stopped %s before stage %s; the same command continues the run",
                            stop_cause(), name_of(stage));
    has_begun |= stage == run->unfinished || leader_finds(run, orr_leads(network) && has_lost_its_end(run, stage));
    if (has_begun) ORR_TRY(run_stage(run, stage, previous, index));
    previous = stage, index++;
  }
  return folder_mark(&run->folder, RUN_FINISHED);
}

orr_status stages_run(workspace *work, const job_options *options, node *stages, bool *has_run) {
  staged_run run = {work, *options, stages,
                    .folder = folder_make(work, options->output, options->overwrite, options->network)};
  *has_run = false;
  run_all(&run, has_run);
  folder_unlock(&run.folder);
  return work->status;
}
