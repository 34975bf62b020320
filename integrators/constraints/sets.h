/* sets.h: the constraints that SETTLE does not take, and the sets of atoms that they connect. */
#ifndef CONSTRAINTS_SETS_H
#define CONSTRAINTS_SETS_H

#include <orrery/plugin.h>

#define CONSTRAINTS_KEY "forcefield.constraints"

typedef struct {
  int32_t atoms[2];
  double length;
} constraint_link;

typedef struct {
  const int32_t *atoms; /* a star's centre is first */
  int atom_count, link_count;
  bool is_star;
} connected_set;

typedef struct {
  int link_count, set_count;
  constraint_link *links;
  connected_set *sets;
  int32_t *starts, *ends; /* atom a has ends[starts[a]] up to ends[starts[a + 1]]: twice a link, plus a's place in it */
  int32_t *place;         /* of each atom in its set */
} constraint_graph;

/* Fills in the rest from the links. It refuses those that no solver could meet. */
orr_status connect_sets(constraint_graph *graph, orr_context *context);

static inline int partner_at(const constraint_graph *graph, int32_t end) {
  return graph->links[end / 2].atoms[1 - end % 2];
}

#endif
