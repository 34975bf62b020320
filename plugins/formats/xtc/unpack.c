/* unpack.c: unpacks a frame from any program. */
#include "packing.h"

typedef struct {
  const unsigned char *bytes;
  size_t size, next; /* `next` runs on past the end, where zeros are read */
  uint64_t pending;
  int count;
} bit_reader;

/* At most 32 bits. */
static uint32_t take_bits(bit_reader *in, int bits) {
  for (; in->count < bits; in->count += 8, in->next++)
    in->pending = in->pending << 8 | (in->next < in->size ? in->bytes[in->next] : 0);
  in->count -= bits;
  return (uint32_t)(in->pending >> in->count & ((UINT64_C(1) << bits) - 1));
}

static void take_joined(bit_reader *in, int bits, uint32_t range_y, uint32_t range_z, int64_t digits[3]) {
  joined_number joined = 0;
  for (int done = 0; done < bits; done += 8)
    joined |= (joined_number)take_bits(in, bits - done < 8 ? bits - done : 8) << done;
  digits[2] = (uint32_t)(joined % range_z), joined /= range_z;
  digits[1] = (uint32_t)(joined % range_y), digits[0] = (uint32_t)(joined / range_y);
}

static void take_corner(bit_reader *in, const packing *frame, const corner_code *code, int64_t point[3]) {
  if (code->joined_bits) take_joined(in, code->joined_bits, code->range[1], code->range[2], point);
  for (int k = 0; k < 3; k++) point[k] = frame->low[k] + (code->joined_bits ? point[k] : take_bits(in, code->bits[k]));
}

static void take_step(bit_reader *in, int scale, int64_t point[3]) {
  const uint32_t range = scale_range(scale);
  int64_t step[3];
  take_joined(in, scale, range, range, step);
  for (int k = 0; k < 3; k++) point[k] += step[k] - range / 2;
}

/* Every point lies within the stated bounds, which shows most damage. */
static bool place(const packing *frame, const int64_t point[3], double unit, double position[3]) {
  for (int k = 0; k < 3; k++) {
    if (point[k] < frame->low[k] || point[k] > frame->high[k]) return false;
    position[k] = unit * (double)point[k];
  }
  return true;
}

bool unpack_points(const packing *frame, const unsigned char *bytes, size_t size, double unit, int count,
                   double (*position)[3]) {
  const corner_code code = corner_code_of(frame);
  if (!code.range[0] || !code.range[1] || !code.range[2]) return false;
  bit_reader in = {.bytes = bytes, .size = size};
  for (int first = 0, run = 0, scale = frame->scale; first < count; first += run + 1) {
    int64_t point[3] = {0};
    int change = 0;
    take_corner(&in, frame, &code, point);
    if (take_bits(&in, 1)) {
      const int word = (int)take_bits(&in, 5);
      run = word / 3, change = word % 3 - 1;
    }
    if (first + run >= count || scale < FIRST_SCALE || scale > LAST_SCALE) return false;
    if (!place(frame, point, unit, position[first + (run > 0)])) return false;
    for (int k = 0; k < run; k++) {
      take_step(&in, scale, point);
      if (!place(frame, point, unit, position[k ? first + k + 1 : first])) return false;
    }
    scale += change;
  }
  return in.next <= size;
}
