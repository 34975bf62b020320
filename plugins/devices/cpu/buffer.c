/* buffer.c: allocating arrays, and merging the threads' copies of them. */
#include "buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { PART_BYTES = 4096 };

typedef uint32_t narrow_words __attribute__((vector_size(16), may_alias));
typedef uint64_t wide_words __attribute__((vector_size(16), may_alias));
enum { VECTORS_PER_LINE = CACHE_LINE / sizeof(wide_words) };

cpu_buffer *buffer_create(size_t bytes) {
  const size_t rounded = (bytes / CACHE_LINE + 1) * CACHE_LINE;
  cpu_buffer *buffer = aligned_alloc(CACHE_LINE, sizeof *buffer + rounded);
  if (buffer) *buffer = (cpu_buffer){.bytes = rounded};
  return buffer;
}

/* Mapped pages cost nothing until they are written, and a thread mostly adds to its own part of space. */
bool buffer_make_copies(cpu_buffer *buffer, int threads, bool wide) {
  if (buffer->copies || threads == 1) return true;
  const size_t stride = (buffer->bytes + PART_BYTES - 1) / PART_BYTES * PART_BYTES + CACHE_LINE;
  void *copies = mmap(NULL, stride * (size_t)(threads - 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copies == MAP_FAILED) return false;
  buffer->copies = copies;
  buffer->stride = stride;
  buffer->copy_count = threads - 1;
  buffer->wide = wide;
  return true;
}

void buffer_destroy(cpu_buffer *buffer) {
  if (buffer->copies) munmap(buffer->copies, buffer->stride * (size_t)buffer->copy_count);
  free(buffer);
}

int buffer_part_count(const cpu_buffer *buffer) {
  return (int)((buffer->bytes + PART_BYTES - 1) / PART_BYTES);
}

/* A line of zeros is left unwritten, so it stays in every cache that holds it. */
static inline void merge_line(wide_words *sum, wide_words *copy, bool wide) {
  const wide_words any = copy[0] | copy[1] | copy[2] | copy[3];
  if (!(any[0] | any[1])) return;
  for (int k = 0; k < VECTORS_PER_LINE; k++) {
    if (wide)
      sum[k] += copy[k];
    else
      ((narrow_words *)sum)[k] += (narrow_words)copy[k];
    copy[k] = (wide_words){0, 0};
  }
}

void buffer_merge_part(cpu_buffer *buffer, int part) {
  const size_t begin = (size_t)part * PART_BYTES;
  const size_t end = begin + PART_BYTES < buffer->bytes ? begin + PART_BYTES : buffer->bytes;
  const bool wide = buffer->wide;
  for (int thread = 1; thread <= buffer->copy_count; thread++) {
    char *copy = buffer_for_thread(buffer, thread);
    for (size_t at = begin; at < end; at += CACHE_LINE)
      merge_line((wide_words *)(buffer->data + at), (wide_words *)(copy + at), wide);
  }
}

void buffer_merge(cpu_buffer *buffer) {
  for (int part = 0; buffer->unmerged && part < buffer_part_count(buffer); part++) buffer_merge_part(buffer, part);
  buffer->unmerged = false;
}
