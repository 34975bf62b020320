/* run_file.c: the commands that take a run file. */
#include "cli/cli.h"

#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/protocol.h"
#include "lua/script.h"
#include "network/ranks.h"
#include "run/stages.h"
#include "run/stop.h"

static orr_status use_job(job *self, const command_line *line, const node *document) {
  ORR_TRY(job_load(self, node_copy(&self->work, document)));
  if (line->options.purpose == JOB_ENERGY) return job_part_from_ranks(self) ? command_energy(self, line) : ORR_OK;
  if (job_has_protocol(self)) ORR_TRY(protocol_prepare(self));
  if (line->options.purpose == JOB_CHECK) {
    if (orr_leads(ranks_network())) tree_print(self->document, stdout); /* main checks the stream */
    return ORR_OK;
  }
  ORR_TRY(job_inspect_folder(self));
  if (self->is_already_done) return ORR_OK;
  if (job_has_protocol(self)) return protocol_conduct(self);
  return job_part_from_ranks(self) ? job_conduct(self) : ORR_OK;
}

static orr_status use_whole(workspace *work, const command_line *line, node *document, bool *has_run) {
  job *self = job_create(&line->options);
  use_job(self, line, document);
  if (self->work.error) workspace_fail(work, self->work.status, "%s", self->work.error);
  *has_run = !self->is_already_done;
  job_destroy(self);
  return work->status;
}

static orr_status use_stages(workspace *work, const command_line *line, node *document, bool *has_run) {
  node *stages, *filled;
  ORR_TRY(stages_expand(work, document, &stages));
  if (line->options.purpose == JOB_RUN) return stages_run(work, &line->options, stages, has_run);
  if (line->options.purpose == JOB_ENERGY) return use_whole(work, line, stage_document(work, stages->first), has_run);
  ORR_TRY(stages_check(work, &line->options, stages, &filled));
  if (orr_leads(ranks_network())) tree_print(filled, stdout);
  return ORR_OK;
}

/* A run that is done does not fail for want of its report. */
static void leave_report(const char *folder) {
  workspace scratch = {0};
  if (folder_peek(&scratch, folder) && write_report(&scratch, folder) != ORR_OK)
    fprintf(stderr, "warning: no report was written: %s\n", scratch.error);
  workspace_free(&scratch);
}

static orr_status use_script(workspace *work, const command_line *line) {
  if (line->options.purpose != JOB_RUN)
    return workspace_fail(work, ORR_BAD_INPUT, "%s: only `orrery run` takes a Lua script", line->file);
  return script_run(work, line->file, &line->options, line->override_count, line->overrides);
}

static orr_status read_run_file(workspace *work, const char *path, node **document) {
  if (tree_read(work, path, false, document) == ORR_OK) return ORR_OK;
  if (path_exists(path) && !path_has_suffix(path, ".yaml") && !path_has_suffix(path, ".yml"))
    work->error = workspace_format(
        work, "%s\nA run file in YAML is expected here; it names the topology and the coordinates.", work->error);
  return work->status;
}

static orr_status use_run_file(workspace *work, const command_line *line, bool *has_run) {
  node *document;
  ORR_TRY(read_run_file(work, line->file, &document));
  for (int i = 0; i < line->override_count; i++)
    ORR_TRY(tree_override(work, document, line->overrides[i], document->source->folder));
  return (node_get(document, "stages") ? use_stages : use_whole)(work, line, document, has_run);
}

orr_status command_run_file(workspace *work, job_purpose purpose, int count, char **words) {
  command_line line;
  ORR_TRY(parse_arguments(work, purpose, count, words, &line));
  if (purpose == JOB_RUN) stop_catch_signals();
  if (line.max_time > 0) stop_set_time_limit(line.max_time);
  bool has_run = true;
  const bool is_script = path_has_suffix(line.file, ".lua");
  if (!is_script) line.options.network = ranks_network();
  const orr_status status = is_script ? use_script(work, &line) : use_run_file(work, &line, &has_run);
  if (status == ORR_STOPPED && line.options.overwrite)
    work->error = workspace_format(work, "%s if you leave out --overwrite", work->error);
  ORR_TRY(status);
  if (!orr_leads(ranks_network())) return ORR_OK;
  if (!has_run) say_already_done(line.options.output);
  if (purpose == JOB_RUN && (has_run || !path_exists(path_join(work, line.options.output, FOLDER_REPORT))))
    leave_report(line.options.output);
  return ORR_OK;
}
