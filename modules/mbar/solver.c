/* solver.c: finds the levels, which minimize the convex function sum_n log_denominator_n - sum_k N_k a_k. Its gradient
 * is `excess`. Newton steps are damped as by Levenberg and Marquardt, so a far or flat start does no harm. */
#include "mbar.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { MOST_PASSES = 500, SAMPLES_FOR_GUESS = 100 };
/* The damping adds this part of N_k to the Hessian's diagonal. Some must stay, as a common shift changes nothing. */
#define FIRST_DAMPING 1e-6
#define LEAST_DAMPING 1e-11
#define TOLERANCE 1e-10 /* of excess / N_k */
#define LEAST_PRODUCT_SHARE 1e-10

/* gaps[i][j] is the mean of u_j - u_i over some samples of state i. */
static void find_gaps(mbar *self, double *gaps) {
  const size_t states = self->state_count;
  memset(gaps, 0, states * states * sizeof *gaps);
  for (size_t own = 0; own < states; own++) {
    const size_t stride = 1 + (self->first[own + 1] - self->first[own]) / SAMPLES_FOR_GUESS;
    const double taken = ceil(mbar_count(self, own) / (double)stride);
    for (size_t sample = self->first[own]; sample < self->first[own + 1]; sample += stride) {
      mbar_energies(self, sample, self->share);
      for (size_t other = 0; other < states; other++)
        gaps[own * states + other] += (self->share[other] - self->share[own]) / taken;
    }
  }
}

/* Grows a tree over the sampled states, the most alike first. Along an edge, f changes by the mean of the forward and
 * backward gaps, which is exact if the gaps are Gaussian. */
static void guess_levels(mbar *self) {
  const size_t states = self->state_count;
  double *gaps = self->factor, *distance = self->scratch, *guess = self->scratch + states;
  find_gaps(self, gaps);
  for (size_t state = 0; state < states; state++) {
    self->level[state] = -INFINITY;
    distance[state] = DBL_MAX;
    guess[state] = 0;
  }
  for (;;) {
    size_t next = states;
    for (size_t state = 0; state < states; state++)
      if (mbar_count(self, state) > 0 && isinf(self->level[state]) &&
          (next == states || distance[state] < distance[next]))
        next = state;
    if (next == states) return;
    const double free_energy = guess[next];
    self->level[next] = free_energy + log(mbar_count(self, next));
    for (size_t state = 0; state < states; state++) {
      const double forward = gaps[next * states + state], backward = gaps[state * states + next];
      if (!(forward + backward < distance[state])) continue;
      distance[state] = forward + backward;
      guess[state] = free_energy + (forward - backward) / 2;
    }
  }
}

static void add_shares(mbar *self, size_t count) {
  size_t kept = 0;
  for (size_t k = 0; k < count; k++) {
    self->excess[self->sharer[k]] += self->share[k];
    self->sharer[kept] = self->sharer[k];
    self->share[kept] = self->share[k];
    kept += self->share[k] > LEAST_PRODUCT_SHARE;
  }
  for (size_t i = 0; i < kept; i++) {
    double *row = self->products + self->sharer[i] * self->state_count;
    const double share = self->share[i];
    for (size_t j = 0; j <= i; j++) row[self->sharer[j]] += share * self->share[j];
  }
}

/* One pass over the samples. Returns the function, and in `noise` a bound on its rounding error. */
static double evaluate(mbar *self, double *noise) {
  const size_t states = self->state_count;
  memset(self->products, 0, states * states * sizeof *self->products);
  for (size_t state = 0; state < states; state++) self->excess[state] = -mbar_count(self, state);
  long double value = 0;
  *noise = 0;
  for (size_t own = 0; own < states; own++)
    for (size_t sample = self->first[own]; sample < self->first[own + 1]; sample++) {
      add_shares(self, mbar_share_out(self, sample));
      value += self->log_denominator[sample] - self->level[own];
      *noise += 64 * DBL_EPSILON * (1 + fabs(self->log_denominator[sample]) + fabs(self->level[own]));
    }
  for (size_t i = 0; i < states; i++)
    for (size_t j = 0; j < i; j++) self->products[j * states + i] = self->products[i * states + j];
  return (double)value;
}

/* The Hessian's rows add up to zero, which gives its diagonal with no cancellation. */
static bool factorize(mbar *self, double damping) {
  const size_t states = self->state_count;
  for (size_t i = 0; i < states; i++) {
    double diagonal = damping * fmax(mbar_count(self, i), 1);
    for (size_t j = 0; j < states; j++) {
      self->factor[i * states + j] = -self->products[i * states + j];
      diagonal += j == i ? 0 : self->products[i * states + j];
    }
    self->factor[i * states + i] = diagonal;
  }
  return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', (lapack_int)states, self->factor, (lapack_int)states) == 0;
}

static void divide_by_hessian(const mbar *self, double *vectors, size_t count) {
  const lapack_int states = (lapack_int)self->state_count;
  LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'L', states, (lapack_int)count, self->factor, states, vectors, states);
}

/* Large levels have fewer digits after the point. */
static bool has_converged(const mbar *self) {
  for (size_t state = 0; state < self->state_count; state++) {
    const double count = mbar_count(self, state), resolution = 4 * DBL_EPSILON * fabs(self->level[state]);
    if (count > 0 && !(fabs(self->excess[state]) <= count * (TOLERANCE + resolution))) return false;
  }
  return true;
}

bool mbar_solve(mbar *self) {
  const size_t states = self->state_count;
  double *before = self->scratch, *step = self->scratch + states, damping = FIRST_DAMPING, noise;
  guess_levels(self);
  double value = evaluate(self, &noise);
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    if (has_converged(self)) return factorize(self, LEAST_DAMPING);
    if (!factorize(self, damping)) return false;
    memcpy(before, self->level, states * sizeof *before);
    memcpy(step, self->excess, states * sizeof *step);
    divide_by_hessian(self, step, 1);
    for (size_t state = 0; state < states; state++) self->level[state] -= step[state];
    const double tried = evaluate(self, &noise);
    if (tried <= value + noise) {
      value = tried;
      damping = fmax(damping / 10, LEAST_DAMPING);
      continue;
    }
    memcpy(self->level, before, states * sizeof *before);
    evaluate(self, &noise);
    damping *= 100;
  }
  return false;
}

void mbar_level_changes(mbar *self, const mbar_blocks *blocks, double *changes) {
  const size_t states = self->state_count;
  double *of_state = changes + blocks->count * states;
  for (size_t own = 0; own < states; own++) {
    memset(of_state, 0, states * sizeof *of_state);
    for (size_t sample = self->first[own]; sample < self->first[own + 1]; sample++) {
      double *of_block = changes + (size_t)blocks->of_sample[sample] * states;
      const size_t count = mbar_share_out(self, sample);
      for (size_t k = 0; k < count; k++) {
        of_block[self->sharer[k]] -= self->share[k];
        of_state[self->sharer[k]] += self->share[k];
      }
    }
    for (size_t block = 0; block < blocks->count; block++)
      for (size_t k = 0; k < states; k++)
        changes[block * states + k] += blocks->fraction[own * blocks->count + block] * of_state[k];
  }
  divide_by_hessian(self, changes, blocks->count);
}
