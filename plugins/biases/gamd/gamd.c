/* gamd.c: Gaussian accelerated dynamics. */
#include "../boost_kernels.h"

ORR_FUNCTION boost_result boost_function(double energy, double threshold, double strength) {
  const double depth = threshold - energy;
  const boost_result boosted = {strength / 2 * depth * depth, 1 - strength * depth}, plain = {0, 1};
  return depth > 0 ? boosted : plain;
}

#if ORR_HOST
#include "../boost.h"

static const orr_parameter parameters[] = {BOOST_KEYS("k", "mol/kJ", "The boost is k/2 (E - V)^2", .at_least = "0"),
                                           {0}};

ORR_PLUGIN(
    BOOST_MEMBERS, .name = "gamd", .summary = "Gaussian accelerated dynamics: a harmonic boost of low energies",
    .parameters = parameters, .prepare = prepare_boost,
    .citation = "Miao, Feher and McCammon, J. Chem. Theory Comput. 11, 3584 (2015). doi:10.1021/acs.jctc.5b00436");
#endif
