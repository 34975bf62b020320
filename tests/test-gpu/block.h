/* block.h: what compiled kernels and the scheduler know of each other. Both C and C++ read it. */
#ifndef TEST_GPU_BLOCK_H
#define TEST_GPU_BLOCK_H

#include <stddef.h>
#include <stdint.h>

/* Fills memory that nothing has written: NaN as a float or a double, and far out of range as an index. */
#define TEST_POISON 0x7FF7A5A57FF7A5A5

typedef enum { TEST_SHUFFLE, TEST_ADD, TEST_MIN, TEST_MAX, TEST_OR } test_collective;

typedef struct {
  unsigned x, y;
} test_dimension;

/* Tells one call from another. */
typedef struct {
  const char *file;
  int line;
} test_site;

/* The running block. */
typedef struct test_block {
  test_dimension thread, block, threads, blocks;
  char *dynamic_shared;
  /* Waits for the lanes in `mask`, and gives the value of lane `source` or the reduction of all of theirs. */
  int64_t (*meet_warp)(struct test_block *, unsigned mask, test_collective, int64_t value, int source, test_site site);
  /* Waits for the block, and tells whether any thread's vote was nonzero. */
  int (*meet_block)(struct test_block *, int vote, test_site site);
} test_block;

/* What a compiled program exports, as `test_entry`. */
typedef struct {
  void (*run_thread)(test_block *, const void *parameters);
  size_t parameter_bytes;
  char *shared_begin, *shared_end; /* its __shared__ variables */
} test_program;

#endif
