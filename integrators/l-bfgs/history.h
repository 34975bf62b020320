/* history.h: the L-BFGS estimate of the inverse Hessian, kept as dot products of vectors that stay on the device. */
#ifndef L_BFGS_HISTORY_H
#define L_BFGS_HISTORY_H

#include "layout.h"

typedef struct {
  int count, next;   /* the pairs in use are the `count` before `next`, in a ring */
  double compliance; /* ps^2: the step for a unit gradient, where the pairs say nothing */
  double with_gradient[2 * PAIRS];
  double step_change[PAIRS][PAIRS]; /* [i][j] for i no newer than j */
  double change_change[PAIRS][PAIRS];
} history;

/* Starts over with steepest descent. */
void history_forget(history *past);
/* Learns from an accepted trial, which filled in pair `next`. */
void history_add(history *past, const double products[PRODUCTS]);
/* The weights of the vectors in the next step. */
void history_direction(const history *past, double weights[BASIS]);

#endif
