/* riders.h: AMBER's extra points and CHARMM's lone pairs ride on an atom, and share its exclusions and 1-4 pairs. */
#ifndef FORMATS_RIDERS_H
#define FORMATS_RIDERS_H

#include "rows.h"

/* Links each atom to its first rider, and each rider to the next. A chain ends with -1. */
static inline int32_t *no_riders(orr_context *context, int32_t atom_count) {
  int32_t *next_rider = orr->allocate(context, (size_t)atom_count, sizeof *next_rider);
  for (int atom = 0; atom < atom_count; atom++) next_rider[atom] = -1;
  return next_rider;
}

/* The host, then its riders. */
#define WITH_RIDERS(atom, host, next_rider) for (int32_t atom = (host); atom >= 0; atom = (next_rider)[atom])

/* Returns how many riders the host now has. */
static inline int add_rider(int32_t *next_rider, int32_t host, int32_t rider) {
  int count = 1;
  for (; next_rider[host] >= 0; count++) host = next_rider[host];
  next_rider[host] = rider;
  return count;
}

/* Excludes one host and its riders from another and its riders, or from each other if the hosts are the same. */
static inline void exclude_with_riders(table_rows *exclusions, const int32_t *next_rider, int32_t first,
                                       int32_t second) {
  WITH_RIDERS(a, first, next_rider) {
    WITH_RIDERS(b, first == second ? next_rider[a] : second, next_rider) {
      append_row(exclusions, (int32_t[]){a < b ? a : b, a < b ? b : a}, NULL);
    }
  }
}

#endif
