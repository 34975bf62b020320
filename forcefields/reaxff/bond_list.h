/* bond_list.h: the bonds of the last evaluation, for outputs. */
#ifndef REAXFF_BOND_LIST_H
#define REAXFF_BOND_LIST_H

#include <orrery/bond_orders.h>

/* The function `list` of orr_bond_orders. */
orr_bond_order *list_bonds(orr_context *context, double least, int64_t *count);

#endif
