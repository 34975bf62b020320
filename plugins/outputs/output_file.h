/* output_file.h: what the outputs share: a file whose every failure is reported, and the box as lengths and angles. */
#ifndef OUTPUTS_OUTPUT_FILE_H
#define OUTPUTS_OUTPUT_FILE_H

#include <errno.h>
#include <math.h>
#include <orrery/plugin.h>
#include <stdio.h>
#include <string.h>

#define ANGSTROMS_PER_NM 10.0

typedef struct {
  FILE *stream; /* NULL unless open */
  const char *path;
} output_file;

/* Reports errno. */
static inline orr_status output_failed(const output_file *file, orr_context *context) {
  return orr->fail(context, "cannot write %s: %s", file->path, strerror(errno));
}

static inline orr_status output_open(output_file *file, orr_context *context, const char *path) {
  *file = (output_file){fopen(path, "wb"), path};
  return file->stream ? ORR_OK : output_failed(file, context);
}

/* A stream remembers a failed write, so this checks all the writes before it. */
static inline orr_status output_flush(output_file *file, orr_context *context) {
  return fflush(file->stream) || ferror(file->stream) ? output_failed(file, context) : ORR_OK;
}

/* Closes the file if it is open. Returns false if that failed. */
static inline bool output_release(output_file *file) {
  FILE *stream = file->stream;
  file->stream = NULL;
  return !stream || !fclose(stream);
}

static inline orr_status output_close(output_file *file, orr_context *context) {
  return output_release(file) ? ORR_OK : output_failed(file, context);
}

typedef struct {
  double lengths[3]; /* a, b, c in angstroms */
  double cosines[3]; /* of alpha, beta, gamma */
} unit_cell;

static inline unit_cell unit_cell_of(const double box[3][3]) {
  unit_cell cell;
  double lengths[3];
  for (int k = 0; k < 3; k++) lengths[k] = hypot(hypot(box[k][0], box[k][1]), box[k][2]);
  for (int k = 0; k < 3; k++) {
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    cell.lengths[k] = ANGSTROMS_PER_NM * lengths[k];
    cell.cosines[k] =
        (box[i][0] * box[j][0] + box[i][1] * box[j][1] + box[i][2] * box[j][2]) / (lengths[i] * lengths[j]);
  }
  return cell;
}

#endif
