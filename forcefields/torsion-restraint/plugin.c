/* plugin.c: declares the flat-bottomed torsion restraint. */
#include <math.h>
#include <orrery/plugin.h>

static void derive(double *row) {
  row[1] = remainder(row[1], 2 * ORR_PI); /* the kernel wraps by one turn at most */
}

static const orr_term term = {.geometry = ORR_ON_DIHEDRALS,
                              .columns = 3,
                              .column_help = "k (kJ/mol/rad^2), phi0 (rad), tolerance (rad)",
                              .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "torsion-restraint",
           .summary = "Keeps a dihedral near phi0: k/2 (|phi - phi0| - tolerance)^2 beyond the tolerance",
           .interface = &term);
