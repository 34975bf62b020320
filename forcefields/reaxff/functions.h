/* functions.h: the shapes of which the terms are made. None overflows a float. */
#ifndef REAXFF_FUNCTIONS_H
#define REAXFF_FUNCTIONS_H

#include "layout.h"

#include <orrery/kernel/taper.h>

/* A GPU's own instructions err by a few roundings, as the CPU's polynomials do, and take a third of the time. */
#if ORR_GPU && !ORR_DOUBLE
#define quick_exp __expf
#define quick_log __logf
#else
#define quick_exp orr_exp
#define quick_log orr_log
#endif

ORR_FUNCTION orr_real square(orr_real x) {
  return x * x;
}

ORR_FUNCTION orr_real bounded_exp(orr_real x) {
  return orr_exp(x > 60 ? 60 : x);
}

/* 1 / (1 + weight exp(rate x)) */
ORR_FUNCTION orr_sloped damping(orr_real weight, orr_real rate, orr_real x) {
  const orr_real growth = weight * bounded_exp(rate * x), value = 1 / (1 + growth);
  return orr_sloped_of(value, -rate * (growth * value) * value);
}

/* exp(-sharpness x^2) */
ORR_FUNCTION orr_sloped bell(orr_real sharpness, orr_real x) {
  const orr_real value = bounded_exp(-sharpness * x * x);
  return orr_sloped_of(value, -2 * sharpness * x * value);
}

/* (2 + exp(first x)) / (1 + exp(first x) + exp(second x)) */
ORR_FUNCTION orr_sloped plateau(orr_real first, orr_real second, orr_real x) {
  const orr_real a = bounded_exp(first * x), b = bounded_exp(second * x), share = 1 / (1 + a + b);
  const orr_real value = (2 + a) * share;
  return orr_sloped_of(value, first * (a * share) * ((b - 1) * share) - second * (b * share) * value);
}

/* x^power, for x above zero. */
ORR_FUNCTION orr_sloped power_of(orr_real x, orr_real power) {
  const orr_real value = bounded_exp(power * orr_log(x));
  return orr_sloped_of(value, power * value / x);
}

ORR_FUNCTION orr_sloped order_part_at(order_part part, orr_real length, orr_real log_length) {
  if (part.weight == 0) return orr_sloped_of(0, 0);
  const orr_real exponent = part.scale * bounded_exp(part.power * (log_length - part.log_radius));
  const orr_real value = part.weight * bounded_exp(exponent);
  return orr_sloped_of(value, value * exponent * part.power / length);
}

/* All zeros if the atoms are not bonded. */
ORR_FUNCTION raw_bond raw_bond_at(const bond_terms *terms, orr_real order_cutoff, orr_real length) {
  const orr_real log_length = orr_log(length);
  const orr_sloped sigma = order_part_at(terms->parts[SIGMA], length, log_length);
  const orr_sloped pi = order_part_at(terms->parts[PI], length, log_length);
  const orr_sloped pi_pi = order_part_at(terms->parts[PI_PI], length, log_length);
  const raw_bond none = {0, 0, 0, 0, 0, 0};
  const raw_bond raw = {sigma.value + pi.value + pi_pi.value - order_cutoff,
                        pi.value,
                        pi_pi.value,
                        sigma.slope + pi.slope + pi_pi.slope,
                        pi.slope,
                        pi_pi.slope};
  if (raw.total < 0) return none;
  return raw;
}

/* The part of the unit vector `unit` that is square to the unit vector `axis`. */
typedef struct {
  orr_vec direction; /* zero if there is none */
  orr_real sine, cosine;
} leaning;

ORR_FUNCTION leaning lean_of(orr_vec unit, orr_vec axis) {
  const orr_real cosine = orr_dot(unit, axis);
  const orr_vec across = orr_plus_times(unit, -cosine, axis);
  const orr_real sine = orr_sqrt(orr_dot(across, across));
  const leaning lean = {orr_times(sine > 8 * ORR_EPSILON ? 1 / sine : 0, across), sine, cosine};
  return lean;
}

#endif
