/* folder.h: a run's folder: who may write there, and what becomes of an earlier run. Of several ranks only the
 * leader touches it. The others learn whether and from where the run continues, and their writes do nothing. */
#ifndef CORE_RUN_FOLDER_H
#define CORE_RUN_FOLDER_H

#include "config/tree.h"
#include "run/together.h"
#include "store/checkpoint.h"

#include <stdio.h>

#define FOLDER_LOG "run.log"
#define FOLDER_REPORT "report.html"
#define FOLDER_SETTINGS "settings.yaml"
#define FOLDER_STATUS "status.yaml"
#define FOLDER_CHECKPOINT "checkpoint.orr"
#define FOLDER_PREVIOUS_CHECKPOINT "checkpoint-previous.orr"
#define FOLDER_LAST_GOOD "last-good.pdb"

/* A run that has made no step does not block the next. */
typedef enum { RUN_NOT_STARTED, RUN_UNFINISHED, RUN_FINISHED } run_state;

/* As of the last checkpoint. */
typedef struct {
  int64_t step, last_step;
  int64_t steps;      /* that were run, over all restarts */
  double seconds;     /* that they took */
  const char *device; /* the latest; may be NULL */
} run_progress;

typedef struct {
  workspace *work;
  const char *path;
  bool overwrite;
  const char *remedy;         /* a sentence for a run that is refused */
  node *files;                /* a list of the names that the run will write */
  node *settings;             /* a flat mapping of all that tells this run from another */
  node *notes;                /* a mapping of further entries for the status */
  const orr_network *network; /* or NULL */

  bool is_locked, is_open;
  int descriptor, lock;  /* of the folder, and of its lock file or -1 */
  node *earlier;         /* the status of the run that is there, or NULL */
  bool continues;        /* that is this very run; `settings`, `state` and `progress` are then its own */
  const char *set_aside; /* where its files went, or NULL */
  run_state state;
  run_progress progress;
} run_folder;

/* `path` may be NULL, for a run that writes nothing. */
run_folder folder_make(workspace *work, const char *path, bool overwrite, const orr_network *network);
void folder_claim(run_folder *folder, const char *name);
/* The same for a folder that is open. It refuses a name that is there and is not this run's. */
orr_status folder_claim_now(run_folder *folder, const char *name);
const char *folder_file(const run_folder *folder, const char *name);
/* NULL if an output or a stage may have this name, or else why not. */
const char *folder_name_fault(const char *name);
/* The status of the run that has started in the folder at `path`, or NULL. It takes no lock. */
const node *folder_peek(workspace *work, const char *path);
/* Refuses a folder that this run may not use, or sets `continues`. It adds only the lock file. Collective. */
orr_status folder_inspect(run_folder *folder);
/* Makes and inspects the folder. Collective. */
orr_status folder_take(run_folder *folder);
/* Unless the run continues, moves an earlier one aside. Writes the status. Collective. */
orr_status folder_open(run_folder *folder);

/* These two write a draft, sync it and rename it. */
orr_status folder_write(run_folder *folder, const char *name, const node *document);
/* The checkpoint that it replaces becomes the previous one. Collective. */
orr_status folder_store(run_folder *folder, const checkpoint *saved);
/* Writes the status, if the folder is open. */
orr_status folder_mark(run_folder *folder, run_state state);
/* Takes over an open folder that another rank has just unlocked. */
orr_status folder_reopen(run_folder *folder);
void folder_unlock(run_folder *folder);

#endif
