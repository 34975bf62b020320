/* fault.h: how an operation stops a run. Shared by host code and kernels. */
#ifndef ORRERY_FAULT_H
#define ORRERY_FAULT_H

#ifndef __CUDACC_RTC__
#include <stdint.h>
#endif

/* Codes that the core explains itself. A plugin's own codes are positive. */
enum { ORR_FAULT_FORCE = -1, ORR_FAULT_SPEED = -2 };

/* The first fault stays until the host has dealt with it, and until then no operation changes the state. */
typedef struct {
  int32_t code;   /* 0: none */
  int32_t owner;  /* the core's number for the plugin instance */
  int32_t atom;   /* or -1 */
  int32_t amount; /* the largest raised with this code, such as the room that a list needs */
  int64_t step;
} orr_fault;

typedef struct {
  orr_fault fault;
  int32_t spilled; /* "force_spill" may hold something */
  int32_t clipped; /* a force was too large even for that */
} orr_run_status;

/* The first member of every operation's arguments. */
typedef struct {
  orr_run_status *status;
  int64_t step;
  int32_t count; /* of items, groups or units */
  int32_t owner;
} orr_launch_state;

#endif
