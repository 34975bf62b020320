/* job.h: one run file, from its document to its files. Call job_load, job_setup, any of the rest, then job_close.
 * A function that fails leaves its message in work.error, and so ends the job's useful life. */
#ifndef CORE_RUN_JOB_H
#define CORE_RUN_JOB_H

#include "engine/sim.h"
#include "run/folder.h"
#include "run/journal.h"
#include "run/registry.h"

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
  bool is_quiet;      /* it writes nothing to standard error */
  const char *script; /* the Lua file that steers the run, or NULL */
} job_options;

/* The section `run`. */
typedef struct {
  int64_t steps, duration, seed; /* once loaded, `steps` stands for the duration too */
  double velocities;
  bool minimize, fuse;
} run_settings;

typedef struct job_output {
  const orr_output *interface;
  orr_context *context;
  int64_t period;
  struct job_output *next;
} job_output;

typedef struct {
  double sum;
  int64_t count;
} running_mean;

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
  journal talk;

  bool has_begun, has_minimized;
  int64_t step;
  int64_t next_unwritten;  /* outputs have been written for the steps before this */
  double seconds;          /* of wall time in dynamics */
  double seconds_per_step; /* of late; 0 at first */
  running_mean temperature, density;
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

/* Looks at the folder early, so that a refusal does not wait for set-up. See folder.is_already_done. */
orr_status job_inspect_folder(job *self);
/* Tells the user that the folder holds this run, finished. */
void job_say_already_done(job *self);
/* Opens the folder. Unless folder.is_already_done, the next two may follow. */
orr_status job_begin(job *self);
orr_status job_minimize(job *self);
/* Minimizes first if the run file asks and that is still to do. Writes the outputs that fall due. */
orr_status job_run(job *self, int64_t steps);
/* Writes the final outputs and a summary, and frees the simulation. The folder stays locked, for folder_mark. */
orr_status job_close(job *self);

/* From now on, SIGINT and SIGTERM make job_run fail at its next boundary. */
void job_catch_signals(void);
bool job_is_interrupted(void);

#endif
