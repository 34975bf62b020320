/* pack.c: packs a frame. It keeps one scale throughout, chosen from a sample, which leaves a short loop. */
#include "packing.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_RUN = 8, SAMPLES = 128, SAMPLE_LENGTH = 6, WIDEST_SCALE = 32 };

typedef struct {
  unsigned char *next;
  uint64_t pending; /* its lowest `count` bits are still to be finished */
  int count;
} bit_writer;

/* From 1 to 56 bits. */
static inline void put_bits(bit_writer *out, uint64_t value, int bits) {
  out->pending = out->pending << bits | value;
  out->count += bits;
  const uint64_t word = htobe64(out->pending << (64 - out->count));
  memcpy(out->next, &word, sizeof word);
  out->next += out->count >> 3;
  out->count &= 7;
}

/* The same, with the lowest byte first. */
static inline void put_reversed(bit_writer *out, uint64_t value, int bits) {
  const int whole = bits & ~7;
  put_bits(out, (__builtin_bswap64(value) >> 8 >> (56 - whole)) << (bits - whole) | value >> whole, bits);
}

static inline void put_corner(bit_writer *out, const packing *frame, const corner_code *code, const int32_t *point) {
  const uint64_t x = (uint32_t)(point[0] - frame->low[0]), y = (uint32_t)(point[1] - frame->low[1]),
                 z = (uint32_t)(point[2] - frame->low[2]);
  if (!code->joined_bits) {
    put_bits(out, x, code->bits[0]), put_bits(out, y, code->bits[1]), put_bits(out, z, code->bits[2]);
  } else if (code->joined_bits <= 56) {
    put_reversed(out, (x * code->range[1] + y) * code->range[2] + z, code->joined_bits);
  } else {
    const joined_number joined = (joined_number)(x * code->range[1] + y) * code->range[2] + z;
    put_reversed(out, (uint32_t)joined, 32);
    put_reversed(out, (uint64_t)(joined >> 32), code->joined_bits - 32);
  }
}

/* Joins the step between two points into `joined`, if it fits. */
static inline bool join_step(const int32_t *to, const int32_t *from, uint32_t range, uint32_t *joined) {
  const uint32_t x = (uint32_t)(to[0] - from[0]) + range / 2, y = (uint32_t)(to[1] - from[1]) + range / 2,
                 z = (uint32_t)(to[2] - from[2]) + range / 2;
  *joined = (x * range + y) * range + z;
  return (x < range) & (y < range) & (z < range);
}

/* An atom can join a run if it is near one of the two before it. */
static int choose_scale(const int32_t (*points)[3], int count, int corner_bits) {
  const int stride = count / SAMPLES + SAMPLE_LENGTH;
  int needs[WIDEST_SCALE + 2] = {0}, left = 0;
  for (int start = 2; start < count; start += stride)
    for (int atom = start; atom < start + SAMPLE_LENGTH && atom < count; atom++, left++) {
      int gaps[2] = {0, 0}, scale = FIRST_SCALE;
      for (int k = 0; k < 6; k++) {
        const int gap = abs(points[atom][k % 3] - points[atom - 1 - k / 3][k % 3]);
        if (gap > gaps[k / 3]) gaps[k / 3] = gap;
      }
      const uint32_t least = (uint32_t)(gaps[0] < gaps[1] ? gaps[0] : gaps[1]);
      while (scale <= WIDEST_SCALE && least >= scale_range(scale) / 2) scale++;
      needs[scale]++;
    }
  int best = FIRST_SCALE;
  for (int scale = FIRST_SCALE, near = 0, least_bits = INT32_MAX; scale <= WIDEST_SCALE; scale++) {
    near += needs[scale], left -= needs[scale];
    const int bits = near * scale + left * (corner_bits + 1);
    if (bits < least_bits) least_bits = bits, best = scale;
  }
  return best;
}

size_t pack_points(packing *frame, const int32_t (*points)[3], int count, unsigned char *bytes) {
  const corner_code code = corner_code_of(frame);
  const int scale = frame->scale = choose_scale(points, count, code.bits[0] + code.bits[1] + code.bits[2]);
  const packing stated = *frame;
  const uint32_t range = scale_range(scale);
  bit_writer out = {bytes, 0, 0};
  for (int first = 0, last_run = -1; first < count;) {
    uint32_t steps[LONGEST_RUN];
    int run = first + 1 < count && join_step(points[first], points[first + 1], range, steps);
    while (run && run < LONGEST_RUN && first + run + 1 < count &&
           join_step(points[first + run + 1], points[run == 1 ? first : first + run], range, steps + run))
      run++;
    put_corner(&out, &stated, &code, points[first + (run > 0)]);
    if (run == last_run)
      put_bits(&out, 0, 1);
    else
      put_bits(&out, 32 + 3 * (uint64_t)run + 1, 6);
    for (int k = 0; k < run; k++) put_reversed(&out, steps[k], scale);
    first += run + 1, last_run = run;
  }
  return (size_t)(out.next - bytes) + (out.count > 0);
}
