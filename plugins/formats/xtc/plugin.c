/* plugin.c: GROMACS's compressed trajectories. Each frame stands alone, in big-endian words, nm and ps. */
#include "../frames.h"
#include "packing.h"

#include <math.h>

enum { MAGIC = 1995, MOST_UNPACKED_ATOMS = 9 };
/* The words that begin a frame, and those that follow if it is packed. */
enum { ATOM_COUNT = 1, TIME = 3, BOX = 4, ATOM_COUNT_AGAIN = 13, HEAD_WORDS };
enum { PRECISION, LOW, HIGH = 4, SCALE = 7, BYTE_COUNT, PACKING_WORDS };

/* Keeps any difference of two points within 31 bits. */
static const double farthest_point = 1e9;

static size_t packed_room(int atom_count) {
  return (size_t)atom_count * MOST_BYTES_PER_ATOM + SLACK;
}

static int32_t nearest(double value) {
  return (int32_t)(value + copysign(0.5, value));
}

/* Returns false if a position is out of range. */
static bool round_points(const double (*position)[3], int count, double precision, int32_t (*points)[3],
                         packing *frame) {
  enum { BLOCK = 12 }; /* whole atoms in whole vectors */
  const double *values = (const double *)position;
  const size_t size = 3 * (size_t)count;
  double low[BLOCK], high[BLOCK];
  for (int k = 0; k < BLOCK; k++) low[k] = high[k] = values[k];
  for (size_t start = 0; start < size; start += BLOCK) {
    const double *block = values + (start + BLOCK <= size ? start : size - BLOCK);
    for (int k = 0; k < BLOCK; k++) {
      low[k] = block[k] < low[k] ? block[k] : low[k];
      high[k] = block[k] > high[k] ? block[k] : high[k];
    }
  }
  for (int k = 0; k < 3; k++) {
    for (int other = k; other < BLOCK; other += 3)
      low[k] = fmin(low[k], low[other]), high[k] = fmax(high[k], high[other]);
    if (!(fmax(-low[k], high[k]) * precision < farthest_point)) return false;
    frame->low[k] = nearest(low[k] * precision), frame->high[k] = nearest(high[k] * precision);
  }
  for (size_t k = 0; k < size; k++) ((int32_t *)points)[k] = nearest(values[k] * precision);
  return true;
}

static orr_status append_packed(orr_frame_sink *sink, const orr_frame *frame, unsigned char *head, unsigned char *at) {
  const size_t point_bytes = (size_t)sink->atom_count * sizeof(int32_t[3]);
  if (!sink->scratch) sink->scratch = orr->allocate(sink->context, point_bytes + packed_room(sink->atom_count), 1);
  unsigned char *bytes = (unsigned char *)sink->scratch + point_bytes;
  const float precision = (float)(1 / sink->resolution);
  packing stated;
  if (!round_points(frame->position, sink->atom_count, precision, sink->scratch, &stated))
    return orr->fail(sink->context, "cannot write %s: at step %" PRId64 " an atom is more than %g nm from the origin",
                     sink->path, frame->step, farthest_point * sink->resolution);
  const size_t size = pack_points(&stated, sink->scratch, sink->atom_count, bytes);
  memset(bytes + size, 0, 3);
  at = put_big_float(at, precision);
  for (int k = 0; k < 3; k++) at = put_big_word(at, (uint32_t)stated.low[k]);
  for (int k = 0; k < 3; k++) at = put_big_word(at, (uint32_t)stated.high[k]);
  at = put_big_word(put_big_word(at, (uint32_t)stated.scale), (uint32_t)size);
  fwrite(head, 1, (size_t)(at - head), sink->stream);
  fwrite(bytes, 4, (size + 3) / 4, sink->stream);
  return ORR_OK;
}

/* The step starts again from 0 at 2^31. */
static orr_status append(orr_frame_sink *sink, const orr_frame *frame) {
  unsigned char head[4 * (HEAD_WORDS + 3 * MOST_UNPACKED_ATOMS)], *at = put_big_word(head, MAGIC);
  at = put_big_word(at, (uint32_t)sink->atom_count);
  at = put_big_word(at, (uint32_t)(frame->step & INT32_MAX));
  at = put_big_float(at, frame->time);
  at = put_big_vectors(at, frame->box, 3, 1);
  at = put_big_word(at, (uint32_t)sink->atom_count);
  if (sink->atom_count > MOST_UNPACKED_ATOMS) return append_packed(sink, frame, head, at);
  at = put_big_vectors(at, frame->position, sink->atom_count, 1);
  fwrite(head, 1, (size_t)(at - head), sink->stream);
  return ORR_OK;
}

static bool recognizes(const unsigned char *head) {
  return !head[0] && !head[1] && 256 * head[2] + head[3] == MAGIC;
}

static orr_status read_words(const orr_frame_source *source, uint32_t *words, int count) {
  ORR_TRY(read_bytes(source, words, (size_t)count * sizeof *words));
  for (int k = 0; k < count; k++) words[k] = be32toh(words[k]);
  return ORR_OK;
}

static orr_status read_unpacked(const orr_frame_source *source) {
  uint32_t words[3 * MOST_UNPACKED_ATOMS] = {0};
  ORR_TRY(read_words(source, words, 3 * source->atom_count));
  for (int k = 0; k < 3 * source->atom_count; k++) source->position[k / 3][k % 3] = float_of_word(words[k]);
  return ORR_OK;
}

static orr_status read_packed(const orr_frame_source *source, unsigned char *bytes) {
  uint32_t words[PACKING_WORDS];
  ORR_TRY(read_words(source, words, PACKING_WORDS));
  packing stated = {.scale = (int32_t)words[SCALE]};
  for (int k = 0; k < 3; k++) stated.low[k] = (int32_t)words[LOW + k], stated.high[k] = (int32_t)words[HIGH + k];
  const double precision = float_of_word(words[PRECISION]);
  const size_t size = words[BYTE_COUNT], padded = (size + 3) / 4 * 4;
  if (precision > 0 && padded <= packed_room(source->atom_count)) {
    ORR_TRY(read_bytes(source, bytes, padded));
    if (unpack_points(&stated, bytes, size, 1 / precision, source->atom_count, source->position)) return ORR_OK;
  }
  return reject_frame(source, "the packed positions are damaged");
}

static orr_status read_frames(orr_frame_source *source) {
  unsigned char *bytes = orr->allocate(source->context, packed_room(source->atom_count), 1);
  while (has_more(source)) {
    uint32_t head[HEAD_WORDS];
    ORR_TRY(read_words(source, head, HEAD_WORDS));
    if (head[0] != MAGIC || head[ATOM_COUNT] != head[ATOM_COUNT_AGAIN])
      return reject_frame(source, "the frame's header is damaged");
    ORR_TRY(check_atom_count(source, head[ATOM_COUNT]));
    ORR_TRY(source->atom_count > MOST_UNPACKED_ATOMS ? read_packed(source, bytes) : read_unpacked(source));
    double box[3][3];
    for (int k = 0; k < 9; k++) box[k / 3][k % 3] = float_of_word(head[BOX + k]);
    ORR_TRY(source->take(source, float_of_word(head[TIME]), box));
  }
  return ORR_OK;
}

static const orr_trajectory_format frames = {
    .rounds = true, .append = append, .recognizes = recognizes, .read = read_frames};
static const orr_format format = {.role = ORR_TRAJECTORY_FILE, .trajectory = &frames};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "xtc", .summary = "Writes and reads compressed GROMACS trajectories (.xtc)",
           .interface = &format);
