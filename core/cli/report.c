/* report.c: a run's report.html, which scripts/report writes. Nothing here takes the folder's lock. */
#include "cli/cli.h"

#include "config/paths.h"
#include "config/yaml_io.h"
#include "lua/library.h"

#include <string.h>
#include <unistd.h>

static orr_status describe_folder(workspace *work, node *folder, const char *path, const char *name) {
  const char *status_path = path_join(work, path, FOLDER_STATUS);
  node_add_text(work, folder, "name", name);
  node_add_text(work, folder, "path", path);
  if (!path_exists(status_path)) return ORR_OK;
  node *status;
  ORR_TRY(tree_read(work, status_path, false, &status));
  if (!node_text(status, "state")) return workspace_fail(work, ORR_BAD_INPUT, "%s is not a run's status", status_path);
  node_add(folder, "status", status);
  const char *plots_path = path_join(work, path, "plots.yaml");
  if (!path_exists(plots_path)) return ORR_OK;
  node *plots;
  ORR_TRY(tree_read(work, plots_path, false, &plots));
  node_add(folder, "plots", plots);
  return ORR_OK;
}

/* Adds the subfolders that the folder's status lists under `key`. */
static orr_status describe_parts(workspace *work, node *folder, const char *key) {
  const node *status = node_get(folder, "status"), *names = status ? node_get(status, key) : NULL;
  if (!names) return ORR_OK;
  node *parts = node_add_empty(work, folder, key, NODE_LIST);
  EACH_CHILD(name, names) {
    if (!name->text) return node_reject(work, name, "expected the name of a folder");
    node *part = node_add_empty(work, parts, NULL, NODE_MAPPING);
    ORR_TRY(describe_folder(work, part, path_join(work, node_text(folder, "path"), name->text), name->text));
    if (!strcmp(key, "stages")) ORR_TRY(describe_parts(work, part, "simulations"));
  }
  return ORR_OK;
}

orr_status write_report(workspace *work, const char *folder) {
  const char *page = path_join(work, folder, FOLDER_REPORT);
  node *request = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  ORR_TRY(describe_folder(work, request, folder, basename(path_folder(work, path_absolute(work, page)))));
  if (!node_get(request, "status"))
    return workspace_fail(work, ORR_BAD_INPUT, "%s is not a run's folder: it has no " FOLDER_STATUS, folder);
  ORR_TRY(describe_parts(work, request, "stages"));
  ORR_TRY(describe_parts(work, request, "simulations"));
  node_add_text(work, request, "version", ORRERY_VERSION);
  node_add_text(work, request, "style", path_installed(work, "share/orrery/scripts/report/style.css"));
  node_add_text(work, request, "page", page);
  node_add_text(work, request, "draft",
                path_join(work, folder, workspace_format(work, ".%s.%ld", FOLDER_REPORT, (long)getpid())));
  const char *results[2];
  ORR_TRY(library_call(work, "report.main", request, ORR_FAILED, results));
  if (results[0]) fprintf(stderr, "the report lacks plots, because %s\n", results[0]);
  return ORR_OK;
}

orr_status command_report(workspace *work, int count, char **words) {
  if (count != 1 || words[0][0] == '-')
    return workspace_fail(work, ORR_BAD_INPUT, "`orrery report` takes one folder, such as run.out");
  ORR_TRY(write_report(work, words[0]));
  puts(path_join(work, words[0], FOLDER_REPORT));
  return ORR_OK;
}
