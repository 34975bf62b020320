/* cosine.h: k/2 (cos x - cos x0)^2 / sin^2 x, for angles and for dihedrals. */
#ifndef RESTRICTED_COSINE_H
#define RESTRICTED_COSINE_H

#include <orrery/kernel/listed.h>

ORR_FUNCTION orr_listed_result restricted_cosine(orr_real x, orr_real k, orr_real cosine0) {
  orr_real sine, cosine;
  orr_sincos(x, &sine, &cosine);
  const orr_real least = ORR_R(1e-6), inverse_sine = 1 / (orr_abs(sine) < least ? least : sine);
  const orr_real bend = (cosine - cosine0) * inverse_sine;
  return orr_listed(ORR_R(0.5) * k * bend * bend, -k * bend * (1 + bend * cosine * inverse_sine));
}

#endif
