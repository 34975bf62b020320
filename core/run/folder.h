/* folder.h: a run's folder: who may write there, and what becomes of an earlier run. */
#ifndef CORE_RUN_FOLDER_H
#define CORE_RUN_FOLDER_H

#include "config/tree.h"

#include <stdio.h>

#define FOLDER_LOG "run.log"
#define FOLDER_REPORT "report.html"
#define FOLDER_SETTINGS "settings.yaml"
#define FOLDER_STATUS "status.yaml"

/* A run that has made no step does not block the next. */
typedef enum { RUN_NOT_STARTED, RUN_UNFINISHED, RUN_FINISHED } run_state;

typedef struct {
  workspace *work;
  const char *path;
  bool overwrite;
  node *files;        /* a list of the names that the run will write */
  node *settings;     /* a flat mapping of all that tells this run from another */
  bool seed_is_drawn; /* so an earlier run's will do */

  bool is_locked, is_open;
  int descriptor;
  node *earlier;         /* the status of the run that is there, or NULL */
  bool is_already_done;  /* that is this very run, finished */
  const char *set_aside; /* where its files went, or NULL */
  run_state state;
} run_folder;

/* NULL if an output may have this name, or else why not. */
const char *folder_name_fault(const char *name);
/* Refuses a folder that this run may not use, or sets is_already_done. It changes nothing. */
orr_status folder_inspect(run_folder *folder);
/* Makes the folder and, unless is_already_done, moves an earlier run aside and writes the status. */
orr_status folder_open(run_folder *folder);
/* A file that was not there before. */
orr_status folder_create(run_folder *folder, const char *name, FILE **file);
orr_status folder_write(run_folder *folder, const char *name, const node *document);
orr_status folder_mark(run_folder *folder, run_state state);
void folder_unlock(run_folder *folder);

#endif
