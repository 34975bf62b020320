/* plugin.c: declares the Lennard-Jones pair term. */
#include <orrery/plugin.h>

/* Most steps want only the force, so the kernel gets its coefficients. */
static void derive(double *row) {
  row[0] *= 12;
  row[1] *= 6;
}

static const orr_term term = {
    .geometry = ORR_ON_PAIRS, .columns = 2, .column_help = "c12 (kJ nm^12/mol), c6 (kJ nm^6/mol)", .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "lennard-jones", .summary = "All pairs: c12 / r^12 - c6 / r^6",
           .interface = &term);
