/* plugin.c: declares the quartic angle. */
#include <orrery/plugin.h>

static const orr_term term = {
    .geometry = ORR_ON_ANGLES,
    .columns = 6,
    .column_help =
        "c0 (kJ/mol), c1 (kJ/mol/rad), c2 (kJ/mol/rad^2), c3 (kJ/mol/rad^3), c4 (kJ/mol/rad^4), theta0 (rad)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "quartic-angle",
           .summary = "Angles: the sum of cn (theta - theta0)^n for n from 0 to 4", .interface = &term);
