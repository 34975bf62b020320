/* layout.h: what the host and the operations of l-bfgs exchange. Gradients are those of the energy, divided by the
 * mass and projected onto the constraints, and dot products are weighted by mass. */
#ifndef L_BFGS_LAYOUT_H
#define L_BFGS_LAYOUT_H

enum { PAIRS = 6 }; /* of a step and the change of gradient that it brought */

/* The array "vectors" holds these, each with an entry for every atom. */
enum { STEP = 0, CHANGE = PAIRS, GRADIENT = 2 * PAIRS, BASIS = GRADIENT + 1, TRIAL_GRADIENT = BASIS, VECTORS };

/* The array "orders", of reals. The first BASIS are the weights of the vectors in the next move. */
enum {
  TRIAL_PAIR = BASIS, /* the pair that the trial fills in */
  STARTS_TRIAL,       /* 1: the trial before is accepted, and the move is a new step. 0: the move adds to the step */
  PRODUCT_SCALE,      /* keeps the products within the range and resolution of sums */
  ORDERS
};

/* The sums "products". The first 2 PAIRS are those of the steps and changes with the trial's gradient. */
enum {
  STEP_DOT_CHANGE = 2 * PAIRS, /* of the trial's pair */
  CHANGE_SQUARED,
  FORCE_SQUARED, /* not weighted by mass */
  CLASHES,       /* groups whose force was cut down; not scaled */
  PRODUCTS
};

#endif
