/* mbar.h: the multistate Bennett acceptance ratio (Shirts and Chodera 2008). Energies are in units of kT.
 *
 * State k has N_k samples, the free energy f_k and the level a_k = f_k + ln N_k. Its share of sample n is
 * p_kn = exp(a_k - u_kn) / sum_j exp(a_j - u_jn), and at the solution its shares add up to N_k. The u_kn are worked out
 * anew in each pass, so no states-by-samples array is needed. The caller owns all memory. */
#ifndef MODULES_MBAR_H
#define MODULES_MBAR_H

#include <stdbool.h>
#include <stddef.h>

/* One number x of each sample. It adds slope x + curvature / 2 (x - center)^2 to the energy in a state. */
typedef struct {
  const double *values;                     /* by sample */
  const double *slope, *curvature, *center; /* by state */
  double period;                            /* of x - center; 0 for none */
} mbar_column;

typedef struct {
  size_t state_count, sample_count, column_count;
  const size_t *first; /* the samples of state k are first[k] up to first[k + 1] */
  const mbar_column *columns;
  const double *matrix; /* further energies, samples x states; or NULL */

  double *level;           /* by state; -INFINITY for one with no samples */
  double *log_denominator; /* by sample */
  double *excess;          /* by state: the sum of its shares, less N_k */
  double *products;        /* states x states: the sum over samples of p_in p_jn */
  double *factor;          /* states x states: the Cholesky factor of the Hessian */
  double *scratch;         /* MBAR_SCRATCH_ROWS x states */
  double *share;           /* the shares in one sample that are not negligible, */
  size_t *sharer;          /* and their states, in rising order */
} mbar;

typedef struct {
  size_t count;
  const double *of_sample; /* from 0 */
  const double *fraction;  /* states x blocks: how much of a state's samples a block has */
} mbar_blocks;

enum { MBAR_SCRATCH_ROWS = 2 };

static inline double mbar_count(const mbar *self, size_t state) {
  return (double)(self->first[state + 1] - self->first[state]);
}

/* samples.c */
void mbar_energies(const mbar *self, size_t sample, double *restrict by_state);
/* Sets the sample's log_denominator, `share` and `sharer`. Returns how many states share it. */
size_t mbar_share_out(mbar *self, size_t sample);
/* The logarithms of the samples' weights in a state, not normalized. State `state_count` has no energy. */
void mbar_log_weights(mbar *self, size_t state, double *by_sample);

/* solver.c. Returns whether it converged. */
bool mbar_solve(mbar *self);
/* How the levels change, to first order, if the samples of one block count twice while each state keeps its count.
 * `changes` is (blocks + 1) x states and zero on entry; its last row is scratch. */
void mbar_level_changes(mbar *self, const mbar_blocks *blocks, double *changes);

#endif
