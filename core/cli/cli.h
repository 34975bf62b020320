/* cli.h: the command line, and the commands that it chooses among. */
#ifndef CORE_CLI_CLI_H
#define CORE_CLI_CLI_H

#include "run/job.h"

typedef struct {
  const char *file;
  job_options options;
  const char *forces; /* or NULL */
  int override_count;
  const char **overrides; /* "key.path=value" */
} command_line;

/* `words` are those after the command's name. */
orr_status parse_arguments(workspace *work, job_purpose purpose, int count, char **words, command_line *line);

/* The job must be loaded. `forces_path` may be NULL. */
orr_status command_energy(job *self, const char *forces_path);
/* `name` may be NULL. */
orr_status command_plugins(workspace *work, const char *name);
orr_status command_import(workspace *work, int count, char **words);

#endif
