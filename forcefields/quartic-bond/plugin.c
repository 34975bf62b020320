/* plugin.c: declares the quartic bond, as GROMOS has it. */
#include <orrery/plugin.h>

static double rest(const double *row) {
  return row[1];
}

static const orr_term term = {
    .geometry = ORR_ON_BONDS, .columns = 2, .column_help = "k (kJ/mol/nm^4), r0 (nm)", .rest = rest};

ORR_PLUGIN(.kind = ORR_TERM, .name = "quartic-bond", .summary = "Bonds of GROMOS: k/4 (r^2 - r0^2)^2",
           .interface = &term);
