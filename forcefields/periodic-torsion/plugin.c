/* plugin.c: declares the periodic torsion. */
#include <orrery/plugin.h>

static const orr_term term = {.geometry = ORR_ON_DIHEDRALS, .columns = 3, .column_help = "k (kJ/mol), n, phase (rad)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "periodic-torsion",
           .summary = "Proper and improper torsions: k (1 + cos(n phi - phase))", .interface = &term);
