/* checkpoint.h: named arrays of numbers, in memory and in a file. docs/checkpoint-format.md describes the file. */
#ifndef CORE_STORE_CHECKPOINT_H
#define CORE_STORE_CHECKPOINT_H

#include "config/workspace.h"

#include <orrery/network.h>
#include <stdio.h>

#define CHECKPOINT_SIGNATURE "ORRERYCP"

/* The values are those of the file. */
typedef enum { FIELD_INT32, FIELD_INT64, FIELD_FLOAT32, FIELD_FLOAT64 } field_type;

typedef struct checkpoint_field {
  const char *name;
  field_type type;
  size_t count;
  void *values;
  struct checkpoint_field *next;
  /* Unless `planes` is 0, the values are this rank's block of each plane. Blocks follow one another in order of rank,
   * and all ranks have such fields in the same order. */
  size_t planes, whole_count;
} checkpoint_field;

/* Zeroed, it is empty. Assigning one moves it. */
typedef struct {
  workspace memory;
  checkpoint_field *fields;
  char *file; /* the bytes that it was read from, or NULL */
  size_t file_size;
} checkpoint;

void checkpoint_clear(checkpoint *self);
size_t field_bytes(const checkpoint_field *field);
/* Returns the new field's zeroed values. The name is copied. */
void *checkpoint_add(checkpoint *self, const char *name, field_type type, size_t count);
void checkpoint_mark_block(checkpoint *self, const char *name, size_t planes, size_t whole_count);
/* Collective: makes every field whole. */
void checkpoint_join(checkpoint *self, const orr_network *network);
void checkpoint_add_integer(checkpoint *self, const char *name, int64_t value);
const checkpoint_field *checkpoint_find(const checkpoint *self, const char *name); /* or NULL */
/* `fallback` unless the field is one 64-bit integer. */
int64_t checkpoint_integer(const checkpoint *self, const char *name, int64_t fallback);

/* Text, padded with NULs to whole 32-bit words. */
void checkpoint_add_text(checkpoint *self, const char *name, const char *text);
const char *checkpoint_text(const checkpoint *self, const char *name); /* or NULL */
/* Copies the fields whose names begin with `old_prefix`, with `new_prefix` in its place. */
void checkpoint_copy(checkpoint *to, const char *new_prefix, const checkpoint *from, const char *old_prefix);

/* The stream remembers any failure. */
void checkpoint_write(const checkpoint *self, FILE *file);
/* Collective: writes and syncs the same bytes, into an empty file. Returns NULL, or else the reason that it failed. */
const char *checkpoint_write_together(const checkpoint *self, const orr_network *network, const char *path);
/* Fills an empty checkpoint. Returns NULL, or else what is wrong with the file; that text lasts until it is cleared. */
const char *checkpoint_read(checkpoint *self, const char *path);
/* Collective: fills the other ranks' empty checkpoints with what rank 0 has read. */
void checkpoint_broadcast(checkpoint *self, const orr_network *network);

#endif
