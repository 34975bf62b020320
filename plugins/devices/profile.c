/* profile.c: adds up the times of launches, and prints them by plugin. */
#include "profile.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Plans come and go, but operations and the names of plugins keep their addresses. */
static uint64_t key_of(const orr_launch *launch) {
  uint64_t key = 0;
  for (const orr_bound_op *op = launch->ops; op < launch->ops + launch->op_count; op++)
    key = (key * 1000003 + (op->op ? (uintptr_t)op->op + op->call.reach
                                   : (uintptr_t)op->transfer.name + 2 * (uintptr_t)op->fft.axes + op->fft.forward)) *
              1000003 +
          (uintptr_t)op->plugin;
  return key;
}

static bool repeats_plugin(const orr_launch *launch, int op) {
  for (int earlier = 0; earlier < op; earlier++)
    if (strcmp(launch->ops[earlier].plugin, launch->ops[op].plugin) == 0) return true;
  return false;
}

static void name_row(profile_row *row, const orr_launch *launch) {
  for (int op = 0; op < launch->op_count; op++) {
    const size_t used = strlen(row->plugins);
    if (!repeats_plugin(launch, op))
      snprintf(row->plugins + used, sizeof row->plugins - used, "%s%s", used ? " + " : "", launch->ops[op].plugin);
  }
  const orr_bound_op *first = launch->ops;
  if (first->transfer.start)
    snprintf(row->name, sizeof row->name, "transfer of %s", first->transfer.name);
  else if (!first->op)
    snprintf(row->name, sizeof row->name, "%s FFT%s", first->fft.forward ? "forward" : "backward",
             (const char *[]){"", " of planes", " of lines"}[first->fft.axes]);
  else if (launch->op_count == 1)
    snprintf(row->name, sizeof row->name, "%s%s", first->op->name, first->call.reach == ORR_HALO_ATOMS ? ", halo" : "");
  else
    snprintf(row->name, sizeof row->name, "%d operations as one", launch->op_count);
}

void profile_add(step_profile *profile, const orr_launch *launch, double start, double duration) {
  const uint64_t key = key_of(launch);
  profile_row *row = profile->rows, *end = row + profile->row_count;
  while (row < end && row->key != key) row++;
  if (row == profile->rows + PROFILE_ROWS) {
    row--;
    *row = (profile_row){0, "others", "all the rest", row->launches, row->start, row->duration};
  } else if (row == end) {
    profile->row_count++;
    row->key = key;
    name_row(row, launch);
  }
  row->launches++;
  row->start += start;
  row->duration += duration;
}

static int longer_first(const void *a, const void *b) {
  const double first = ((const profile_row *)a)->duration, second = ((const profile_row *)b)->duration;
  return (first < second) - (first > second);
}

static void print_share(const step_profile *profile, double seconds) {
  printf("%10.2f %5.1f %%", 1e6 * seconds / (double)profile->steps,
         profile->seconds > 0 ? 100 * seconds / profile->seconds : 0);
}

static bool is_slight(const step_profile *profile, const profile_row *row) {
  return row->duration < 0.001 * profile->seconds;
}

static void print_plugins(const step_profile *profile, const profile_row *total, bool has_starts) {
  if (is_slight(profile, total)) return;
  print_share(profile, total->duration);
  printf("%*s%s\n", has_starts ? 35 : 23, "", total->plugins);
  for (const profile_row *row = profile->rows; row < profile->rows + profile->row_count; row++) {
    if (strcmp(row->plugins, total->plugins) != 0 || is_slight(profile, row)) continue;
    print_share(profile, row->duration);
    printf(" %9.3f %10.2f", row->launches / (double)profile->steps, 1e6 * row->duration / row->launches);
    if (has_starts) printf(" %11.2f", 1e6 * row->start / row->launches);
    printf("    %s\n", row->name);
  }
}

/* A row for each set of plugins. Returns their count. */
static int add_up_plugins(const step_profile *profile, profile_row *totals) {
  int count = 0;
  for (const profile_row *row = profile->rows; row < profile->rows + profile->row_count; row++) {
    int k = 0;
    while (k < count && strcmp(totals[k].plugins, row->plugins) != 0) k++;
    if (k == count)
      totals[count++] = *row;
    else
      totals[k].duration += row->duration;
  }
  return count;
}

void profile_print(step_profile *profile, const char *device) {
  if (!profile->steps) {
    puts("profile: no dynamics ran");
    return;
  }
  profile_row totals[PROFILE_ROWS];
  qsort(profile->rows, (size_t)profile->row_count, sizeof *profile->rows, longer_first);
  const int count = add_up_plugins(profile, totals);
  qsort(totals, (size_t)count, sizeof *totals, longer_first);

  const bool has_starts = !isnan(profile->rows->start);
  printf("profile of %" PRId64 " steps on %s; shares below 0.1 %% are left out\n", profile->steps, device);
  printf("%10s %7s %9s %10s%s  plugin, and its launches\n", "us a step", "share", "per step", "takes, us",
         has_starts ? "  starts, us" : "");
  for (int k = 0; k < count; k++) print_plugins(profile, &totals[k], has_starts);
  print_share(profile, profile->seconds);
  printf("%*swhole step\n", has_starts ? 35 : 23, "");
}
