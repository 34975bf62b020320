/* bond_graph.h: walking outward along bonds, for formats that work out their own exclusions. */
#ifndef FORMATS_BOND_GRAPH_H
#define FORMATS_BOND_GRAPH_H

#include <orrery/host.h>

enum { MAX_BONDS = 32 };

/* The partners of atom i are partners[starts[i]] up to starts[i + 1]. */
typedef struct {
  int64_t *starts;
  int32_t *partners;
} bond_graph;

/* From `count` pairs of atoms. `is_left_out`, by atom, may be NULL. */
static inline bond_graph make_bond_graph(orr_context *context, int32_t atom_count, const int32_t *atoms, int64_t count,
                                         const bool *is_left_out) {
  const bond_graph made = {orr->allocate(context, (size_t)atom_count + 2, sizeof *made.starts),
                           orr->allocate(context, 2 * (size_t)count, sizeof *made.partners)};
  for (int64_t k = 0; k < 2 * count; k++) made.starts[atoms[k] + 2] += !is_left_out || !is_left_out[atoms[k ^ 1]];
  for (int32_t atom = 0; atom < atom_count; atom++) made.starts[atom + 2] += made.starts[atom + 1];
  for (int64_t k = 0; k < 2 * count; k++)
    if (!is_left_out || !is_left_out[atoms[k ^ 1]]) made.partners[made.starts[atoms[k] + 1]++] = atoms[k ^ 1];
  return made;
}

/* One with more than MAX_BONDS partners, or -1. */
static inline int32_t find_crowded_atom(const bond_graph *links, int32_t atom_count) {
  for (int32_t atom = 0; atom < atom_count; atom++)
    if (links->starts[atom + 1] - links->starts[atom] > MAX_BONDS) return atom;
  return -1;
}

/* Each atom joins the queue once, at its least distance from the first. */
typedef struct {
  int32_t *reached_from; /* by atom: 1 + the last atom whose walk reached it */
  int32_t *queue;
} bond_walk;

static inline bond_walk make_bond_walk(orr_context *context, int32_t atom_count) {
  return (bond_walk){orr->allocate(context, (size_t)atom_count, sizeof(int32_t)),
                     orr->allocate(context, (size_t)atom_count, sizeof(int32_t))};
}

/* These two return the queue's new length. */
static inline int start_walk(const bond_walk *walk, int32_t origin) {
  walk->reached_from[origin] = origin + 1;
  walk->queue[0] = origin;
  return 1;
}

static inline int reach_partners(const bond_walk *walk, const bond_graph *links, int32_t atom, int length) {
  for (int64_t k = links->starts[atom]; k < links->starts[atom + 1]; k++) {
    const int32_t partner = links->partners[k];
    if (walk->reached_from[partner] == walk->queue[0] + 1) continue;
    walk->reached_from[partner] = walk->queue[0] + 1;
    walk->queue[length++] = partner;
  }
  return length;
}

#endif
