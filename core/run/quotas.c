/* quotas.c: reads quotas from both versions of control groups. */
#include "run/quotas.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Word `index` of a file, from 0. No limit is written as "max" or -1, and gives NaN like a missing file. */
static double number_in(const char *folder, const char *name, int index) {
  char path[2 * PATH_MAX], word[32] = "";
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file) return NAN;
  while (index >= 0 && fscanf(file, "%31s", word) == 1) index--;
  fclose(file);
  const double value = strtod(word, NULL);
  return index < 0 && value > 0 ? value : NAN;
}

typedef struct {
  const char *controller;
  double (*quota_of)(const char *folder, bool is_version_2);
} resource;

static double cores_of(const char *folder, bool is_version_2) {
  if (is_version_2) return number_in(folder, "cpu.max", 0) / number_in(folder, "cpu.max", 1);
  return number_in(folder, "cpu.cfs_quota_us", 0) / number_in(folder, "cpu.cfs_period_us", 0);
}

static double bytes_of(const char *folder, bool is_version_2) {
  return number_in(folder, is_version_2 ? "memory.max" : "memory.limit_in_bytes", 0);
}

/* Every ancestor of a group limits it. A container may see only its own group, at the top, under the host's name. */
static double tightest_quota(resource of, const char *mount, bool is_version_2, char *group) {
  for (double tightest = INFINITY;;) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s%s", mount, is_version_2 ? "" : of.controller, group);
    tightest = fmin(tightest, of.quota_of(folder, is_version_2));
    char *last = strrchr(group, '/');
    if (!last) return tightest;
    *last = 0;
  }
}

static bool lists(char *controllers, const char *controller) {
  while (controllers)
    if (strcmp(strsep(&controllers, ","), controller) == 0) return true;
  return false;
}

static double within_quota(resource of, double amount, const char *memberships, const char *mount) {
  FILE *file = fopen(memberships, "r");
  if (!file) return amount;
  char line[PATH_MAX]; /* number:controllers:group, with no controllers in version 2 */
  while (fgets(line, sizeof line, file)) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (!group) continue;
    const bool is_version_2 = !*controllers;
    if (is_version_2 || lists(controllers, of.controller))
      amount = fmin(amount, tightest_quota(of, mount, is_version_2, group));
  }
  fclose(file);
  return amount;
}

int cores_within_quota(int cores, const char *memberships, const char *mount) {
  return (int)ceil(within_quota((resource){"cpu", cores_of}, cores, memberships, mount));
}

double bytes_within_quota(double bytes, const char *memberships, const char *mount) {
  return within_quota((resource){"memory", bytes_of}, bytes, memberships, mount);
}
