/* plugin.c: declares the harmonic bond. */
#include <orrery/plugin.h>

static double rest(const double *row) {
  return row[1];
}

static const orr_term term = {
    .geometry = ORR_ON_BONDS, .columns = 2, .column_help = "k (kJ/mol/nm^2), r0 (nm)", .rest = rest};

ORR_PLUGIN(.kind = ORR_TERM, .name = "harmonic-bond", .summary = "Bonds: k/2 (r - r0)^2", .interface = &term);
