/* plugin.c: declares the cosine angle. */
#include <math.h>
#include <orrery/plugin.h>

static double rest(const double *row) {
  return row[1];
}

static void derive(double *row) {
  row[1] = cos(row[1]);
}

static const orr_term term = {
    .geometry = ORR_ON_ANGLES, .columns = 2, .column_help = "k (kJ/mol), theta0 (rad)", .rest = rest, .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "cosine-angle",
           .summary = "Angles of GROMOS and Martini: k/2 (cos theta - cos theta0)^2", .interface = &term);
