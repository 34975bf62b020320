/* memory.c: memory that shows up a kernel's mistakes. */
#include "memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "block.h"

static size_t round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/* The mapping is a page that holds its length, a guard page, the pages of the data and another guard page. */
void *guarded_allocate(size_t bytes) {
  if (bytes > SIZE_MAX / 2) return NULL;
  const size_t page = (size_t)getpagesize(), usable = round_up(bytes, page), length = usable + 3 * page;
  char *mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return NULL;
  char *end = mapping + 2 * page + usable;
  if (mprotect(mapping + page, page, PROT_NONE) || mprotect(end, page, PROT_NONE)) {
    munmap(mapping, length);
    return NULL;
  }
  memcpy(mapping, &length, sizeof length);
  return end - round_up(bytes, 64);
}

static char *mapping_of(const void *data) {
  const size_t page = (size_t)getpagesize();
  return (char *)data - (uintptr_t)data % page - 2 * page;
}

size_t guarded_length(const void *data) {
  size_t length = 0;
  if (data) memcpy(&length, mapping_of(data), sizeof length);
  return length;
}

void guarded_release(void *data) {
  if (data) munmap(mapping_of(data), guarded_length(data));
}

void poison(void *data, size_t bytes) {
  const int64_t pattern = TEST_POISON;
  char *next = data;
  for (; bytes >= sizeof pattern; bytes -= sizeof pattern, next += sizeof pattern)
    memcpy(next, &pattern, sizeof pattern);
  if (bytes) memcpy(next, &pattern, bytes);
}
