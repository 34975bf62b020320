/* checkpoint.c: a checkpoint's fields, and the reading of its file. */
#include "store/checkpoint_layout.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include <xxhash.h>

size_t field_bytes(const checkpoint_field *field) {
  return field->count * word_bytes(field->type);
}

void checkpoint_clear(checkpoint *self) {
  workspace_free(&self->memory);
  *self = (checkpoint){0};
}

static void link_field(checkpoint *self, checkpoint_field field) {
  field.next = self->fields;
  self->fields = workspace_allocate(&self->memory, sizeof field);
  *self->fields = field;
}

void *checkpoint_add(checkpoint *self, const char *name, field_type type, size_t count) {
  void *values = workspace_allocate(&self->memory, count * word_bytes(type));
  link_field(self, (checkpoint_field){workspace_format(&self->memory, "%s", name), type, count, .values = values});
  return values;
}

void checkpoint_mark_block(checkpoint *self, const char *name, size_t planes, size_t whole_count) {
  checkpoint_field *field = (checkpoint_field *)checkpoint_find(self, name);
  field->planes = planes, field->whole_count = whole_count;
}

static void join_field(checkpoint *self, checkpoint_field *field, const orr_network *network) {
  const size_t own = field_bytes(field) / field->planes;
  size_t *sizes = workspace_allocate(&self->memory, (size_t)network->size * sizeof *sizes);
  network->gather(&own, sizeof own, sizes);
  char *whole = workspace_allocate(&self->memory, field->whole_count * word_bytes(field->type)), *next = whole;
  for (size_t plane = 0; plane < field->planes; plane++)
    for (int rank = 0; rank < network->size; next += sizes[rank++]) {
      if (rank == network->rank) memcpy(next, (const char *)field->values + plane * own, own);
      network->broadcast(next, sizes[rank], rank);
    }
  field->values = whole, field->count = field->whole_count, field->planes = 0;
}

void checkpoint_join(checkpoint *self, const orr_network *network) {
  for (checkpoint_field *field = self->fields; field; field = field->next)
    if (field->planes) join_field(self, field, network);
}

void checkpoint_add_integer(checkpoint *self, const char *name, int64_t value) {
  *(int64_t *)checkpoint_add(self, name, FIELD_INT64, 1) = value;
}

const checkpoint_field *checkpoint_find(const checkpoint *self, const char *name) {
  const checkpoint_field *field = self->fields;
  while (field && strcmp(field->name, name) != 0) field = field->next;
  return field;
}

int64_t checkpoint_integer(const checkpoint *self, const char *name, int64_t fallback) {
  const checkpoint_field *field = checkpoint_find(self, name);
  return field && field->type == FIELD_INT64 && field->count == 1 ? *(const int64_t *)field->values : fallback;
}

void checkpoint_add_text(checkpoint *self, const char *name, const char *text) {
  memcpy(checkpoint_add(self, name, FIELD_INT32, strlen(text) / 4 + 1), text, strlen(text) + 1);
}

const char *checkpoint_text(const checkpoint *self, const char *name) {
  const checkpoint_field *field = checkpoint_find(self, name);
  return field && memchr(field->values, 0, field_bytes(field)) ? field->values : NULL;
}

void checkpoint_copy(checkpoint *to, const char *new_prefix, const checkpoint *from, const char *old_prefix) {
  for (const checkpoint_field *field = from->fields; field; field = field->next) {
    if (strncmp(field->name, old_prefix, strlen(old_prefix)) != 0) continue;
    const char *name = workspace_format(&to->memory, "%s%s", new_prefix, field->name + strlen(old_prefix));
    memcpy(checkpoint_add(to, name, field->type, field->count), field->values, field_bytes(field));
  }
}

typedef struct {
  char *at;
  size_t left;
} cursor;

/* NULL if the file ends first. */
static void *take(cursor *in, size_t count, size_t size) {
  if (count > in->left / size || padded(count * size) > in->left) return NULL;
  char *taken = in->at;
  in->at += padded(count * size), in->left -= padded(count * size);
  return taken;
}

static bool parse_field(checkpoint *self, cursor *in) {
  const field_header *heading = take(in, 1, sizeof *heading);
  if (!heading || heading->type > FIELD_FLOAT64 || !heading->name_bytes) return false;
  const char *name = take(in, heading->name_bytes, 1);
  void *values = take(in, heading->count, word_bytes(heading->type));
  if (!name || !values || name[heading->name_bytes - 1]) return false;
  link_field(self, (checkpoint_field){name, heading->type, heading->count, .values = values});
  return true;
}

static const char *parse(checkpoint *self, cursor in) {
  const cursor whole = in;
  const file_header *header = take(&in, 1, sizeof *header);
  uint64_t digest;
  if (!header || in.left < sizeof digest) return "it is cut short";
  if (memcmp(header->signature, CHECKPOINT_SIGNATURE, sizeof header->signature) != 0) return "it is not a checkpoint";
  in.left -= sizeof digest;
  memcpy(&digest, in.at + in.left, sizeof digest);
  if (digest != XXH64(whole.at, whole.left - sizeof digest, 0)) return "it is damaged: its checksum is wrong";
  if (header->version != VERSION)
    return workspace_format(&self->memory, "its format is version %u, which needs a later release", header->version);
  for (uint32_t k = 0; k < header->field_count; k++)
    if (!parse_field(self, &in)) return "its fields are malformed";
  return NULL;
}

const char *checkpoint_read(checkpoint *self, const char *path) {
  FILE *file = fopen(path, "rbe");
  struct stat status;
  cursor in = {0};
  if (file && fstat(fileno(file), &status) == 0) {
    in.at = workspace_allocate(&self->memory, (size_t)status.st_size);
    in.left = fread(in.at, 1, (size_t)status.st_size, file);
  }
  const char *fault = !in.at || ferror(file) ? workspace_format(&self->memory, "%s", strerror(errno)) : parse(self, in);
  if (file) fclose(file);
  if (fault) self->fields = NULL;
  self->file = in.at, self->file_size = in.left;
  return fault;
}

void checkpoint_broadcast(checkpoint *self, const orr_network *network) {
  network->broadcast(&self->file_size, sizeof self->file_size, 0);
  if (!orr_leads(network)) self->file = workspace_allocate(&self->memory, self->file_size);
  network->broadcast(self->file, self->file_size, 0);
  if (!orr_leads(network)) parse(self, (cursor){self->file, self->file_size});
}
