/* taper.h: the polynomial of degree 7 that goes from 1 to 0, with three derivatives that vanish at both ends. */
#ifndef ORRERY_KERNEL_TAPER_H
#define ORRERY_KERNEL_TAPER_H

#include <orrery/kernel/real.h>

/* A function's value and derivative. */
typedef struct {
  orr_real value, slope;
} orr_sloped;

ORR_FUNCTION orr_sloped orr_sloped_of(orr_real value, orr_real slope) {
  const orr_sloped both = {value, slope};
  return both;
}

ORR_FUNCTION orr_sloped orr_sloped_product(orr_sloped a, orr_sloped b) {
  return orr_sloped_of(a.value * b.value, a.slope * b.value + a.value * b.slope);
}

/* Zero from `end` on. Below `start` the polynomial goes on. In factors it keeps its digits near the end. */
ORR_FUNCTION orr_sloped orr_taper(orr_real r, orr_real start, orr_real end) {
  const orr_real scale = 1 / (end - start), u = orr_min((r - start) * scale, 1), left = 1 - u,
                 cube = left * left * left;
  return orr_sloped_of(cube * left * (1 + u * (4 + u * (10 + 20 * u))), -140 * scale * u * u * u * cube);
}

#endif
