/* scheduler.h: runs the threads of a block as fibers, and lets them meet at barriers and warp collectives. */
#ifndef TEST_GPU_SCHEDULER_H
#define TEST_GPU_SCHEDULER_H

#include "kernel.h"

enum { MAX_THREADS = 1024, MAX_SHARED_BYTES = 227 * 1024 };

typedef struct scheduler scheduler;

scheduler *scheduler_create(void);       /* NULL if there is no room */
void scheduler_destroy(scheduler *self); /* accepts NULL */
/* Runs one block, counted through the rows, to its end; `random` decides the order of its threads. Aborts if they fail
 * to meet as CUDA requires.
 */
void scheduler_run(scheduler *self, const gpu_node *node, int block, unsigned random);

#endif
