/* source.h: turns a launch into the text of one kernel, and into that kernel's parameters. */
#ifndef CUDA_SOURCE_H
#define CUDA_SOURCE_H

#include <orrery/device.h>
#include <stdio.h>

/* What all kernels of a plan are compiled for. */
typedef struct {
  bool is_double, triclinic, timed;
  int group_size;
} kernel_setting;

enum { KERNEL_NAME_SIZE = 96, MAX_PARAMETER_WORDS = 480 };

/* A kernel's parameters: this header, then a word or more for each array, count and VALUE field. */
typedef struct {
  const int64_t *clock; /* a step, such as the first of the running graph */
  int32_t since_clock, blocks;
  uint64_t *times; /* if timed: when the kernel began and ended, in ns */
  orr_run_status *status;
  uint64_t words[MAX_PARAMETER_WORDS];
} kernel_parameters;

typedef struct {
  char name[KERNEL_NAME_SIZE];
  uint64_t identity; /* a checksum of all that decides the text */
  int blocks, threads, shared_bytes;
  size_t parameter_bytes;
  kernel_parameters parameters; /* less clock, since_clock and times */
} kernel_source;

/* False if the parameters do not fit. */
bool describe_kernel(const orr_launch *launch, kernel_setting setting, kernel_source *kernel);
/* The text, from malloc. The kernel takes `capacity` sets of parameters, one for each row of blocks. */
char *write_kernel(const orr_launch *launch, kernel_setting setting, int capacity);

/* modules.c: writes the public headers that the launch needs, then each of its modules in a namespace of its own. */
void write_modules(FILE *out, const orr_launch *launch);
/* The namespace of operation `op`'s module is "module_" and this number. */
int module_number(const orr_launch *launch, int op);

#endif
