/* plugin.c: declares the 12-6-4 pair term, whose r^-4 part stands for the dipole that an ion induces. */
#include <orrery/plugin.h>

/* Most steps want only the force, so the kernel gets its coefficients. */
static void derive(double *row) {
  row[0] *= 12;
  row[1] *= 6;
  row[2] *= 4;
}

static const orr_term term = {.geometry = ORR_ON_PAIRS,
                              .columns = 3,
                              .column_help = "c12 (kJ nm^12/mol), c6 (kJ nm^6/mol), c4 (kJ nm^4/mol)",
                              .derive = derive};

ORR_PLUGIN(.kind = ORR_TERM, .name = "lennard-jones-c4", .summary = "All pairs: c12 / r^12 - c6 / r^6 - c4 / r^4",
           .interface = &term);
