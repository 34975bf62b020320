/* flat_well.h: the energy of a distance restraint. */
#ifndef ORRERY_KERNEL_FLAT_WELL_H
#define ORRERY_KERNEL_FLAT_WELL_H

#include <orrery/kernel/listed.h>

/* Zero from `lower` to `upper`, with walls of k d^2 / 2. The outer one goes on straight from `linear`. */
ORR_FUNCTION orr_listed_result orr_flat_well(orr_real r, orr_real k, orr_real lower, orr_real upper, orr_real linear) {
  const orr_real bounded = orr_min(r, linear);
  const orr_real excess = r < lower ? r - lower : orr_max(bounded - upper, 0);
  return orr_listed(k * excess * (ORR_R(0.5) * excess + r - bounded), k * excess);
}

#endif
