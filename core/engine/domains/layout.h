/* layout.h: what the host code and the kernels of a divided system agree on. */
#ifndef CORE_ENGINE_DOMAINS_LAYOUT_H
#define CORE_ENGINE_DOMAINS_LAYOUT_H

#include <orrery/kernel/domains.h>

enum {
  CHUNK_WORDS = 32, /* of a selection's marks, which are counted together */
  CHUNK_MARKS = 32 * CHUNK_WORDS,
  GROUP_ROW = 6,        /* words of a group in a divided system: its atoms, then its number */
  FAULT_ELSEWHERE = -3, /* stands for another rank's fault */
};

/* The box is cut into slabs along a, each slab along b, and each of those along c. Ranks count c fastest. */
typedef struct {
  int32_t parts[3];
  uint32_t low[1][3]; /* by rank, and so as many as there are */
} domain_cuts;

ORR_FUNCTION int home_of(const domain_cuts *cuts, uint32_t a, uint32_t b, uint32_t c) {
  const uint32_t *low = cuts->low[0], coarse[3] = {a, b, c};
  int rank = 0, stride = cuts->parts[0] * cuts->parts[1] * cuts->parts[2];
  ORR_UNROLLED (int axis = 0; axis < 3; axis++) {
    stride /= cuts->parts[axis];
    for (int part = 1; part < cuts->parts[axis] && coarse[axis] >= low[3 * (rank + stride) + axis]; part++)
      rank += stride;
  }
  return rank;
}

/* A rank that gets this one's atoms within the halo's radius of its bounds. */
typedef struct {
  uint32_t centre[3], half[3];
  int32_t rank;
  int32_t is_self; /* then the atoms are those near the box's three lower faces */
} halo_peer;

#endif
