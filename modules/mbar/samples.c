/* samples.c: a sample's energies in every state, and how the states share it. */
#include "mbar.h"

#include <math.h>
#include <string.h>

/* A share below exp(-30) = 1e-13 of the largest is left out. */
#define NEGLIGIBLE 30.0
/* Adding and subtracting it rounds to a whole number, in a loop that every instruction set can vectorise. */
#define ROUNDER 0x1.8p52

void mbar_energies(const mbar *self, size_t sample, double *restrict by_state) {
  const size_t states = self->state_count;
  if (self->matrix)
    memcpy(by_state, self->matrix + sample * states, states * sizeof *by_state);
  else
    memset(by_state, 0, states * sizeof *by_state);
  for (const mbar_column *column = self->columns; column < self->columns + self->column_count; column++) {
    const double x = column->values[sample], period = column->period, frequency = period > 0 ? 1 / period : 0;
    for (size_t state = 0; state < states; state++) {
      const double plain = x - column->center[state];
      const double offset = plain - period * ((plain * frequency + ROUNDER) - ROUNDER);
      by_state[state] += column->slope[state] * x + 0.5 * column->curvature[state] * offset * offset;
    }
  }
}

size_t mbar_share_out(mbar *self, size_t sample) {
  double *share = self->share, greatest = -INFINITY, sum = 0;
  mbar_energies(self, sample, share);
  for (size_t state = 0; state < self->state_count; state++) {
    share[state] = self->level[state] - share[state];
    greatest = share[state] > greatest ? share[state] : greatest;
  }
  size_t count = 0;
  for (size_t state = 0; state < self->state_count; state++) {
    if (share[state] < greatest - NEGLIGIBLE) continue;
    self->sharer[count] = state;
    sum += share[count++] = exp(share[state] - greatest);
  }
  for (size_t k = 0; k < count; k++) share[k] *= 1 / sum;
  self->log_denominator[sample] = greatest + log(sum);
  return count;
}

void mbar_log_weights(mbar *self, size_t state, double *by_sample) {
  for (size_t sample = 0; sample < self->sample_count; sample++) {
    by_sample[sample] = -self->log_denominator[sample];
    if (state == self->state_count) continue;
    mbar_energies(self, sample, self->scratch);
    by_sample[sample] -= self->scratch[state];
  }
}
