/* fiber.h: switching stacks, with no system call. A suspended fiber is its stack pointer. */
#ifndef TEST_GPU_FIBER_H
#define TEST_GPU_FIBER_H

/* A fiber that calls `body`, which must not return, when it is first resumed. `top` is aligned to 16 bytes. */
void *fiber_create(void *top, void (*body)(void *), void *argument);
/* Stores the running fiber in `suspended`, and resumes `next`. */
__attribute__((visibility("hidden"))) void fiber_switch(void **suspended, void *next);

#endif
