/* folder.c: the rules of a run's folder. No result in it is ever deleted. */
#include "run/folder.h"

#include "config/paths.h"
#include "config/yaml_io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const state_names[] = {"not started", "unfinished", "finished"};
static const char *const own_names[] = {FOLDER_LOG,        FOLDER_SETTINGS,  FOLDER_REPORT,
                                        FOLDER_CHECKPOINT, FOLDER_LAST_GOOD, FOLDER_PREVIOUS_CHECKPOINT};
/* One name serves, since the folder is locked; so a killed run leaves at most one draft. */
static const char draft_name[] = ".draft";
/* NFS shares a lock between machines only if it is on a file that is open for writing. */
static const char lock_name[] = ".lock";

void folder_claim(run_folder *folder, const char *name) {
  node_add_text(folder->work, folder->files, NULL, name);
}

run_folder folder_make(workspace *work, const char *path, bool overwrite, const orr_network *network) {
  run_folder folder = {work,
                       path,
                       overwrite,
                       "Add --overwrite to move it aside and start again, or choose another folder with --output",
                       node_new(work, NODE_LIST, &tree_defaults, 0),
                       node_new(work, NODE_MAPPING, &tree_defaults, 0),
                       .notes = node_new(work, NODE_MAPPING, &tree_defaults, 0),
                       .network = network};
  for (size_t i = 0; i < COUNT_OF(own_names); i++) folder_claim(&folder, own_names[i]);
  return folder;
}

const char *folder_file(const run_folder *folder, const char *name) {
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
  bool is_own = strcmp(name, FOLDER_STATUS) == 0 || strcmp(name, draft_name) == 0 || strcmp(name, lock_name) == 0 ||
                is_numbered(name, "previous-") || is_numbered(name, "simulation-");
  for (size_t i = 0; i < COUNT_OF(own_names); i++) is_own |= strcmp(name, own_names[i]) == 0;
  return is_own ? "the run keeps this name for its own files" : NULL;
}

/* A folder that is not there yet stays unlocked, as does one that is read-only or on a file system with no locks. */
static orr_status lock(run_folder *folder) {
  if (folder->is_locked) return ORR_OK;
  const int descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return errno == ENOENT ? ORR_OK : fail_on(folder, ORR_BAD_INPUT, "use the folder", folder->path);
  folder->descriptor = descriptor;
  folder->lock = openat(descriptor, lock_name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  folder->is_locked = true;
  if (folder->lock < 0 || flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return ORR_OK;
  folder_unlock(folder);
  return workspace_fail(folder->work, ORR_BAD_INPUT, "%s is in use by another run; choose another with --output",
                        folder->path);
}

void folder_unlock(run_folder *folder) {
  if (folder->is_locked) close(folder->descriptor);
  if (folder->is_locked && folder->lock >= 0) close(folder->lock);
  folder->is_locked = false;
}

static bool has_started(const node *status) {
  return status && !node_is(node_get(status, "state"), state_names[RUN_NOT_STARTED]);
}

const node *folder_peek(workspace *work, const char *path) {
  const char *file = path_join(work, path, FOLDER_STATUS);
  node *status = NULL;
  return path_exists(file) && tree_read(work, file, false, &status) == ORR_OK && has_started(status) ? status : NULL;
}

static orr_status read_earlier(run_folder *folder) {
  const char *path = folder_file(folder, FOLDER_STATUS);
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
    /* A key that a later release has added, left at its default, changes nothing. */
    if (setting->source->is_default && !node_get(before, setting->key)) continue;
    const char *change = describe_change(work, setting->key, node_text(before, setting->key), setting->text);
    if (change) changes = workspace_join(work, changes, change);
  }
  EACH_CHILD(setting, before) {
    if (setting->text && !node_get(folder->settings, setting->key))
      changes = workspace_join(work, changes, describe_change(work, setting->key, setting->text, NULL));
  }
  return changes;
}

static bool lists(const node *names, const char *name) {
  EACH_CHILD(listed, names) {
    if (node_is(listed, name)) return true;
  }
  return false;
}

static orr_status take_up_earlier(run_folder *folder) {
  const char *changes = list_changes(folder);
  if (changes)
    return workspace_fail(folder->work, ORR_BAD_INPUT, "%s holds a run with other settings: %s. %s", folder->path,
                          changes, folder->remedy);
  const node *progress = node_get(folder->earlier, "progress");
  folder->continues = true;
  EACH_CHILD(name, node_get(folder->earlier, "files")) {
    if (!lists(folder->files, name->text)) folder_claim(folder, name->text); /* a script claims files as it goes */
  }
  folder->settings = node_get(folder->earlier, "settings");
  folder->state =
      node_is(node_get(folder->earlier, "state"), state_names[RUN_FINISHED]) ? RUN_FINISHED : RUN_UNFINISHED;
  folder->progress = (run_progress){strtoll(node_text(progress, "step") ?: "", NULL, 10),
                                    strtoll(node_text(progress, "last_step") ?: "", NULL, 10),
                                    strtoll(node_text(progress, "steps") ?: "", NULL, 10),
                                    strtod(node_text(progress, "seconds") ?: "", NULL), node_text(progress, "device")};
  return ORR_OK;
}

static orr_status reject_foreign(const run_folder *folder, const char *name) {
  if (!path_exists(folder_file(folder, name))) return ORR_OK;
  return workspace_fail(folder->work, ORR_BAD_INPUT,
                        "%s is already there and is not from an earlier run; move it, or use --output",
                        folder_file(folder, name));
}

orr_status folder_claim_now(run_folder *folder, const char *name) {
  if (lists(folder->files, name)) return ORR_OK;
  if (folder->files->count == TREE_MAX_CHILDREN)
    return workspace_fail(folder->work, ORR_BAD_INPUT, "%s can hold at most %d files and simulations", folder->path,
                          TREE_MAX_CHILDREN);
  ORR_TRY(reject_foreign(folder, name));
  folder_claim(folder, name);
  return folder_mark(folder, folder->state);
}

/* Once the leader has acted. */
static orr_status share_findings(run_folder *folder) {
  ORR_TRY(follow_verdict(folder->network, folder->work));
  int64_t findings[] = {folder->continues, folder->state, folder->progress.last_step};
  follow_leader(folder->network, findings, sizeof findings);
  folder->continues = findings[0], folder->state = (run_state)findings[1], folder->progress.last_step = findings[2];
  return ORR_OK;
}

static orr_status inspect(run_folder *folder) {
  ORR_TRY(lock(folder));
  if (!folder->is_locked) return ORR_OK;
  ORR_TRY(read_earlier(folder));
  if (has_started(folder->earlier) && !folder->overwrite) ORR_TRY(take_up_earlier(folder));
  EACH_CHILD(name, folder->files) {
    if (!folder->earlier || !lists(node_get(folder->earlier, "files"), name->text))
      ORR_TRY(reject_foreign(folder, name->text));
  }
  return ORR_OK;
}

orr_status folder_inspect(run_folder *folder) {
  if (orr_leads(folder->network)) inspect(folder);
  return share_findings(folder);
}

static orr_status make_folders(const run_folder *folder, const char *path) {
  const char *parent = path_folder(folder->work, path);
  if (!path_exists(parent) && strcmp(parent, path) != 0) ORR_TRY(make_folders(folder, parent));
  return mkdir(path, 0777) == 0 || errno == EEXIST ? ORR_OK : fail_on(folder, ORR_BAD_INPUT, "make the folder", path);
}

static orr_status move_aside(const run_folder *folder, const char *name) {
  const char *from = folder_file(folder, name);
  if (rename(from, path_join(folder->work, folder->set_aside, name)) == 0 || errno == ENOENT) return ORR_OK;
  return fail_on(folder, ORR_FAILED, "move", from);
}

/* The status goes last, so that a move that is cut short can be made again. */
static orr_status set_earlier_aside(run_folder *folder) {
  for (int number = 1;; number++) {
    folder->set_aside = folder_file(folder, workspace_format(folder->work, "previous-%d", number));
    if (mkdir(folder->set_aside, 0777) == 0) break;
    if (errno != EEXIST) return fail_on(folder, ORR_BAD_INPUT, "make the folder", folder->set_aside);
  }
  EACH_CHILD(name, node_get(folder->earlier, "files")) ORR_TRY(move_aside(folder, name->text));
  return move_aside(folder, FOLDER_STATUS);
}

orr_status folder_take(run_folder *folder) {
  if (orr_leads(folder->network) && !folder->is_locked && make_folders(folder, folder->path) == ORR_OK) inspect(folder);
  return share_findings(folder);
}

orr_status folder_open(run_folder *folder) {
  if (folder->earlier && !folder->continues) set_earlier_aside(folder);
  ORR_TRY(follow_verdict(folder->network, folder->work));
  folder->is_open = true;
  return folder_mark(folder, folder->continues ? RUN_UNFINISHED : RUN_NOT_STARTED);
}

orr_status folder_reopen(run_folder *folder) {
  ORR_TRY(lock(folder));
  folder->is_open = folder->is_locked;
  return folder->is_open ? ORR_OK : fail_on(folder, ORR_FAILED, "use the folder", folder->path);
}

typedef void draft_writer(const void *content, FILE *file);

/* This and the next return NULL, or else what went wrong. */
static const char *write_draft(const run_folder *folder, draft_writer *write, const void *content) {
  const int descriptor = openat(folder->descriptor, draft_name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file) return strerror(errno);
  if (write) write(content, file);
  const bool is_written = fflush(file) == 0 && !ferror(file) && fsync(descriptor) == 0;
  return fclose(file) == 0 && is_written ? NULL : strerror(errno);
}

/* Unless `keep_as` is NULL, the file that the draft replaces gets that name. */
static const char *rename_draft(const run_folder *folder, const char *name, const char *keep_as) {
  const int at = folder->descriptor;
  const bool is_done = (!keep_as || renameat(at, name, at, keep_as) == 0 || errno == ENOENT) &&
                       renameat(at, draft_name, at, name) == 0 && (fsync(at) == 0 || errno == EINVAL);
  return is_done ? NULL : strerror(errno);
}

static orr_status check_draft(const run_folder *folder, const char *name, const char *fault) {
  if (!fault) return ORR_OK;
  unlinkat(folder->descriptor, draft_name, 0);
  return workspace_fail(folder->work, ORR_FAILED, "cannot write %s: %s", folder_file(folder, name), fault);
}

static void print_document(const void *document, FILE *file) {
  tree_print(document, file);
}

orr_status folder_write(run_folder *folder, const char *name, const node *document) {
  if (!orr_leads(folder->network)) return ORR_OK;
  return check_draft(folder, name, write_draft(folder, print_document, document) ?: rename_draft(folder, name, NULL));
}

static void write_checkpoint(const void *saved, FILE *file) {
  checkpoint_write(saved, file);
}

orr_status folder_store(run_folder *folder, const checkpoint *saved) {
  const orr_network *network = folder->network;
  const char *fault = orr_leads(network) ? write_draft(folder, network ? NULL : write_checkpoint, saved) : NULL;
  if (!holds_on_any_rank(network, fault) && network)
    fault = checkpoint_write_together(saved, network, folder_file(folder, draft_name));
  if (orr_leads(network))
    check_draft(folder, FOLDER_CHECKPOINT,
                fault ?: rename_draft(folder, FOLDER_CHECKPOINT, FOLDER_PREVIOUS_CHECKPOINT));
  return follow_verdict(network, folder->work);
}

orr_status folder_mark(run_folder *folder, run_state state) {
  if (!folder->is_open) return ORR_OK;
  folder->state = state;
  workspace scratch = {0}, *work = &scratch;
  node *status = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  node_add_text(work, status, "state", state_names[state]);
  if (folder->progress.device) {
    node *progress = node_add_empty(work, status, "progress", NODE_MAPPING);
    node_add_text(work, progress, "step", workspace_format(work, "%" PRId64, folder->progress.step));
    node_add_text(work, progress, "last_step", workspace_format(work, "%" PRId64, folder->progress.last_step));
    node_add_text(work, progress, "steps", workspace_format(work, "%" PRId64, folder->progress.steps));
    node_add_text(work, progress, "seconds", workspace_format(work, "%.6f", folder->progress.seconds));
    node_add_text(work, progress, "device", folder->progress.device);
  }
  EACH_CHILD(note, folder->notes) node_add(status, note->key, node_copy(work, note));
  node_add(status, "files", node_copy(work, folder->files));
  node_add(status, "settings", node_copy(work, folder->settings));
  const orr_status written = folder_write(folder, FOLDER_STATUS, status);
  workspace_free(work);
  return written;
}
