/* plugin_from.c: `orrery plugin new --from`, which turns an expression into C and its run file into one that uses it.
 */
#include "cli/plugin_new.h"

#include "config/paths.h"
#include "config/yaml_io.h"

#include <orrery/expression.h>
#include <stdlib.h>

/* "pair" for an item that acts on pairs. */
static const char *geometry_of(workspace *work, const node *item) {
  const char *plural = node_text(item, "acts_on");
  return plural && *plural ? workspace_format(work, "%.*s", (int)strlen(plural) - 1, plural) : "pair";
}

/* A file that holds one item alone gets the system of its geometry's template. */
static orr_status complete_run_file(workspace *work, node **document) {
  node *item = *document;
  if (!node_get(item, "energy")) return ORR_OK;
  const char *path =
      path_installed(work, workspace_format(work, "share/orrery/templates/%s/run.yaml", geometry_of(work, item)));
  if (!path_exists(path))
    return node_reject(work, item, "acts_on must be pairs, bonds, angles, dihedrals or positions");
  ORR_TRY(tree_read(work, path, true, document));
  node_remove(node_get(*document, "plugins"));
  node *own = node_find(work, *document, "forcefield.terms")->last, *rows = node_get(own, "per_term");
  if (rows && !node_get(item, "per_term")) node_add(item, "per_term", node_copy(work, rows));
  if (!node_get(item, "type")) node_add_text(work, item, "type", "expression");
  node_assign(own, item);
  return ORR_OK;
}

/* NULL after an error. */
static const orr_expression_writer *choose_writer(job *self, const char *path, const char *term) {
  const orr_expression_writer *first = sim_host.extension(sim_context(self->sim), ORR_EXPRESSION_WRITER);
  const char *names = NULL;
  for (const orr_expression_writer *writer = first; writer; writer = writer->next) {
    const node *name = node_get(writer->item->origin, "name");
    if (term ? node_is(name, term) : !first->next) return writer;
    names = workspace_join(&self->work, names, name ? name->text : "(one with no name)");
  }
  if (first)
    workspace_fail(&self->work, ORR_BAD_INPUT, "%s: choose an expression with --term NAME. The choices are: %s", path,
                   names);
  else
    workspace_fail(&self->work, ORR_BAD_INPUT, "%s: forcefield.terms has no item of the type expression", path);
  return NULL;
}

static void use_plugin(workspace *work, node *document, node *item, const char *name) {
  node_set(work, item, "type", node_scalar(work, name, &tree_defaults, 0));
  node_remove(node_get(item, "energy"));
  if (node_get(item, "acts_on")) node_remove(node_get(item, "acts_on"));
  node *listed = node_get(document, "plugins");
  if (!listed) listed = node_add_empty(work, document, "plugins", NODE_LIST);
  node_add_text(work, listed, NULL, workspace_format(work, "build/%s.so", name));
}

static orr_status add_run_file(workspace *work, project *made, const node *document) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  const bool is_printed = stream && tree_print(document, stream);
  if (stream && fclose(stream) == 0 && is_printed)
    project_add(made, "run.yaml", workspace_format(work, "%s", text));
  else
    workspace_fail(work, ORR_FAILED, "out of memory");
  free(text);
  return work->status;
}

/* Errors go to the job, and what lasts to `work`. */
static orr_status convert(job *self, workspace *work, project *made, const char *path, const char *term) {
  node *document;
  ORR_TRY(tree_read(&self->work, path, false, &document));
  ORR_TRY(complete_run_file(&self->work, &document));
  ORR_TRY(job_load(self, document));
  const orr_expression_writer *writer = choose_writer(self, path, term);
  if (!writer) return ORR_BAD_INPUT;
  const char *source;
  ORR_TRY(job_check(self, writer->write(writer, made->name, &source)));
  project_add(made, workspace_format(work, "%s.c", made->name), workspace_format(work, "%s", source));
  made->kind = geometry_of(work, writer->item->origin);
  use_plugin(&self->work, document, writer->item->origin, made->name);
  return add_run_file(work, made, document);
}

orr_status project_from_expression(workspace *work, project *made, const char *path, const char *term) {
  if (path_has_suffix(path, ".lua"))
    return workspace_fail(work, ORR_BAD_INPUT, "%s: --from takes YAML: a run file, or one item of forcefield.terms",
                          path);
  job *self = job_create(&(job_options){.purpose = JOB_CHECK, .device = "cpu", .threads = 1});
  convert(self, work, made, path, term);
  if (self->work.error) workspace_fail(work, self->work.status, "%s", self->work.error);
  job_destroy(self);
  return work->status;
}
