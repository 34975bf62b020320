/* group_loop.h: for a group operation that is worth a loop of its own on a CPU.
 *
 * ORR_GROUP_OP_THROUGH is ORR_GROUP_OP_ON, but a CPU calls `loop(args, body, groups, count)` for each block of groups
 * with consecutive indices. The loop calls the body, and is free to prepare its inputs or to run it in vector lanes. */
#ifndef ORRERY_KERNEL_GROUP_LOOP_H
#define ORRERY_KERNEL_GROUP_LOOP_H

#include <orrery/kernel/group.h>

#if ORR_GPU
#define ORR_GROUP_OP_THROUGH(loop, name, arguments, FIELDS) ORR_GROUP_OP_ON(name, arguments, FIELDS)
#else
/* The body is no ORR_FUNCTION, since at -Og GCC refuses a call through a pointer to a function that it must inline. */
#define ORR_GROUP_OP_THROUGH(loop, name, arguments, FIELDS)                                                        \
  static inline void name(ORR_ARGS_PARAMETER(arguments), orr_group *group);                                        \
  __attribute__((flatten)) static void name##_run(const void *, int, int, void *);                                 \
  ORR_REGISTER(name, arguments, FIELDS, ORR_GROUP_SHAPE, NULL, loop(args, name, (orr_group *)groups, end - begin)) \
  static inline void name(ORR_ARGS_PARAMETER(arguments), orr_group *group)
#endif

#endif
