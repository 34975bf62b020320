/* plugin.c: declares the Morse bond. */
#include <orrery/plugin.h>

static double rest(const double *row) {
  return row[2];
}

static const orr_term term = {
    .geometry = ORR_ON_BONDS, .columns = 3, .column_help = "depth (kJ/mol), beta (/nm), r0 (nm)", .rest = rest};

ORR_PLUGIN(.kind = ORR_TERM, .name = "morse-bond", .summary = "Bonds that can break: depth (1 - exp(-beta (r - r0)))^2",
           .interface = &term);
