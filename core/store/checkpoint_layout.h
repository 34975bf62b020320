/* checkpoint_layout.h: the parts of a checkpoint's file, for its reader and its writer. */
#ifndef CORE_STORE_CHECKPOINT_LAYOUT_H
#define CORE_STORE_CHECKPOINT_LAYOUT_H

#include "store/checkpoint.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file is little-endian");

enum { VERSION = 1, ALIGNMENT = 8 };

typedef struct {
  char signature[8];
  uint32_t version, field_count;
} file_header;

/* The name with its NUL and the values follow, each padded with zeros to the alignment. */
typedef struct {
  uint32_t type, name_bytes;
  uint64_t count;
} field_header;

static inline size_t word_bytes(field_type type) {
  return type == FIELD_INT32 || type == FIELD_FLOAT32 ? 4 : 8;
}

static inline size_t padded(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

#endif
