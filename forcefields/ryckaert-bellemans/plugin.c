/* plugin.c: declares the Ryckaert-Bellemans torsion. */
#include <orrery/plugin.h>

static const orr_term term = {
    .geometry = ORR_ON_DIHEDRALS, .columns = 6, .column_help = "c0, c1, c2, c3, c4, c5 (kJ/mol)"};

ORR_PLUGIN(.kind = ORR_TERM, .name = "ryckaert-bellemans",
           .summary = "Torsions of OPLS: the sum of cn cos^n(phi - 180 degrees) for n from 0 to 5", .interface = &term);
