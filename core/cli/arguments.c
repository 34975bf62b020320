/* arguments.c: the options, files and overrides of a command. */
#include "cli/cli.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "config/units.h"
#include "network/ranks.h"
#include "run/quotas.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* 0 unless the text starts with a count of threads. */
static int thread_count(const char *text, const char **rest) {
  char *end;
  const long count = strtol(text, &end, 10);
  *rest = end;
  return count >= 1 && count <= JOB_MAX_THREADS ? (int)count : 0;
}

/* Call it before any plugin loads: an OpenMP library may bind this thread to one core. */
static int default_threads(void) {
  const char *wanted = getenv("OMP_NUM_THREADS"), *rest;
  if (wanted && thread_count(wanted, &rest)) return thread_count(wanted, &rest);
  cpu_set_t allowed;
  /* It fails if the machine has more processors than the set holds. */
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : JOB_MAX_THREADS;
  const int sharers = ranks_network() ? ranks_network()->local_size : 1;
  const int in_all = ranks_network() ? sharers * ranks_share_of_cores() : cores;
  return cores_within_quota(in_all, QUOTA_MEMBERSHIPS, QUOTA_MOUNT) / sharers ?: 1;
}

static orr_status set_option(workspace *work, command_line *line, const char *name, const char *value) {
  job_options *options = &line->options;
  if (!value || !*value) return workspace_fail(work, ORR_BAD_INPUT, "%s needs a value", name);
  if (strcmp(name, "--device") == 0) options->device = value;
  if (strcmp(name, "--output") == 0) options->output = value;
  if (strcmp(name, "--forces") == 0) line->forces = value;
  if (strcmp(name, "--trajectory") == 0) line->trajectory = value;
  if (strcmp(name, "--plot") == 0) line->plot = value;
  if (strcmp(name, "--kind") == 0) line->kind = value;
  if (strcmp(name, "--from") == 0) line->from = value;
  if (strcmp(name, "--seconds") == 0) line->seconds = value;
  if (strcmp(name, "--term") == 0) line->term = value;
  if (strcmp(name, "--precision") == 0) {
    options->is_double = strcmp(value, "double") == 0;
    if (!options->is_double && strcmp(value, "mixed") != 0)
      return workspace_fail(work, ORR_BAD_INPUT, "--precision must be mixed or double, not '%s'", value);
  }
  if (strcmp(name, "--max-time") == 0) {
    line->max_time = units_wall_seconds(value);
    if (!(line->max_time > 0))
      return workspace_fail(work, ORR_BAD_INPUT, "--max-time must be a time in s, min, h or d, such as 23h, not '%s'",
                            value);
  }
  if (strcmp(name, "--threads") == 0) {
    const char *rest;
    options->threads = thread_count(value, &rest);
    if (!options->threads || *rest)
      return workspace_fail(work, ORR_BAD_INPUT, "--threads must be from 1 to %d, not '%s'", JOB_MAX_THREADS, value);
  }
  return ORR_OK;
}

/* Reads "--name value" or "--name=value", and leaves `index` at the last word used. */
static orr_status read_option(workspace *work, command_line *line, const char *names, int count, char **words,
                              int *index) {
  char *value = workspace_format(work, "%s", words[*index]);
  const char *name = strsep(&value, "=");
  if (!strstr(workspace_format(work, " %s,", names), workspace_format(work, " %s,", name)) || strchr(name, ','))
    return workspace_fail(work, ORR_BAD_INPUT, "unknown option '%s'; %s", name, spelling_advice(work, name, names));
  if (strcmp(name, "--overwrite") == 0 || strcmp(name, "--profile") == 0) {
    *(strcmp(name, "--profile") == 0 ? &line->options.is_profiled : &line->options.overwrite) = true;
    return value ? workspace_fail(work, ORR_BAD_INPUT, "%s takes no value", name) : ORR_OK;
  }
  if (!value && *index + 1 < count && strncmp(words[*index + 1], "--", 2) != 0) value = words[++*index];
  return set_option(work, line, name, value);
}

orr_status parse_words(workspace *work, const char *names, bool takes_two_files, int count, char **words,
                       command_line *line) {
  *line = (command_line){.options = {.device = "auto", .threads = default_threads()}};
  line->overrides = (const char **)workspace_allocate(work, (size_t)count * sizeof *line->overrides);
  for (int i = 0; i < count; i++) {
    const bool is_override = strchr(words[i], '=') && (line->file || !path_exists(words[i]));
    if (words[i][0] == '-')
      ORR_TRY(read_option(work, line, names, count, words, &i));
    else if (is_override)
      line->overrides[line->override_count++] = words[i];
    else if (!line->file)
      line->file = words[i];
    else if (takes_two_files && !line->second_file)
      line->second_file = words[i];
    else
      return workspace_fail(work, ORR_BAD_INPUT,
                            "'%s' is neither an option nor key.path=value; put a value with blanks in quotes",
                            words[i]);
  }
  return ORR_OK;
}

orr_status parse_arguments(workspace *work, job_purpose purpose, int count, char **words, command_line *line) {
  const char *names = purpose == JOB_ENERGY
                          ? "--device, --threads, --precision, --forces, --trajectory"
                          : "--device, --threads, --precision, --output, --overwrite, --max-time, --profile";
  ORR_TRY(parse_words(work, names, false, count, words, line));
  line->options.purpose = purpose;
  if (!line->file) return workspace_fail(work, ORR_BAD_INPUT, "no run file is named; see orrery --help");
  if (purpose == JOB_RUN && !line->options.output)
    line->options.output = workspace_format(work, "%s.out", path_stem(work, line->file));
  return ORR_OK;
}
