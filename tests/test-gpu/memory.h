/* memory.h: memory that shows up a kernel's mistakes. */
#ifndef TEST_GPU_MEMORY_H
#define TEST_GPU_MEMORY_H

#include <stddef.h>

/* Lies between pages that fault, and ends less than 64 bytes before the second. Aligned to 64 bytes; NULL if there is
 * no room. */
void *guarded_allocate(size_t bytes);
size_t guarded_length(const void *data); /* guards included; 0 for NULL */
void guarded_release(void *data);        /* accepts NULL */
void poison(void *data, size_t bytes);

#endif
