/* flat-bottom.c: harmonic walls on one or both sides of a variable. */
#include <orrery/kernel/bias.h>

#define PARAMETERS(X)                                                         \
  X(lower, ORR_ITS_UNIT, "The variable is free above this", .optional = true) \
  X(upper, ORR_ITS_UNIT, "The variable is free below this", .optional = true) \
  X(k, "kJ/mol/" ORR_ITS_UNIT "^2", "The energy at a distance d past a bound is k d^2 / 2", .at_least = "0")

/* An absent bound is NaN, which no comparison passes. */
ORR_BIAS_FUNCTION(PARAMETERS) {
  if (period > 0) {
    if (p.upper < p.lower) p.upper += period;
    const orr_real middle = (p.lower + p.upper) / 2;
    s = middle + orr_wrapped(s - middle, period);
  }
  const orr_real excess = s < p.lower ? s - p.lower : s > p.upper ? s - p.upper : 0;
  return orr_biased(p.k / 2 * excess * excess, p.k * excess);
}

#if ORR_HOST
static orr_status verify(void *instance, orr_context *context) {
  const bias_keys *self = instance;
  const double period = self->head.base.inputs[0]->period;
  if (isnan(self->lower.from) && isnan(self->upper.from)) return orr->reject(context, "", "give lower, upper or both");
  if (period > 0 && isnan(self->lower.from + self->upper.from))
    return orr->reject(context, "", "a periodic variable needs both lower and upper");
  if (self->lower.from > self->upper.from + period || self->lower.to > self->upper.to + period)
    return orr->reject(context, "lower", "it lies above upper");
  return ORR_OK;
}
#endif

ORR_BIAS_PLUGIN("flat-bottom", "Keeps a variable between bounds, with harmonic walls", .verify = verify);
