/* layout.h: the rows from which centres are summed. */
#ifndef COLLECTIVE_LAYOUT_H
#define COLLECTIVE_LAYOUT_H

enum { EDGES_IN_ROW = 4 };

/* A centre is one of its atoms, plus a weighted sum of short edges between atoms, each taken to its nearest image. So
 * it is that of the whole group, however the atoms have been wrapped. Unused edges have no weight. */
typedef struct {
  int32_t to[EDGES_IN_ROW], from[EDGES_IN_ROW];
  int32_t centre, padding;
  double weight[EDGES_IN_ROW];
} edge_row;

/* The atom from which a centre's edges lead. */
typedef struct {
  int32_t atom, centre;
} anchor_row;

#endif
