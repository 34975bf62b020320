/* job.h: one run file, from its document to its files. Call job_load, job_setup, any of the rest, then job_close.
 * A function that fails leaves its message in work.error, and so ends the job's useful life. */
#ifndef CORE_RUN_JOB_H
#define CORE_RUN_JOB_H

#include "engine/sim.h"
#include "run/folder.h"
#include "run/journal.h"
#include "run/registry.h"
#include "run/streams.h"
#include "run/together.h"

enum { JOB_MAX_THREADS = 1024 };
/* A job runs in pieces of about this much wall time. */
#define JOB_PIECE_SECONDS 0.2

static inline int64_t next_multiple(int64_t step, int64_t period) {
  return (step / period + 1) * period;
}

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
  const char *stream;      /* with the seed, it decides the noise: the name of a stage or a replica, or NULL */
  const checkpoint *state; /* this and the next two are as in sim_options */
  bool resumes;
  unsigned forgotten_kinds;
  bool shares_start; /* with other replicas, so it draws velocities of its own */
  bool is_derived;   /* from another job's settings, so that its folder need not record them */
  bool is_in_phases; /* its script saves it, so it needs no checkpoints of its own as it runs */
  bool is_steered;   /* a script that has saved its progress decides where it goes on from */
  bool is_replay;    /* of a failed run, whose folder has claimed the names of its outputs */
  /* Of the ranks that all make this job and the same calls, or NULL. They divide its system, unless it has a protocol:
   * then they part once its folder has been inspected. A script's jobs take none. */
  const orr_network *network;
  const char *why_whole; /* unless it is NULL, the job is loaded on all ranks, but rank 0 alone runs it */
} job_options;

/* The section `run`. */
typedef struct {
  int64_t steps, duration, seed; /* once loaded, `steps` stands for the duration too */
  int64_t first_step, replicas;
  double velocities;
  bool minimize, fuse;
  /* The section `checkpoint`: the interval in wall time or in steps. INFINITY and 0 stand for never. */
  double checkpoint_seconds;
  int64_t checkpoint_steps;
} run_settings;

typedef struct job_output {
  const orr_output *interface;
  orr_context *context;
  const char *file; /* NULL if it has no such key */
  bool is_trajectory;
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

typedef struct job {
  workspace work;
  int users; /* of `work`: this job, and the simulation that it made, which a trade may give to another */
  job_options options;
  node *document;
  node *inputs; /* a list of the files that plugins have read */

  /* These go together in a trade. */
  orr_sim *sim;
  struct job *maker;
  registry plugins;
  job_output *outputs;
  uint64_t fixed_settings; /* a checksum of those that no trade changes */

  run_folder folder;
  stream_set streams;
  journal talk;

  checkpoint saved; /* the state that was last remembered, or resumed from */
  chore remembering, checkpointing;
  bool falls_back;      /* `saved` is from the previous checkpoint */
  bool is_already_done; /* the folder holds this very run, finished */

  /* For a stage that is not the first. */
  const char *previous_stage; /* its folder */
  const double *previous_masses;
  bool follows_replicas; /* each has an end of its own to go on from */

  /* From here on there are only plain values, which go to another rank as they are. */
  run_settings run;
  double timestep;         /* ps; NAN with no integrator */
  int64_t checkpoint_step; /* of the newest file; -1 if there is none */
  bool has_begun, has_minimized, has_blown_up;
  int64_t step;
  int64_t next_unwritten;            /* outputs have been written for the steps before this */
  int64_t steps_run;                 /* since the program started */
  double seconds;                    /* of wall time that they took */
  double seconds_per_step;           /* of late; 0 at first */
  running_mean temperature, density; /* of what has been observed in them */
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

/* Whether a Lua protocol runs it: one that it names, or that of run.replicas. */
bool job_has_protocol(const job *self);
/* Before set-up: a job that stays whole says so, and drops its network. Returns whether this rank is to run the job. */
bool job_part_from_ranks(job *self);
/* Reads the end of the previous stage into `state`, and starts from there. `part` may name a subfolder to prefer. */
orr_status job_follow_stage(job *self, const char *part, checkpoint *state);

/* Fills in the folder's settings, unless that has been done. */
orr_status job_describe(job *self);
/* Looks at the folder early, so that a refusal does not wait for set-up. See is_already_done. */
orr_status job_inspect_folder(job *self);
/* Tells the user that the folder holds this run, finished. */
void say_already_done(const char *folder);
/* Goes on with the log in its folder. */
orr_status job_open_log(job *self);
/* Opens the folder. Unless is_already_done, the next two may follow. */
orr_status job_begin(job *self);
orr_status job_minimize(job *self);
/* Minimizes first if the run file asks and that is still to do. Writes the outputs that fall due. */
orr_status job_run(job *self, int64_t steps);
/* The same for jobs at one step, on one kind of device. Unless `shown` is NULL, the trajectories of jobs[k] show the
 * atoms of shown[k], one of the jobs, or are left out if that is NULL. A failure leaves its message in the job that
 * failed. */
orr_status jobs_run(job *const *jobs, job *const *shown, int count, int64_t steps);
/* Does the device's part of observing them, all at once. */
orr_status jobs_measure(job *const *jobs, int count);
/* Whether the output's functions are called on this rank. */
bool job_calls_output(const job *self, const job_output *output);
/* The output that writes this file, or NULL. */
const job_output *job_find_output(const job *self, const char *file);
/* Puts all that the outputs have held back in their files. */
orr_status job_flush(job *self);
/* Writes the final outputs and a summary, and frees the simulation. The folder stays locked, for folder_mark. */
orr_status job_close(job *self);

/* Starts or continues a loaded run file whose folder has been inspected, runs it to its end or a stop, and closes it.
 */
orr_status job_conduct(job *self);

/* Copies the state to `saved`. */
orr_status job_remember(job *self);
/* Also syncs the outputs and writes the file. */
orr_status job_checkpoint(job *self);
/* Syncs the outputs and writes `saved`, whatever it holds, as the checkpoint. */
orr_status job_store(job *self);
/* Fills an empty checkpoint with all that another job needs to take this one's place, at any step. */
orr_status job_record(job *self, checkpoint *to);
/* Sets a loaded job up from such a record. It changes no file, so the other can go on if this fails. */
orr_status job_setup_from(job *self, const checkpoint *record);
/* Once the other is gone: opens its folder, if it had. */
orr_status job_take_over(job *self);
/* For a folder that continues: the first comes before job_setup and changes no file; job_begin calls the second. */
orr_status job_find_checkpoint(job *self);
orr_status job_cut_back(job *self);
/* Checkpoints or stops if that is wanted and this step allows it. Lowers `latest_end` to the next step that wants it.
 */
orr_status job_attend(job *self, int64_t *latest_end);
orr_status job_stop(job *self);
/* Adds the largest force to the error of a failed step, writes the last good frame, and frees the simulation. */
void job_explain_failure(job *self);

#endif
