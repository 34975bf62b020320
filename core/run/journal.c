/* journal.c: the log and the progress bar. */
#include "run/journal.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, LINE_SIZE = 160 };
/* In seconds. The gap between plain lines doubles from the first value to the second. */
static const double bar_gap = 0.1, first_line_gap = 10, longest_line_gap = 300;

double wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double ns_per_day(double timestep, double seconds_per_step) {
  return 1e-3 * timestep * 86400 / seconds_per_step;
}

static void write_line(FILE *file, const char *format, va_list arguments) {
  vfprintf(file, format, arguments);
  fputc('\n', file);
  fflush(file);
}

static void log_line(journal *talk, const char *format, va_list arguments) {
  if (!talk->log) talk->log = open_memstream(&talk->early_text, &talk->early_size);
  if (talk->log) write_line(talk->log, format, arguments);
}

void journal_clear_bar(journal *talk) {
  if (talk->shows_bar) fputs("\r\033[K", stderr);
  talk->shows_bar = false;
}

void journal_say(journal *talk, const char *format, ...) {
  journal_clear_bar(talk);
  va_list arguments;
  va_start(arguments, format);
  if (!talk->is_quiet) write_line(stderr, format, arguments);
  va_end(arguments);
  va_start(arguments, format);
  log_line(talk, format, arguments);
  va_end(arguments);
}

void journal_record(journal *talk, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  log_line(talk, format, arguments);
  va_end(arguments);
}

static void draw_bar(journal *talk, double fraction, const char *figures) {
  char line[LINE_SIZE + BAR_WIDTH + 4], bar[BAR_WIDTH + 1] = "";
  for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '.';
  snprintf(line, sizeof line, "[%s] %s", bar, figures);
  /* A line that wrapped could not be drawn over. */
  struct winsize window = {0};
  const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
  fprintf(stderr, "\r%.*s\033[K", columns - 1, line);
  talk->shows_bar = true;
}

static bool has_terminal(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void journal_progress(journal *talk, const progress *now) {
  const double clock = wall_clock();
  if (talk->last_line == 0) talk->last_line = clock;
  if (talk->is_quiet || talk->hides_progress || clock - talk->last_bar < bar_gap) return;
  talk->last_bar = clock;

  const double fraction = (double)(now->step - now->first_step) / (double)(now->last_step - now->first_step);
  const double left = round((double)(now->last_step - now->step) * now->seconds_per_step);
  char figures[LINE_SIZE];
  snprintf(figures, sizeof figures, "%3.0f%%  %.1f ps  %.1f ns/day  %.0f:%02.0f:%02.0f left", floor(100 * fraction),
           (double)now->step * now->timestep, ns_per_day(now->timestep, now->seconds_per_step), floor(left / 3600),
           floor(fmod(left, 3600) / 60), fmod(left, 60));
  const bool on_terminal = has_terminal();
  if (on_terminal) draw_bar(talk, fraction, figures);
  if (clock - talk->last_line < fmin(ldexp(first_line_gap, talk->progress_lines), longest_line_gap)) return;
  talk->last_line = clock;
  talk->progress_lines++;
  (on_terminal ? journal_record : journal_say)(talk, "step %lld: %s", (long long)now->step, figures);
}

void journal_attach(journal *talk, FILE *file) {
  if (talk->log && fflush(talk->log) == 0) fwrite(talk->early_text, 1, talk->early_size, file);
  fflush(file);
  journal_close(talk);
  talk->log = file;
}

bool journal_close(journal *talk) {
  journal_clear_bar(talk);
  const bool had_error = talk->log && ferror(talk->log), closed = !talk->log || fclose(talk->log) == 0;
  free(talk->early_text);
  *talk = (journal){.is_quiet = talk->is_quiet};
  return closed && !had_error;
}
