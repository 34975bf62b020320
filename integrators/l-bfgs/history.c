/* history.c: the two-loop recursion of L-BFGS, on weights of vectors instead of the vectors themselves. */
#include "history.h"

#include <string.h>

/* In ps^2: about 1 / omega^2 of a free O-H bond, the stiffest motion of a molecule. */
static const double safe_compliance = 2e-6;

void history_forget(history *past) {
  past->count = 0;
  past->compliance = safe_compliance;
}

/* Age 0 is the newest pair. */
static int pair_of_age(const history *past, int age) {
  return (past->next - 1 - age + PAIRS) % PAIRS;
}

void history_add(history *past, const double products[PRODUCTS]) {
  const int added = past->next;
  if (past->count == PAIRS) past->count--;
  for (int age = 0; age < past->count; age++) {
    const int pair = pair_of_age(past, age);
    past->step_change[pair][added] = products[STEP + pair] - past->with_gradient[STEP + pair];
    past->change_change[pair][added] = past->change_change[added][pair] =
        products[CHANGE + pair] - past->with_gradient[CHANGE + pair];
  }
  memcpy(past->with_gradient, products, sizeof past->with_gradient);
  if (!(products[STEP_DOT_CHANGE] > 0 && products[CHANGE_SQUARED] > 0)) {
    past->compliance *= 2; /* the energy curves downwards, which the estimate cannot hold */
    return;
  }
  past->step_change[added][added] = products[STEP_DOT_CHANGE];
  past->change_change[added][added] = products[CHANGE_SQUARED];
  past->compliance = products[STEP_DOT_CHANGE] / products[CHANGE_SQUARED];
  past->next = (added + 1) % PAIRS;
  past->count++;
}

void history_direction(const history *past, double weights[BASIS]) {
  memset(weights, 0, BASIS * sizeof *weights);
  weights[GRADIENT] = -past->compliance;
  for (int age = 0; age < past->count; age++) {
    const int pair = pair_of_age(past, age);
    double overlap = -past->with_gradient[STEP + pair];
    for (int other = 0; other < PAIRS; other++) overlap -= weights[STEP + other] * past->step_change[pair][other];
    weights[STEP + pair] = overlap / past->step_change[pair][pair];
    weights[CHANGE + pair] = -past->compliance * weights[STEP + pair];
  }
  for (int age = past->count - 1; age >= 0; age--) {
    const int pair = pair_of_age(past, age);
    double overlap = weights[GRADIENT] * past->with_gradient[CHANGE + pair];
    for (int other_age = 0; other_age < past->count; other_age++) {
      const int other = pair_of_age(past, other_age);
      overlap += weights[CHANGE + other] * past->change_change[pair][other];
      if (other_age > age) overlap += weights[STEP + other] * past->step_change[other][pair];
    }
    weights[STEP + pair] -= overlap / past->step_change[pair][pair];
  }
}
