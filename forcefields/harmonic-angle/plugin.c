/* plugin.c: declares the harmonic angle. */
#include <orrery/plugin.h>

static double rest(const double *row) {
  return row[1];
}

static const orr_term term = {
    .geometry = ORR_ON_ANGLES, .columns = 2, .column_help = "k (kJ/mol/rad^2), theta0 (rad)", .rest = rest};

ORR_PLUGIN(.kind = ORR_TERM, .name = "harmonic-angle", .summary = "Angles: k/2 (theta - theta0)^2", .interface = &term);
