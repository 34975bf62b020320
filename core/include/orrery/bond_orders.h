/* bond_orders.h: the extension by which a reactive force field lends its bonds to outputs. */
#ifndef ORRERY_BOND_ORDERS_H
#define ORRERY_BOND_ORDERS_H

#include <orrery/host.h>

#define ORR_BOND_ORDERS "bond-orders/1"

/* The first atom is not above the second. In a narrow box two atoms may share several bonds. */
typedef struct {
  int32_t atoms[2];
  double order;
} orr_bond_order;

/* Offered from `prepare` on. */
typedef struct {
  orr_context *owner;
  /* The bonds of the last evaluation whose order is above `least`, sorted by their atoms. An output gets those of its
   * frame by wanting observables. The caller releases them. In a divided system all ranks call it, and only
   * rank 0 gets any. */
  orr_bond_order *(*list)(orr_context *owner, double least, int64_t *count);
} orr_bond_orders;

#endif
