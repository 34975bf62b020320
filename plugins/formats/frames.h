/* frames.h: what the trajectory formats share: byte order, and the wording of errors. */
#ifndef FORMATS_FRAMES_H
#define FORMATS_FRAMES_H

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <orrery/plugin.h>
#include <orrery/trajectory.h>
#include <string.h>

/* Each of these stores a big-endian number, and returns the place after it. */
static inline unsigned char *put_big_word(unsigned char *at, uint32_t word) {
  word = htobe32(word);
  return (unsigned char *)memcpy(at, &word, sizeof word) + sizeof word;
}

static inline unsigned char *put_big_float(unsigned char *at, double value) {
  const union {
    float value;
    uint32_t word;
  } bits = {(float)value};
  return put_big_word(at, bits.word);
}

static inline unsigned char *put_big_double(unsigned char *at, double value) {
  const union {
    double value;
    uint64_t word;
  } bits = {value};
  return put_big_word(put_big_word(at, (uint32_t)(bits.word >> 32)), (uint32_t)bits.word);
}

static inline unsigned char *put_big_vectors(unsigned char *at, const double (*vectors)[3], int count, double scale) {
  for (int n = 0; n < count; n++)
    for (int k = 0; k < 3; k++) at = put_big_float(at, scale * vectors[n][k]);
  return at;
}

static inline float float_of_word(uint32_t word) {
  const union {
    uint32_t word;
    float value;
  } bits = {word};
  return bits.value;
}

/* Refuses the frame that is being read. */
static inline orr_status reject_frame(const orr_frame_source *source, const char *cause) {
  orr->reject(source->context, NULL, "%s: frame %" PRId64 ": %s", source->path, source->frame_count + 1, cause);
  return ORR_BAD_INPUT;
}

static inline orr_status check_atom_count(const orr_frame_source *source, int64_t count) {
  if (count == source->atom_count) return ORR_OK;
  orr->reject(source->context, NULL, "%s: the file has %" PRId64 " atoms, but the system has %d", source->path, count,
              source->atom_count);
  return ORR_BAD_INPUT;
}

static inline orr_status read_bytes(const orr_frame_source *source, void *bytes, size_t size) {
  if (fread(bytes, 1, size, source->stream) == size) return ORR_OK;
  return reject_frame(source, ferror(source->stream) ? strerror(errno) : "the file is cut short");
}

static inline bool has_more(const orr_frame_source *source) {
  return ftello(source->stream) < source->size;
}

#endif
