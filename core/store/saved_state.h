/* saved_state.h: the fields of a checkpoint that hold the box, the positions and the velocities. */
#ifndef CORE_STORE_SAVED_STATE_H
#define CORE_STORE_SAVED_STATE_H

#include "store/checkpoint.h"

/* The arrays are lent by a checkpoint, and have three values for each atom. */
typedef struct {
  int atom_count;
  bool is_periodic;
  bool is_wide;   /* ticks and velocities have 64 bits, and not 32 */
  double *edges;  /* nm: ax, by, cz, bx, cx, cy. With no box, the cube that positions are fractions of */
  void *ticks;    /* unsigned fractions of the box vectors */
  int32_t *image; /* whole box vectors to add */
  void *velocity; /* nm/ps; NULL if there are none */
} saved_state;

/* Adds zeroed fields for the first three members of `shape`, and lends them. */
saved_state saved_state_add(checkpoint *to, saved_state shape, bool has_velocities);
/* False if a field is missing or has the wrong size, or if the box or a velocity is no usable number. */
bool saved_state_find(const checkpoint *from, saved_state *state);

/* In units of 2^-64, whatever the width. */
uint64_t saved_ticks(const saved_state *state, size_t index);
void saved_positions(const saved_state *state, double (*position)[3]);
void saved_velocities(const saved_state *state, double (*velocity)[3]);
/* Scales any velocities so that each atom keeps its kinetic energy. */
void saved_change_masses(const saved_state *state, const double *from, const double *to);

#endif
