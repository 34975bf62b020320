/* blow_up.c: explains a failed step. That step has spoilt the state, but runs repeat bit for bit, so a second
 * simulation runs from the last saved state up to its beginning. */
#include "run/job.h"

#include <inttypes.h>
#include <math.h>

static orr_status replay(job *again, const job *failed) {
  workspace *work = &again->work;
  node *document = node_copy(work, failed->document), *outputs = node_new(work, NODE_LIST, &tree_defaults, 0);
  node *snapshot = node_add_empty(work, outputs, NULL, NODE_MAPPING);
  node_add_text(work, snapshot, "type", "coordinates");
  node_add_text(work, snapshot, "file", FOLDER_LAST_GOOD);
  ORR_TRY(node_set(work, document, "outputs", outputs));
  ORR_TRY(job_load(again, document));
  ORR_TRY(job_setup(again));
  return job_check(again, batch_advance((sim_batch){&again->sim, 1}, failed->step - again->step));
}

static const char *describe_culprit(job *again, workspace *work) {
  sim_culprit culprit;
  if (sim_blame(again->sim, &culprit) != ORR_OK || culprit.atoms[0] < 0) return "";
  orr_context *core = sim_context(again->sim);
  const char *first = sim_host.describe_atom(core, culprit.atoms[0]);
  if (isinf(culprit.forces[0]))
    return workspace_format(work, "\nThe largest force is from %s: beyond all range, on %s.", culprit.term, first);
  const char *second = culprit.atoms[1] < 0 ? ""
                                            : workspace_format(work, ", and %.3g on %s", culprit.forces[1],
                                                               sim_host.describe_atom(core, culprit.atoms[1]));
  return workspace_format(work, "\nThe largest force is from %s: %.3g kJ/mol/nm on %s%s.", culprit.term,
                          culprit.forces[0], first, second);
}

/* NULL after an error, which leaves the simulation of no use. */
static const char *write_last_good(job *again, workspace *work) {
  const job_output *output = again->outputs;
  orr_frame frame;
  if (sim_observe(again->sim, ORR_WANTS_POSITIONS, &frame) != ORR_OK) return NULL;
  const bool has_failed = job_calls_output(again, output) &&
                          output->interface->write(sim_self(output->context), output->context, &frame) != ORR_OK;
  if (holds_on_any_rank(again->options.network, has_failed)) return NULL;
  return workspace_format(work, "\nThe positions before step %" PRId64 " are in %s.", frame.step,
                          folder_file(&again->folder, FOLDER_LAST_GOOD));
}

void job_explain_failure(job *self) {
  if (!self->saved.fields) return;
  sim_destroy(self->sim); /* a GPU may have no room for both */
  self->sim = NULL;
  checkpoint_join(&self->saved, self->options.network);
  job_options options = self->options;
  options.state = &self->saved;
  options.resumes = options.is_replay = options.is_quiet = true;
  options.is_profiled = false;
  options.forgotten_kinds = 0;
  job *again = job_create(&options);
  if (replay(again, self) == ORR_OK) {
    const char *frame = write_last_good(again, &self->work);
    if (frame)
      self->work.error =
          workspace_format(&self->work, "%s.%s%s", self->work.error, describe_culprit(again, &self->work), frame);
  }
  job_destroy(again);
}
