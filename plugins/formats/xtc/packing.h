/* packing.h: XTC's packing of positions, once they are rounded to integers.
 *
 * The bits are a series of groups. A group is one atom, counted from the frame's lowest corner; a flag that says
 * whether five bits follow, which set the length of the run and move the scale by one; and a run of atoms, each as a
 * small step from the one before. The first of a run comes before the group's own atom in the system, which suits
 * water. Three numbers are joined as the digits of one, whose bytes are written lowest first. */
#ifndef XTC_PACKING_H
#define XTC_PACKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A run's steps take `scale` bits, and lie within half of scale_range either way. */
enum { FIRST_SCALE = 9, LAST_SCALE = 72 };

/* Roughly the cube root of 2^scale; the format fixes the departures. */
static inline uint32_t scale_range(int scale) {
  static const uint32_t ranges[LAST_SCALE - FIRST_SCALE + 1] = {
      8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
      101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
      1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
      16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
      208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
      2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};
  return ranges[scale - FIRST_SCALE];
}

/* No atom takes more than this many bytes, and the packer may touch SLACK more after the last. */
enum { MOST_BYTES_PER_ATOM = 13, SLACK = 16 };

/* What a frame states before its bits. */
typedef struct {
  int32_t low[3], high[3];
  int32_t scale; /* at the first group */
} packing;

typedef unsigned __int128 joined_number;

static inline int bit_length(joined_number number) {
  int bits = 0;
  for (; number; number >>= 1) bits++;
  return bits;
}

/* How a group's own atom is written. */
typedef struct {
  uint32_t range[3];
  int joined_bits; /* 0 if a range is too wide for joining */
  int bits[3];     /* of each number, then */
} corner_code;

static inline corner_code corner_code_of(const packing *frame) {
  corner_code code;
  joined_number product = 1;
  for (int k = 0; k < 3; k++) {
    code.range[k] = (uint32_t)frame->high[k] - (uint32_t)frame->low[k] + 1;
    code.bits[k] = bit_length(code.range[k]);
    product *= code.bits[k] <= 24 ? code.range[k] : 0;
  }
  code.joined_bits = bit_length(product);
  return code;
}

/* Given `low` and `high`, chooses the scale and returns the count of bytes. */
size_t pack_points(packing *frame, const int32_t (*points)[3], int count, unsigned char *bytes);
/* Multiplies by `unit`. Returns false if the bits make no sense. */
bool unpack_points(const packing *frame, const unsigned char *bytes, size_t size, double unit, int count,
                   double (*position)[3]);

#endif
