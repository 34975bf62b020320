/* profile.h: where a step's time goes. A device adds what it measures, and prints the table as it closes. */
#ifndef DEVICES_PROFILE_H
#define DEVICES_PROFILE_H

#include <orrery/device.h>

enum { PROFILE_ROWS = 256, PROFILE_NAME_SIZE = 160 };

/* Sums over the launches that run the same operations. Times are in seconds. */
typedef struct {
  uint64_t key;
  char plugins[PROFILE_NAME_SIZE], name[PROFILE_NAME_SIZE];
  double launches, start, duration;
} profile_row;

/* Zeroed, it is ready for use. The device keeps `steps` and `seconds`. */
typedef struct {
  int64_t steps;
  double seconds;
  int row_count;
  profile_row rows[PROFILE_ROWS];
} step_profile;

/* `start` counts from the step's beginning, and is NAN on a device that does not measure it. */
void profile_add(step_profile *profile, const orr_launch *launch, double start, double duration);
/* To standard output. */
void profile_print(step_profile *profile, const char *device);

#endif
