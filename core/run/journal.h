/* journal.h: what a run says, on standard error and in its log. */
#ifndef CORE_RUN_JOURNAL_H
#define CORE_RUN_JOURNAL_H

#include <orrery/host.h>
#include <stdio.h>

/* Zeroed, it is ready for use. Lines are kept in memory until there is a log file. */
typedef struct {
  FILE *log;
  char *early_text;
  size_t early_size;
  bool is_quiet; /* nothing goes to standard error */
  bool shows_bar, hides_progress;
  double last_bar, last_line; /* wall_clock times */
  int progress_lines;
} journal;

typedef struct {
  int64_t step, first_step, last_step;
  double timestep;         /* ps */
  double seconds_per_step; /* of late */
} progress;

/* Seconds since some fixed time. */
double wall_clock(void);
double ns_per_day(double timestep, double seconds_per_step);

void journal_say(journal *talk, const char *format, ...) ORR_PRINTF(2);
/* A line for the log alone. */
void journal_record(journal *talk, const char *format, ...) ORR_PRINTF(2);
/* Call it often: it shows a bar on a terminal, and writes a plain line now and then. */
void journal_progress(journal *talk, const progress *now);
void journal_clear_bar(journal *talk);
/* Takes over an open file, and writes the lines so far to it. */
void journal_attach(journal *talk, FILE *file);
/* False if the log could not be written. */
bool journal_close(journal *talk);

#endif
