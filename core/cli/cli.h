/* cli.h: the command line, and the commands that it chooses among. */
#ifndef CORE_CLI_CLI_H
#define CORE_CLI_CLI_H

#include "run/job.h"

typedef struct {
  const char *file, *second_file; /* the words that are no options; NULL if there are fewer */
  job_options options;
  const char *forces, *trajectory, *plot, *kind, *from, *term, *seconds; /* each NULL unless given */
  double max_time;                                                       /* s; 0 unless given */
  int override_count;
  const char **overrides; /* "key.path=value" */
} command_line;

/* `words` are those after the command's name, and `names` its options: "--kind, --from". */
orr_status parse_words(workspace *work, const char *names, bool takes_two_files, int count, char **words,
                       command_line *line);
/* The same for a command that takes a run file. */
orr_status parse_arguments(workspace *work, job_purpose purpose, int count, char **words, command_line *line);

/* `orrery run`, `energy` or `check`. */
orr_status command_run_file(workspace *work, job_purpose purpose, int count, char **words);
/* The job must be loaded. */
orr_status command_energy(job *self, const command_line *line);
/* `name` may be NULL, or "--markdown". */
orr_status command_plugins(workspace *work, const char *name);
orr_status command_plugin_new(workspace *work, int count, char **words);
orr_status command_plugin_test(workspace *work, int count, char **words);
orr_status command_import(workspace *work, int count, char **words);
orr_status command_report(workspace *work, int count, char **words);
orr_status command_validate(workspace *work, int count, char **words);

/* Writes report.html for the run, or the stages, in `folder`. A page with no plots is no failure. */
orr_status write_report(workspace *work, const char *folder);

/* The kind of a plugin as `orrery plugin new` names it, which for a term is its geometry. */
const char *template_name(const orr_plugin *plugin);

#endif
