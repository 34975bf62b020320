/* tasks.h: cutting a launch of operations into tasks, by a rule that ignores the thread count, and running them. */
#ifndef CPU_TASKS_H
#define CPU_TASKS_H

#include <orrery/device.h>

int launch_task_count(const orr_launch *launch);

/* The room that launch_bind needs. */
size_t launch_argument_bytes(const orr_launch *launch);
/* Writes the arguments with which `thread` runs the launch's operations. */
void launch_bind(const orr_launch *launch, int64_t step, int thread, char *arguments);
void launch_run_task(const orr_launch *launch, const char *arguments, int task);

#endif
