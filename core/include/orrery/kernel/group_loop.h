/* group_loop.h: for a group operation that is worth a loop of its own on a CPU.
 *
 * ORR_GROUP_OP_THROUGH is ORR_GROUP_OP_ON, but a CPU calls `loop(args, body, groups, count)` for each block of groups
 * with rising indices. The loop calls the body, and is free to prepare its inputs or to run it in vector lanes.
 *
 * ORR_BLOCK_OP is for a CPU alone, beside an ORR_GROUP_OP of the same name for a GPU. Its body sees such a block, as
 * `groups` and `count`. */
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

#define ORR_BLOCK_OP_ON(name, arguments, FIELDS)                                                             \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), orr_group *groups, int count);                       \
  ORR_REGISTER(name, arguments, FIELDS, ORR_GROUP_SHAPE, NULL, name(args, (orr_group *)groups, end - begin)) \
  ORR_FUNCTION void name(ORR_ARGS_PARAMETER(arguments), orr_group *groups, int count)
#define ORR_BLOCK_OP(name, FIELDS) ORR_ARGUMENTS(name, FIELDS) ORR_BLOCK_OP_ON(name, name, FIELDS)
#endif

#endif
