/* plugin.c: declares the Urey-Bradley term. It gives no rest length, so that no constraint ever replaces it. */
#include <orrery/plugin.h>

static const orr_term term = {.geometry = ORR_ON_BONDS, .columns = 2, .column_help = "k (kJ/mol/nm^2), r0 (nm)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "urey-bradley", .summary = "Springs between the ends of angles: k/2 (r - r0)^2",
           .interface = &term);
