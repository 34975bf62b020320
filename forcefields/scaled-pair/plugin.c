/* plugin.c: declares the 1-4 pair. */
#include <orrery/plugin.h>

static const orr_term term = {.geometry = ORR_ON_BONDS,
                              .columns = 3,
                              .column_help = "c12 (kJ nm^12/mol), c6 (kJ nm^6/mol), charges (kJ nm/mol: the product of "
                                             "both charges, the Coulomb constant and the scale)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "scaled-pair", .summary = "1-4 pairs: c12 / r^12 - c6 / r^6 + charges / r",
           .interface = &term);
