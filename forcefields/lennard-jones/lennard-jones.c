/* lennard-jones.c: the Lennard-Jones potential between all pairs. */
#include <orrery/kernel/pair.h>

#define PARAMETERS(X)                                          \
  X(c12, "kJ nm^12/mol", "Repulsion", .mixing = ORR_GEOMETRIC) \
  X(c6, "kJ nm^6/mol", "Dispersion", .mixing = ORR_GEOMETRIC)

/* `derive` has multiplied each coefficient by its power, since most steps want only the force. */
ORR_PAIR_FUNCTION(PARAMETERS) {
  const orr_real inverse_r2 = inverse_r * inverse_r, inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
  return orr_pair((p.c12 * inverse_r6 * ORR_R(0.5) - p.c6) * inverse_r6 * ORR_R(1.0 / 6),
                  (p.c12 * inverse_r6 - p.c6) * inverse_r6 * inverse_r2);
}

ORR_DERIVE(derive) {
  p->c12 *= 12;
  p->c6 *= 6;
}

#if ORR_HOST
static const orr_term_parameter well_parameters[] = {
    {"sigma", "nm", "Distance at which the energy is zero", .at_least = "0 nm", .mixing = ORR_ARITHMETIC},
    {"epsilon", "kJ/mol", "Depth of the well", .mixing = ORR_GEOMETRIC},
    {0}};

static void from_well(const double *well, double *row) {
  row[1] = 4 * well[1] * pow(well[0], 6);
  row[0] = row[1] * pow(well[0], 6);
}

/* A pair with no energy gets a sigma that can be divided by. One with only one of the powers has no well. */
static void to_well(const double *row, double *well) {
  const bool vanishes = row[0] == 0 && row[1] == 0, has_well = row[0] * row[1] > 0;
  well[0] = has_well ? pow(row[0] / row[1], 1.0 / 6) : vanishes ? 0.1 : (double)NAN;
  well[1] = has_well ? row[1] * row[1] / (4 * row[0]) : vanishes ? 0 : (double)NAN;
}

static const orr_term_alternative well = {well_parameters, from_well, to_well};
#endif

ORR_TERM_PLUGIN("lennard-jones", "All pairs: c12 / r^12 - c6 / r^6, or 4 epsilon ((sigma / r)^12 - (sigma / r)^6)",
                .derive = derive, .alternative = &well);
