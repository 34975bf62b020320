/* amd.c: accelerated dynamics. */
#include "../boost_kernels.h"

ORR_FUNCTION boost_result boost_function(double energy, double threshold, double strength) {
  const double depth = threshold - energy, share = depth / (strength + depth);
  const boost_result boosted = {share * depth, (1 - share) * (1 - share)}, plain = {0, 1};
  return depth > 0 ? boosted : plain;
}

#if ORR_HOST
#include "../boost.h"

static const orr_parameter parameters[] = {
    BOOST_KEYS("alpha", "kJ/mol", "The boost is (E - V)^2 / (alpha + E - V)", .above = "0"), {0}};

ORR_PLUGIN(BOOST_MEMBERS, .name = "amd", .summary = "Accelerated dynamics: raises the wells of the energy",
           .parameters = parameters, .prepare = prepare_boost,
           .citation = "Hamelberg, Mongan and McCammon, J. Chem. Phys. 120, 11919 (2004). doi:10.1063/1.1755656");
#endif
