/* streams.c: opens, checks, syncs and cuts back the files that outputs append to. */
#include "run/streams.h"

#include "config/paths.h"
#include "run/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LENGTH_PREFIX "length of "

typedef struct stream {
  const char *name, *path, *field;
  FILE *file;
  struct stream *next;
} stream;

static orr_status fail_to_write(const stream_set *set, const char *path) {
  return workspace_fail(set->work, ORR_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static FILE *add_stream(stream_set *set, const char *name, const char *mode) {
  const char *path = path_join(set->work, set->folder, name);
  FILE *file = fopen(path, mode);
  if (!file) return NULL;
  stream *added = workspace_allocate(set->work, sizeof *added);
  const char *field = workspace_format(set->work, LENGTH_PREFIX "%s", name);
  /* In order of name, so that a checkpoint does not depend on the order of opening. */
  stream **link = &set->first;
  while (*link && strcmp((*link)->name, name) < 0) link = &(*link)->next;
  *added = (stream){field + strlen(LENGTH_PREFIX), path, field, file, *link};
  *link = added;
  return file;
}

static FILE *find_stream(const stream_set *set, const char *name) {
  for (const stream *open = set->first; open; open = open->next)
    if (strcmp(open->name, name) == 0) return open->file;
  return NULL;
}

FILE *streams_open(stream_set *set, const char *name) {
  if (set->discards) return set->sink = set->sink ?: fopen("/dev/null", "r+be");
  return find_stream(set, name) ?: add_stream(set, name, "w+be");
}

bool streams_have(const stream_set *set, const char *name) {
  return find_stream(set, name) != NULL;
}

orr_status streams_flush(stream_set *set) {
  for (const stream *open = set->first; open; open = open->next)
    if (fflush(open->file) != 0 || ferror(open->file)) return fail_to_write(set, open->path);
  return ORR_OK;
}

static orr_status note_lengths(stream_set *set, bool syncs, checkpoint *to) {
  ORR_TRY(streams_flush(set));
  for (const stream *open = set->first; open; open = open->next) {
    struct stat status;
    if ((syncs && fsync(fileno(open->file)) != 0) || fstat(fileno(open->file), &status) != 0)
      return fail_to_write(set, open->path);
    checkpoint_add_integer(to, open->field, status.st_size);
  }
  return ORR_OK;
}

orr_status streams_sync(stream_set *set, checkpoint *to) {
  return note_lengths(set, true, to);
}

orr_status streams_hand_over(stream_set *set, checkpoint *to) {
  orr_status status = note_lengths(set, false, to);
  for (; set->first; set->first = set->first->next)
    if (fclose(set->first->file) != 0) status = fail_to_write(set, set->first->path);
  return status;
}

/* The name of the output whose length the field is, or NULL. */
static const char *output_of(const checkpoint_field *field) {
  const size_t prefix = strlen(LENGTH_PREFIX);
  if (strncmp(field->name, LENGTH_PREFIX, prefix) != 0 || folder_name_fault(field->name + prefix)) return NULL;
  return field->name + prefix;
}

orr_status streams_check(stream_set *set, const checkpoint *from) {
  for (const checkpoint_field *field = from->fields; field; field = field->next) {
    if (!output_of(field)) continue;
    const char *path = path_join(set->work, set->folder, output_of(field));
    const int64_t length = checkpoint_integer(from, field->name, 0);
    struct stat status;
    const bool is_there = stat(path, &status) == 0;
    if (!is_there || status.st_size < length)
      return workspace_fail(set->work, ORR_BAD_INPUT,
                            "%s had %" PRId64
                            " bytes at the checkpoint, and is now %s. Put it back, or start a new run "
                            "with the checkpoint as system.coordinates",
                            path, length, is_there ? "shorter" : "missing");
  }
  return ORR_OK;
}

orr_status streams_cut_back(stream_set *set, const checkpoint *from) {
  for (const checkpoint_field *field = from->fields; field; field = field->next) {
    if (!output_of(field)) continue;
    FILE *file = add_stream(set, output_of(field), "r+be");
    if (!file || ftruncate(fileno(file), checkpoint_integer(from, field->name, -1)) != 0 ||
        fseeko(file, 0, SEEK_END) != 0)
      return fail_to_write(set, path_join(set->work, set->folder, output_of(field)));
  }
  return ORR_OK;
}

orr_status streams_close(stream_set *set) {
  orr_status status = ORR_OK;
  if (set->sink) fclose(set->sink), set->sink = NULL;
  for (; set->first; set->first = set->first->next) {
    FILE *file = set->first->file;
    const bool is_written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    if (fclose(file) != 0 || !is_written) status = fail_to_write(set, set->first->path);
  }
  return status;
}
