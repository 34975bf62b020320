/* buffer.h: the memory behind arrays. Each thread but the first adds to its own copy, which is merged on demand. */
#ifndef CPU_BUFFER_H
#define CPU_BUFFER_H

#include <orrery/device.h>

enum { CACHE_LINE = 64 };

typedef struct {
  size_t bytes;  /* a whole number of cache lines */
  char *copies;  /* NULL until something adds to it */
  size_t stride; /* bytes from one copy to the next */
  int copy_count;
  bool wide;      /* its words have 64 bits, not 32 */
  bool unmerged;  /* the copies may hold something that `data` lacks */
  uint64_t round; /* grows with each merge */
  _Alignas(CACHE_LINE) char data[];
} cpu_buffer;

static inline cpu_buffer *buffer_of(void *data) {
  return (cpu_buffer *)((char *)data - offsetof(cpu_buffer, data));
}

/* Both return NULL or false if there is no room. */
cpu_buffer *buffer_create(size_t bytes);
bool buffer_make_copies(cpu_buffer *buffer, int threads, bool wide);
void buffer_drop_copies(cpu_buffer *buffer); /* after merging them */
void buffer_destroy(cpu_buffer *buffer);

/* Where `thread` adds until the next merge. Only that thread may call it. */
void *buffer_for_adding(cpu_buffer *buffer, int thread);

/* Merging adds the copies' sums to `data`: each part once, perhaps at the same time, then buffer_end_merge. */
int buffer_part_count(const cpu_buffer *buffer);
void buffer_merge_part(cpu_buffer *buffer, int part);
void buffer_end_merge(cpu_buffer *buffer);
void buffer_merge(cpu_buffer *buffer); /* all of that, if it is unmerged */

#endif
