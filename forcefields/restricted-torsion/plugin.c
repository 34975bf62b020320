/* plugin.c: declares the restricted torsion. */
#include <math.h>
#include <orrery/plugin.h>

static void derive(double *row) {
  row[1] = cos(row[1]);
}

static const orr_term term = {
    .geometry = ORR_ON_DIHEDRALS, .columns = 2, .column_help = "k (kJ/mol), phi0 (rad)", .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "restricted-torsion",
           .summary = "Torsions that are never planar: k/2 (cos phi - cos phi0)^2 / sin^2 phi", .interface = &term);
