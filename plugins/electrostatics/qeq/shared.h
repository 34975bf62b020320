/* shared.h: what the plugin's host code and kernels agree on. The equations are solved in eV, e and nm. */
#ifndef QEQ_SHARED_H
#define QEQ_SHARED_H

enum {
  PATTERN = 8,  /* neighbors in a row of the preconditioner's factor */
  CHUNK = 32,   /* places in a unit of the solver's passes over vectors */
  HISTORY = 5,  /* steps whose solutions are kept: four to extrapolate from, and the present one */
  JUDGES = 256, /* threads that add up the partial sums on a GPU */
};

enum { MATRIX_FULL = 1, USERS_FULL, NOT_CONVERGED };

/* The words of the array "progress". */
enum { CONVERGED, FINISHED, ROUND, PROGRESS_WORDS };
/* The words of the array "record". */
enum { FIRST_STEP, IS_MINIMIZING, MOST_ROUNDS, RECORD_WORDS };

#endif
