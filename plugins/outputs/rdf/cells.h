/* cells.h: counts pairs of atoms by their distance, in a time that is linear in their number. */
#ifndef RDF_CELLS_H
#define RDF_CELLS_H

#include <orrery/plugin.h>

typedef struct {
  orr_selection from, to;
  const int32_t *family; /* by atom; two of one family are no pair */
  double bin;            /* nm */
  int bin_count;
  int64_t *counts; /* of ordered pairs */
} pair_histogram;

/* Adds a frame. Every periodic image within range counts. */
void count_pairs(const pair_histogram *histogram, orr_context *context, const orr_frame *frame);

#endif
