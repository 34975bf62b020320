/* parts.c: packing and unpacking parts of the mesh. */
#include "parts.h"

#include <string.h>

pme_part pme_part_of(const pme_mesh_format *format, const mesh_span spans[3]) {
  pme_part part = {{0}, {0}};
  for (int axis = 0; axis < 3 && spans[axis].end; axis++) {
    const int size = format->size[axis], first = 2 * size - spans[axis].lead;
    part.extent[axis] = orr_min_int(size, spans[axis].end - first);
    part.low[axis] = part.extent[axis] < size ? mesh_wrap(first, size) : 0;
  }
  return part;
}

static bool covers_plane(const pme_mesh_format *format, const pme_part *part, int x) {
  return mesh_wrap(x - part->low[0] + format->size[0], format->size[0]) < part->extent[0];
}

size_t pme_packed_bytes(const pme_mesh_format *format, const pme_part *part, int begin, int end) {
  size_t planes = 0;
  for (int x = begin; x < end; x++) planes += covers_plane(format, part, x);
  return planes * (size_t)part->extent[1] * (size_t)part->extent[2] * format->word;
}

static void add_words(size_t word, void *restrict sums, const void *restrict terms, size_t bytes) {
  if (word == sizeof(uint32_t))
    for (size_t k = 0; k < bytes / sizeof(uint32_t); k++) ((uint32_t *)sums)[k] += ((const uint32_t *)terms)[k];
  else
    for (size_t k = 0; k < bytes / sizeof(uint64_t); k++) ((uint64_t *)sums)[k] += ((const uint64_t *)terms)[k];
}

/* Moves `rows` runs of `bytes`, which lie `row_bytes` apart in the mesh. */
static char *move_runs(size_t word, pme_packing packing, char *points, int rows, size_t row_bytes, size_t bytes,
                       char *packed) {
  if (bytes == row_bytes) bytes *= (size_t)rows, rows = 1;
  for (int row = 0; row < rows && bytes; row++, points += row_bytes, packed += bytes) {
    if (packing == PME_UNPACK_AND_ADD)
      add_words(word, points, packed, bytes);
    else if (packing == PME_UNPACK)
      memcpy(points, packed, bytes);
    else
      memcpy(packed, points, bytes);
    if (packing == PME_PACK_AND_CLEAR) memset(points, 0, bytes);
  }
  return packed;
}

/* The mesh's faces cut the part's rectangle into as many as four, which are packed in turn. */
char *pme_move_plane(const pme_mesh_format *format, const pme_part *part, pme_packing packing, int x, char *plane,
                     char *packed) {
  if (!covers_plane(format, part, x)) return packed;
  const size_t word = format->word, row_bytes = (size_t)format->size[2] * word;
  const int rows_before_face = orr_min_int(part->extent[1], format->size[1] - part->low[1]);
  const int points_before_face = orr_min_int(part->extent[2], format->size[2] - part->low[2]);
  for (int wraps_y = 0; wraps_y < 2; wraps_y++)
    for (int wraps_z = 0; wraps_z < 2; wraps_z++) {
      const size_t y = wraps_y ? 0 : (size_t)part->low[1], z = wraps_z ? 0 : (size_t)part->low[2];
      const int rows = wraps_y ? part->extent[1] - rows_before_face : rows_before_face;
      const int points = wraps_z ? part->extent[2] - points_before_face : points_before_face;
      packed =
          move_runs(word, packing, plane + y * row_bytes + z * word, rows, row_bytes, (size_t)points * word, packed);
    }
  return packed;
}
