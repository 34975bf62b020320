/* folder.c: the rules of a run's folder. Nothing in it is deleted, and only the status is ever replaced. */
#include "run/folder.h"

#include "config/paths.h"
#include "config/yaml_io.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const state_names[] = {"not started", "unfinished", "finished"};
static const char remedy[] = "Add --overwrite to move it aside and start again, or choose another folder with --output";

static const char *inside(const run_folder *folder, const char *name) {
  return path_join(folder->work, folder->path, name);
}

static orr_status fail_on(const run_folder *folder, orr_status status, const char *action, const char *path) {
  return workspace_fail(folder->work, status, "cannot %s %s: %s", action, path, strerror(errno));
}

static bool is_plain_name(const char *name) {
  return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static bool is_numbered(const char *name, const char *prefix) {
  const size_t length = strlen(prefix);
  return strncmp(name, prefix, length) == 0 && !name[length + strspn(name + length, "0123456789")];
}

const char *folder_name_fault(const char *name) {
  if (!is_plain_name(name))
    return "outputs go in the run's folder, so give a name with no '/'; --output moves them all";
  const bool is_own = strcmp(name, FOLDER_LOG) == 0 || strcmp(name, FOLDER_SETTINGS) == 0 ||
                      strcmp(name, FOLDER_STATUS) == 0 || is_numbered(name, "previous-") ||
                      is_numbered(name, "simulation-");
  return is_own ? "the run keeps this name for its own files" : NULL;
}

/* A folder that is not there yet stays unlocked, as does one on a file system with no locks. */
static orr_status lock(run_folder *folder) {
  if (folder->is_locked) return ORR_OK;
  const int descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return errno == ENOENT ? ORR_OK : fail_on(folder, ORR_BAD_INPUT, "use the folder", folder->path);
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    return workspace_fail(folder->work, ORR_BAD_INPUT, "%s is in use by another run; choose another with --output",
                          folder->path);
  }
  folder->descriptor = descriptor;
  folder->is_locked = true;
  return ORR_OK;
}

void folder_unlock(run_folder *folder) {
  if (folder->is_locked) close(folder->descriptor);
  folder->is_locked = false;
}

static orr_status read_earlier(run_folder *folder) {
  const char *path = inside(folder, FOLDER_STATUS);
  folder->earlier = NULL;
  if (!path_exists(path)) return ORR_OK;
  ORR_TRY(tree_read(folder->work, path, false, &folder->earlier));
  const node *files = node_get(folder->earlier, "files"), *settings = node_get(folder->earlier, "settings");
  bool is_ours = node_text(folder->earlier, "state") && files && settings && settings->kind == NODE_MAPPING;
  if (is_ours) EACH_CHILD(name, files) is_ours &= name->text && is_plain_name(name->text);
  if (is_ours) return ORR_OK;
  return workspace_fail(folder->work, ORR_BAD_INPUT, "%s is not a run's status; move it, or use --output", path);
}

static const char *describe_change(workspace *work, const char *key, const char *was, const char *is) {
  if (was && is && strcmp(was, is) == 0) return NULL;
  return workspace_format(work, "%s was %s and is now %s", key, was ? was : "absent", is ? is : "absent");
}

/* NULL if there are none. */
static const char *list_changes(const run_folder *folder) {
  workspace *work = folder->work;
  const node *before = node_get(folder->earlier, "settings");
  const char *changes = NULL;
  EACH_CHILD(setting, folder->settings) {
    if (folder->seed_is_drawn && strcmp(setting->key, "run.seed") == 0) continue;
    const char *change = describe_change(work, setting->key, node_text(before, setting->key), setting->text);
    if (change) changes = workspace_join(work, changes, change);
  }
  EACH_CHILD(setting, before) {
    if (setting->text && !node_get(folder->settings, setting->key))
      changes = workspace_join(work, changes, describe_change(work, setting->key, setting->text, NULL));
  }
  return changes;
}

static orr_status judge_earlier(run_folder *folder) {
  const char *changes = list_changes(folder);
  if (changes)
    return workspace_fail(folder->work, ORR_BAD_INPUT, "%s holds a run with other settings: %s. %s", folder->path,
                          changes, remedy);
  folder->is_already_done = node_is(node_get(folder->earlier, "state"), state_names[RUN_FINISHED]);
  if (folder->is_already_done) return ORR_OK;
  return workspace_fail(folder->work, ORR_BAD_INPUT,
                        "%s holds an unfinished run, and continuing one is not supported yet. %s", folder->path,
                        remedy);
}

static bool earlier_owns(const run_folder *folder, const char *name) {
  if (!folder->earlier) return false;
  EACH_CHILD(owned, node_get(folder->earlier, "files")) {
    if (node_is(owned, name)) return true;
  }
  return false;
}

orr_status folder_inspect(run_folder *folder) {
  ORR_TRY(lock(folder));
  if (!folder->is_locked) return ORR_OK;
  ORR_TRY(read_earlier(folder));
  if (folder->earlier && !folder->overwrite &&
      !node_is(node_get(folder->earlier, "state"), state_names[RUN_NOT_STARTED]))
    return judge_earlier(folder);
  EACH_CHILD(name, folder->files) {
    if (path_exists(inside(folder, name->text)) && !earlier_owns(folder, name->text))
      return workspace_fail(folder->work, ORR_BAD_INPUT,
                            "%s is already there and is not from an earlier run; move it, or use --output",
                            inside(folder, name->text));
  }
  return ORR_OK;
}

static orr_status make_folders(const run_folder *folder, const char *path) {
  const char *parent = path_folder(folder->work, path);
  if (!path_exists(parent) && strcmp(parent, path) != 0) ORR_TRY(make_folders(folder, parent));
  return mkdir(path, 0777) == 0 || errno == EEXIST ? ORR_OK : fail_on(folder, ORR_BAD_INPUT, "make the folder", path);
}

static orr_status move_aside(const run_folder *folder, const char *name) {
  const char *from = inside(folder, name);
  if (rename(from, path_join(folder->work, folder->set_aside, name)) == 0 || errno == ENOENT) return ORR_OK;
  return fail_on(folder, ORR_FAILED, "move", from);
}

/* The status goes last, so that a move that is cut short can be made again. */
static orr_status set_earlier_aside(run_folder *folder) {
  for (int number = 1;; number++) {
    folder->set_aside = inside(folder, workspace_format(folder->work, "previous-%d", number));
    if (mkdir(folder->set_aside, 0777) == 0) break;
    if (errno != EEXIST) return fail_on(folder, ORR_BAD_INPUT, "make the folder", folder->set_aside);
  }
  EACH_CHILD(name, node_get(folder->earlier, "files")) ORR_TRY(move_aside(folder, name->text));
  return move_aside(folder, FOLDER_STATUS);
}

orr_status folder_create(run_folder *folder, const char *name, FILE **file) {
  const char *path = inside(folder, name);
  *file = fopen(path, "wxe");
  return *file ? ORR_OK : fail_on(folder, ORR_FAILED, "create", path);
}

orr_status folder_write(run_folder *folder, const char *name, const node *document) {
  FILE *file;
  ORR_TRY(folder_create(folder, name, &file));
  const bool written = tree_print(document, file);
  if (fclose(file) == 0 && written) return ORR_OK;
  const orr_status status = fail_on(folder, ORR_FAILED, "write", inside(folder, name));
  unlink(inside(folder, name));
  return status;
}

static orr_status write_status(run_folder *folder) {
  workspace *work = folder->work;
  node *status = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  node_add(status, "state", node_scalar(work, state_names[folder->state], &tree_defaults, 0));
  node_add(status, "files", folder->files);
  node_add(status, "settings", folder->settings);
  const char *draft = workspace_format(work, ".%s.%ld", FOLDER_STATUS, (long)getpid());
  ORR_TRY(folder_write(folder, draft, status));
  if (rename(inside(folder, draft), inside(folder, FOLDER_STATUS)) == 0) return ORR_OK;
  return fail_on(folder, ORR_FAILED, "write", inside(folder, FOLDER_STATUS));
}

orr_status folder_open(run_folder *folder) {
  ORR_TRY(make_folders(folder, folder->path));
  ORR_TRY(folder_inspect(folder));
  if (folder->is_already_done) return ORR_OK;
  if (folder->earlier) ORR_TRY(set_earlier_aside(folder));
  ORR_TRY(write_status(folder));
  folder->is_open = true;
  return ORR_OK;
}

orr_status folder_mark(run_folder *folder, run_state state) {
  if (!folder->is_open || folder->state == state) return ORR_OK;
  folder->state = state;
  return write_status(folder);
}
