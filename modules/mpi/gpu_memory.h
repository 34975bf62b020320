/* gpu_memory.h: whether this MPI can send from a GPU's memory. */
#ifndef MPI_GPU_MEMORY_H
#define MPI_GPU_MEMORY_H

#include <stdbool.h>

/* Collective: true only if it holds on every rank. */
bool all_take_gpu_memory(void);

#endif
