/* plugin.c: declares the flat-bottomed distance restraint. */
#include <orrery/plugin.h>

static const orr_term term = {
    .geometry = ORR_ON_BONDS, .columns = 4, .column_help = "k (kJ/mol/nm^2), lower (nm), upper (nm), linear (nm)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "distance-restraint",
           .summary =
               "Keeps a distance between two bounds with harmonic walls, of which the outer turns linear far out",
           .interface = &term);
