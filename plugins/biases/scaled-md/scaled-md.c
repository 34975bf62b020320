/* scaled-md.c: dynamics under a fraction of the force field. */
#include "../boost_kernels.h"

ORR_FUNCTION boost_result boost_function(double energy, ORR_UNUSED double threshold, double strength) {
  const boost_result result = {(strength - 1) * energy, strength};
  return result;
}

#if ORR_HOST
#include "../boost.h"

static const orr_parameter parameters[] = {{"scale", ORR_NUMBER, offsetof(boost, parts[TOTAL].strength), .above = "0",
                                            .at_most = "1", .help = "The force field's energy is multiplied by this"},
                                           {0}};

static orr_status prepare(void *instance, orr_context *context) {
  boost *self = instance;
  self->choice = TOTAL, self->is_linear = true;
  self->parts[DIHEDRAL].threshold = self->parts[DIHEDRAL].strength = NAN;
  return prepare_boost(self, context);
}

ORR_PLUGIN(BOOST_MEMBERS, .name = "scaled-md", .summary = "Scaled dynamics: flattens the whole force field by a factor",
           .parameters = parameters, .prepare = prepare,
           .citation = "Sinko et al., J. Phys. Chem. B 117, 12759 (2013). doi:10.1021/jp401587e");
#endif
