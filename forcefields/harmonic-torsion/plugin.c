/* plugin.c: declares the harmonic torsion. */
#include <math.h>
#include <orrery/plugin.h>

/* The kernel wraps by one turn at most. */
static void derive(double *row) {
  row[1] = remainder(row[1], 2 * ORR_PI);
}

static const orr_term term = {
    .geometry = ORR_ON_DIHEDRALS, .columns = 2, .column_help = "k (kJ/mol/rad^2), phi0 (rad)", .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "harmonic-torsion",
           .summary = "Improper torsions: k/2 (phi - phi0)^2, with the difference taken the short way round",
           .interface = &term);
