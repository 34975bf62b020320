/* buffer.c: allocating arrays, and merging the threads' copies of them.
 *
 * A merge only reads the copies, and each thread clears its own before it adds again. So a line goes from one core to
 * another once in a step, and always as part of a stream. */
#include "buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PART_BYTES = 4096, HUGE_PAGE = 2 << 20 };

typedef uint32_t narrow_words __attribute__((vector_size(16), may_alias));
typedef uint64_t wide_words __attribute__((vector_size(16), may_alias));
enum { VECTORS_PER_LINE = CACHE_LINE / sizeof(wide_words) };

/* These follow the words of a copy. */
typedef struct {
  uint64_t round;                        /* the buffer's, when its thread last added to it */
  _Alignas(CACHE_LINE) bool is_merged[]; /* by part: it holds sums that have been counted */
} copy_notes;

static size_t round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

cpu_buffer *buffer_create(size_t bytes) {
  const size_t rounded = round_up(bytes + 1, CACHE_LINE), alignment = bytes < HUGE_PAGE / 2 ? CACHE_LINE : HUGE_PAGE;
  const size_t room = round_up(sizeof(cpu_buffer) + rounded, alignment);
  cpu_buffer *buffer = aligned_alloc(alignment, room);
  if (!buffer) return NULL;
  if (alignment == HUGE_PAGE) madvise(buffer, room, MADV_HUGEPAGE); /* only a hint, so it may fail */
  *buffer = (cpu_buffer){.bytes = rounded, .round = 1};
  return buffer;
}

/* Mapped pages cost nothing until they are written, and a thread mostly adds to its own part of space. */
bool buffer_make_copies(cpu_buffer *buffer, int threads, bool wide) {
  if (buffer->copies || threads == 1) return true;
  const size_t note_bytes = sizeof(copy_notes) + (size_t)buffer_part_count(buffer);
  const size_t stride = round_up(buffer->bytes + note_bytes, PART_BYTES) + CACHE_LINE;
  void *copies = mmap(NULL, stride * (size_t)(threads - 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copies == MAP_FAILED) return false;
  buffer->copies = copies;
  buffer->stride = stride;
  buffer->copy_count = threads - 1;
  buffer->wide = wide;
  return true;
}

void buffer_drop_copies(cpu_buffer *buffer) {
  buffer_merge(buffer);
  if (buffer->copies) munmap(buffer->copies, buffer->stride * (size_t)buffer->copy_count);
  buffer->copies = NULL;
  buffer->copy_count = 0;
}

void buffer_destroy(cpu_buffer *buffer) {
  buffer->unmerged = false;
  buffer_drop_copies(buffer);
  free(buffer);
}

int buffer_part_count(const cpu_buffer *buffer) {
  return (int)((buffer->bytes + PART_BYTES - 1) / PART_BYTES);
}

static size_t bytes_in_part(const cpu_buffer *buffer, int part) {
  const size_t rest = buffer->bytes - (size_t)part * PART_BYTES;
  return rest < PART_BYTES ? rest : PART_BYTES;
}

static char *part_of_copy(const cpu_buffer *buffer, int copy, int part) {
  return buffer->copies + (size_t)copy * buffer->stride + (size_t)part * PART_BYTES;
}

static copy_notes *notes_of(const cpu_buffer *buffer, int copy) {
  return (copy_notes *)(part_of_copy(buffer, copy, 0) + buffer->bytes);
}

void *buffer_for_adding(cpu_buffer *buffer, int thread) {
  if (thread == 0) return buffer->data;
  const int copy = thread - 1;
  copy_notes *notes = notes_of(buffer, copy);
  if (notes->round != buffer->round) {
    notes->round = buffer->round;
    for (int part = 0; part < buffer_part_count(buffer); part++)
      if (notes->is_merged[part]) memset(part_of_copy(buffer, copy, part), 0, bytes_in_part(buffer, part));
    memset(notes->is_merged, 0, (size_t)buffer_part_count(buffer));
  }
  return part_of_copy(buffer, copy, 0);
}

/* Returns whether there was anything to add. */
static inline bool add_line(wide_words *sum, const wide_words *line, bool wide) {
  const wide_words any = line[0] | line[1] | line[2] | line[3];
  if (!(any[0] | any[1])) return false;
  for (int k = 0; k < VECTORS_PER_LINE; k++)
    if (wide)
      sum[k] += line[k];
    else
      ((narrow_words *)sum)[k] += (narrow_words)line[k];
  return true;
}

void buffer_merge_part(cpu_buffer *buffer, int part) {
  const size_t bytes = bytes_in_part(buffer, part);
  const bool wide = buffer->wide;
  char *sums = buffer->data + (size_t)part * PART_BYTES;
  for (int copy = 0; copy < buffer->copy_count; copy++) {
    copy_notes *notes = notes_of(buffer, copy);
    if (notes->round != buffer->round) continue;
    const char *words = part_of_copy(buffer, copy, part);
    bool has_sums = false;
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
      has_sums |= add_line((wide_words *)(sums + at), (const wide_words *)(words + at), wide);
    if (has_sums) notes->is_merged[part] = true;
  }
}

void buffer_end_merge(cpu_buffer *buffer) {
  buffer->unmerged = false;
  buffer->round++;
}

void buffer_merge(cpu_buffer *buffer) {
  if (!buffer->unmerged) return;
  for (int part = 0; part < buffer_part_count(buffer); part++) buffer_merge_part(buffer, part);
  buffer_end_merge(buffer);
}
