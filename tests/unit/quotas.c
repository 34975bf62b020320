/* quotas.c: quotas are read from folders laid out like the kernel's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "run/quotas.h"
#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[64];

static int enter_folder(void **state) {
  (void)state;
  snprintf(folder, sizeof folder, "/tmp/orrery-quota-XXXXXX");
  return !mkdtemp(folder) || chdir(folder) || mkdir("cpu", 0700) || mkdir("pod", 0700) || mkdir("pod/job", 0700);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static int remove_folder(void **state) {
  (void)state;
  return chdir("/") || nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fputs(text, file);
  fclose(file);
}

static int allowed_of(int cores) {
  return cores_within_quota(cores, "memberships", ".");
}

static void version_2_takes_the_tightest_ancestor(void **state) {
  (void)state;
  put("memberships", "0::/pod/job\n");
  put("pod/job/cpu.max", "max 100000\n");
  assert_int_equal(allowed_of(64), 64);
  put("pod/job/cpu.max", "400000 50000\n");
  assert_int_equal(allowed_of(64), 8);
  assert_int_equal(allowed_of(6), 6);
  put("pod/cpu.max", "250000 100000\n");
  assert_int_equal(allowed_of(64), 3);
  put("cpu.max", "10000 100000\n");
  assert_int_equal(allowed_of(64), 1);
}

static void version_1_is_found_under_the_hosts_name(void **state) {
  (void)state;
  put("memberships", "5:cpuset:/docker/a1\n4:cpu,cpuacct:/docker/a1\n0::/\n");
  put("cpu/cpu.cfs_period_us", "100000\n");
  put("cpu/cpu.cfs_quota_us", "-1\n");
  assert_int_equal(allowed_of(64), 64);
  put("cpu/cpu.cfs_quota_us", "200000\n");
  assert_int_equal(allowed_of(64), 2);
  put("memberships", "5:cpuset:/docker/a1\n");
  assert_int_equal(allowed_of(64), 64);
}

static void memory_is_limited_in_both_versions(void **state) {
  (void)state;
  put("memberships", "0::/pod/job\n");
  put("pod/job/memory.max", "max\n");
  assert_true(bytes_within_quota(64e9, "memberships", ".") == 64e9);
  put("pod/memory.max", "8000000000\n");
  assert_true(bytes_within_quota(64e9, "memberships", ".") == 8e9);
  put("memberships", "3:memory:/docker/a1\n");
  assert_int_equal(mkdir("memory", 0700), 0);
  put("memory/memory.limit_in_bytes", "2000000000\n");
  assert_true(bytes_within_quota(64e9, "memberships", ".") == 2e9);
}

static void broken_files_set_no_limit(void **state) {
  (void)state;
  assert_int_equal(allowed_of(64), 64);
  put("memberships", "\nnonsense\n0::/\n");
  const char *const texts[] = {"", "100000", "100000 0", "0 100000"};
  for (size_t k = 0; k < sizeof texts / sizeof *texts; k++) {
    put("cpu.max", texts[k]);
    assert_int_equal(allowed_of(64), 64);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(version_2_takes_the_tightest_ancestor, enter_folder, remove_folder),
      cmocka_unit_test_setup_teardown(version_1_is_found_under_the_hosts_name, enter_folder, remove_folder),
      cmocka_unit_test_setup_teardown(memory_is_limited_in_both_versions, enter_folder, remove_folder),
      cmocka_unit_test_setup_teardown(broken_files_set_no_limit, enter_folder, remove_folder)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
