/* stop.c: signals and the time limit. */
#include "run/stop.h"

#include "run/journal.h"
#include "run/together.h"

#include <math.h>
#include <signal.h>

/* Kept in hand for closing files and ending: a share of the limit, within bounds in seconds. */
static const double margin_share = 0.02, least_margin = 0.3, most_margin = 60;

static volatile sig_atomic_t is_signalled;
static bool is_deferred, is_signalled_elsewhere;
static double deadline = INFINITY;

/* Tools such as timeout send one signal twice, so only a later one means "now". */
static void on_signal(int number) {
  static double first_time;
  if (!is_signalled) first_time = wall_clock();
  is_signalled = true;
  if (number != SIGINT || wall_clock() - first_time < 1) return;
  signal(number, SIG_DFL);
  raise(number);
}

/* Unlike SIG_IGN, it does not pass to the programs that a script starts. */
static void ignore_signal(int number) {
  (void)number;
}

void stop_catch_signals(void) {
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  /* A reader that goes away, or a limit on file size, then fails a write and does not kill the run. */
  signal(SIGPIPE, ignore_signal);
  signal(SIGXFSZ, ignore_signal);
}

bool stop_is_signalled(void) {
  return is_signalled && !is_deferred;
}

bool stop_is_signalled_anywhere(const orr_network *network) {
  if (!network) return stop_is_signalled();
  return is_signalled_elsewhere = holds_on_any_rank(network, stop_is_signalled());
}

void stop_defer(bool defers) {
  is_deferred = defers;
}

bool stop_is_deferred(void) {
  return is_deferred;
}

bool stop_has_had_signal(void) {
  return is_signalled;
}

void stop_set_time_limit(double seconds) {
  deadline = wall_clock() + seconds - fmin(fmax(margin_share * seconds, least_margin), most_margin);
}

bool stop_has_time_limit(void) {
  return isfinite(deadline);
}

bool stop_time_is_short(double seconds) {
  return wall_clock() + seconds > deadline && !is_deferred;
}

const char *stop_cause(void) {
  return is_signalled || is_signalled_elsewhere ? "by a signal" : "at the time limit";
}
