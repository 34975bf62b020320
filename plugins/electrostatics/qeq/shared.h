/* shared.h: what the plugin's host code and kernels agree on. The equations are solved in eV, e and nm. */
#ifndef QEQ_SHARED_H
#define QEQ_SHARED_H

enum {
  PATTERN = 8,  /* neighbors in a row of the preconditioner's factor */
  CHUNK = 32,   /* places in a unit of the solver's passes over vectors */
  HISTORY = 5,  /* steps whose solutions are kept: four to extrapolate from, and the present one */
  JUDGES = 256, /* threads that add up the partial sums on a GPU */
};

/* How far a row of the factor reaches, as a part of the taper's end. The halo must be twice as thick. */
#define PATTERN_REACH(is_divided) ((is_divided) ? 0.5 : 0.6)

/* The sums of a round, for both systems. */
enum { PRODUCT_WORDS = 2, RESIDUAL_WORDS = 6 };

enum { MATRIX_FULL = 1, USERS_FULL, NOT_CONVERGED };

/* The words of the array "progress". */
enum { CONVERGED, FINISHED, ROUND, PROGRESS_WORDS };
/* The words of the array "record". */
enum { FIRST_STEP, IS_MINIMIZING, MOST_ROUNDS, RECORD_WORDS };

#endif
