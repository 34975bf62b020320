/* plugin.c: declares the restricted bending term. */
#include <math.h>
#include <orrery/plugin.h>

static void derive(double *row) {
  row[1] = cos(row[1]);
}

static const orr_term term = {
    .geometry = ORR_ON_ANGLES, .columns = 2, .column_help = "k (kJ/mol), theta0 (rad)", .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "restricted-angle",
           .summary = "Angles that never straighten: k/2 (cos theta - cos theta0)^2 / sin^2 theta", .interface = &term);
