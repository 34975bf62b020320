/* tasks.c: the tasks of item, group, scalar and kernel launches. */
#include "tasks.h"

#include "buffer.h"

#include <string.h>

/* Groups in double precision are the larger, so room for them serves both. */
#define ORR_DOUBLE 1
#include <orrery/kernel/group.h>

enum { GROUP_BLOCK = 32, LEAST_ITEM_GRAIN = 128, MOST_DEFAULT_TASKS = 512 };

static int unit_count(const orr_bound_op *op) {
  const int count = ((const orr_launch_state *)op->arguments)->count;
  const orr_live live = op->call.live;
  return live.array ? orr_min_int(count, ((const int32_t *)live.array->data)[live.index]) : count;
}

static int grain_of(const orr_bound_op *op) {
  if (op->op->shape == ORR_GROUP_SHAPE) return 2 * GROUP_BLOCK;
  if (op->call.cpu_grain > 0) return op->call.cpu_grain;
  return orr_max_int(op->op->shape == ORR_ITEM_SHAPE ? LEAST_ITEM_GRAIN : 1, unit_count(op) / MOST_DEFAULT_TASKS);
}

static int task_count(const orr_bound_op *op) {
  return unit_count(op) > 0 ? (unit_count(op) - 1) / grain_of(op) + 1 : 0;
}

int launch_task_count(const orr_launch *launch) {
  if (launch->shape == ORR_SCALAR_SHAPE) return 1;
  if (launch->shape == ORR_GROUP_SHAPE) return task_count(launch->ops);
  int count = 0;
  for (int k = 0; k < launch->op_count; k++) count += task_count(launch->ops + k);
  return count;
}

static size_t argument_bytes(const orr_bound_op *op) {
  return (op->op->arguments_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

size_t launch_argument_bytes(const orr_launch *launch) {
  size_t bytes = 0;
  for (int k = 0; k < launch->op_count; k++) bytes += argument_bytes(launch->ops + k);
  return bytes;
}

void launch_bind(const orr_launch *launch, int64_t step, int thread, char *arguments) {
  for (const orr_bound_op *op = launch->ops; op < launch->ops + launch->op_count; op++) {
    memcpy(arguments, op->arguments, op->op->arguments_size);
    ((orr_launch_state *)arguments)->step = step;
    ((orr_launch_state *)arguments)->count = unit_count(op);
    for (int k = 0; thread && op->op->fields[k].name; k++) {
      const orr_field *field = op->op->fields + k;
      if (field->role != ORR_ADDS) continue;
      const void *copy = buffer_for_adding(buffer_of(op->arrays[k]->data), thread);
      memcpy(arguments + field->offset, &copy, sizeof copy);
    }
    arguments += argument_bytes(op);
  }
}

static void run_each_op(const orr_launch *launch, const char *arguments, int begin, int end, void *groups) {
  for (const orr_bound_op *op = launch->ops; op < launch->ops + launch->op_count; op++) {
    op->op->run(arguments, begin, end, groups);
    arguments += argument_bytes(op);
  }
}

static void run_groups(const orr_launch *launch, const char *arguments, int begin, int end) {
  _Alignas(CACHE_LINE) orr_group groups[GROUP_BLOCK];
  for (; begin < end; begin += GROUP_BLOCK)
    run_each_op(launch, arguments, begin, orr_min_int(begin + GROUP_BLOCK, end), groups);
}

void launch_run_task(const orr_launch *launch, const char *arguments, int task) {
  if (launch->shape == ORR_SCALAR_SHAPE) {
    run_each_op(launch, arguments, 0, 1, NULL);
    return;
  }
  const orr_bound_op *op = launch->ops;
  for (; task >= task_count(op); op++) {
    task -= task_count(op);
    arguments += argument_bytes(op);
  }
  const int begin = task * grain_of(op), end = begin + orr_min_int(grain_of(op), unit_count(op) - begin);
  if (launch->shape == ORR_GROUP_SHAPE)
    run_groups(launch, arguments, begin, end);
  else
    op->op->run(arguments, begin, end, NULL);
}
