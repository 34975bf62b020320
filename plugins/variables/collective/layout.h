/* layout.h: the rows from which centres are summed. */
#ifndef COLLECTIVE_LAYOUT_H
#define COLLECTIVE_LAYOUT_H

enum { EDGES_IN_ROW = 4 };

/* A centre is one of its atoms, plus a weighted sum of short edges between atoms, each taken to its nearest image. So
 * it is that of the whole group, however the atoms have been wrapped. Unused edges have no weight. */
typedef struct {
  double weight[EDGES_IN_ROW];
  int32_t from[EDGES_IN_ROW], to[EDGES_IN_ROW];
  int32_t centre, padding;
} edge_row;

#endif
