/* job.h: one run file, from its document to its files. Call job_load, job_setup, any of the rest, then job_close.
 * A function that fails leaves its message in work.error, and so ends the job's useful life. */
#ifndef CORE_RUN_JOB_H
#define CORE_RUN_JOB_H

#include "engine/sim.h"
#include "run/folder.h"
#include "run/journal.h"
#include "run/registry.h"
#include "run/streams.h"

enum { JOB_MAX_THREADS = 1024 };

typedef enum {
  JOB_CHECK,
  JOB_ENERGY, /* the plugins of dynamics and outputs are checked but left out */
  JOB_RUN,
  JOB_SCRIPT,
} job_purpose;

typedef struct {
  job_purpose purpose;
  const char *device; /* a plugin's name, or "auto" */
  bool is_double;
  bool is_profiled;
  int threads;
  const char *output; /* the run's folder; NULL writes no files */
  bool overwrite;
  bool is_quiet;           /* it writes nothing to standard error */
  const char *script;      /* the Lua file that steers the run, or NULL */
  const char *stage;       /* the name of the stage that this is, or NULL */
  const checkpoint *state; /* see sim_options */
  bool resumes;
  bool is_replay; /* of a failed run, whose folder has claimed the names of its outputs */
} job_options;

/* The section `run`. */
typedef struct {
  int64_t steps, duration, seed; /* once loaded, `steps` stands for the duration too */
  int64_t first_step;
  double velocities;
  bool minimize, fuse;
  /* The section `checkpoint`: the interval in wall time or in steps. INFINITY and 0 stand for never. */
  double checkpoint_seconds;
  int64_t checkpoint_steps;
} run_settings;

typedef struct job_output {
  const orr_output *interface;
  orr_context *context;
  int64_t period;
  struct job_output *next;
} job_output;

typedef struct {
  double sum, count;
} running_mean;

/* The last time that something was done, in seconds. */
typedef struct {
  double ended, cost;
} chore;

typedef struct {
  workspace work;
  job_options options;
  node *document;
  node *inputs; /* a list of the files that plugins have read */
  registry plugins;
  sim_services services;
  orr_sim *sim;
  run_settings run;
  double timestep; /* ps; NAN with no integrator */
  job_output *outputs;
  run_folder folder;
  stream_set streams;
  journal talk;

  checkpoint saved; /* the state that was last remembered, or resumed from */
  chore remembering, checkpointing;
  int64_t checkpoint_step; /* of the newest file; -1 if there is none */
  bool falls_back;         /* `saved` is from the previous checkpoint */
  bool is_already_done;    /* the folder holds this very run, finished */
  bool has_blown_up;

  bool has_begun, has_minimized;
  int64_t step;
  int64_t next_unwritten;            /* outputs have been written for the steps before this */
  int64_t steps_run;                 /* by this process */
  double seconds;                    /* of wall time that they took */
  double seconds_per_step;           /* of late; 0 at first */
  running_mean temperature, density; /* of what this process has observed */
} job;

/* The document that job_load takes must come from the job's workspace. */
job *job_create(const job_options *options);
void job_destroy(job *self); /* accepts NULL */
/* Reads the files and prepares the plugins. The document gains every default. */
orr_status job_load(job *self, node *document);
/* Opens the device. */
orr_status job_setup(job *self);
/* Takes the engine's message if `status` is a failure or the engine has one. */
orr_status job_check(job *self, orr_status status);
const orr_system *job_system(const job *self);
int64_t job_last_step(const job *self);

/* Looks at the folder early, so that a refusal does not wait for set-up. See is_already_done. */
orr_status job_inspect_folder(job *self);
/* Tells the user that the folder holds this run, finished. */
void say_already_done(const char *folder);
/* Opens the folder. Unless is_already_done, the next two may follow. */
orr_status job_begin(job *self);
orr_status job_minimize(job *self);
/* Minimizes first if the run file asks and that is still to do. Writes the outputs that fall due. */
orr_status job_run(job *self, int64_t steps);
/* Writes the final outputs and a summary, and frees the simulation. The folder stays locked, for folder_mark. */
orr_status job_close(job *self);

/* Starts or continues a loaded run file whose folder has been inspected, runs it to its end or a stop, and closes it.
 */
orr_status job_conduct(job *self);

/* Copies the state to `saved`. */
orr_status job_remember(job *self);
/* Also syncs the outputs and writes the file. */
orr_status job_checkpoint(job *self);
/* For a folder that continues: the first comes before job_setup and changes no file; job_begin calls the second. */
orr_status job_find_checkpoint(job *self);
orr_status job_cut_back(job *self);
/* Adds the largest force to the error of a failed step, writes the last good frame, and frees the simulation. */
void job_explain_failure(job *self);

#endif
