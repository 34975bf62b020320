/* output_file.h: the two kinds of output file, each of whose failures is reported: one that grows, and one that is
 * replaced whole. */
#ifndef OUTPUTS_OUTPUT_FILE_H
#define OUTPUTS_OUTPUT_FILE_H

#include <errno.h>
#include <limits.h>
#include <orrery/plugin.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Reports errno. */
static inline orr_status output_failed(orr_context *context, const char *name) {
  const int error = errno;
  return orr->fail(context, "cannot write %s: %s", orr->output_path(context, name), strerror(error));
}

/* A stream remembers a failed write, so this checks all the writes before it. */
static inline orr_status output_flush(orr_context *context, const char *name, FILE *stream) {
  return fflush(stream) || ferror(stream) ? output_failed(context, name) : ORR_OK;
}

typedef orr_status (*output_contents)(void *self, orr_context *context, FILE *stream);

/* The file gets its name only when it is whole and on the disk. Of several ranks, only the first writes it. */
static inline orr_status output_replace(orr_context *context, const char *name, output_contents write, void *self) {
  if (!orr_leads(orr->domain(context)->network)) return ORR_OK;
  const char *path = orr->output_path(context, name);
  char temporary[PATH_MAX + sizeof ".partial"];
  snprintf(temporary, sizeof temporary, "%s.partial", path);
  FILE *stream = fopen(temporary, "wb");
  if (!stream) return output_failed(context, name);
  orr_status status = write(self, context, stream);
  if (status == ORR_OK) status = output_flush(context, name, stream);
  if (status == ORR_OK && fsync(fileno(stream))) status = output_failed(context, name);
  if (fclose(stream) && status == ORR_OK) status = output_failed(context, name);
  if (status == ORR_OK && rename(temporary, path)) status = output_failed(context, name);
  if (status != ORR_OK) remove(temporary);
  orr->release(context, (void *)path);
  return status;
}

/* Whether a table of running sums, last written at `*written`, should be written again for whoever watches the run. */
static inline bool output_is_stale(time_t *written) {
  enum { SECONDS = 60 };
  const time_t now = time(NULL);
  if (*written && now - *written < SECONDS) return false;
  *written = now;
  return true;
}

#endif
