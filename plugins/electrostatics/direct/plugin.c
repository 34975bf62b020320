/* plugin.c: plain Coulomb forces for a system with no box. The pair loop does all the work. */
#include <orrery/plugin.h>

static orr_status prepare(void *self, orr_context *context) {
  (void)self;
  if (orr->system(context)->periodic)
    return orr->reject(context, "type",
                       "direct electrostatics leaves out the periodic images of the charges, and this system has a "
                       "box; use electrostatics: {type: pme}");
  orr_publish(context, "coulomb_scale", ORR_COULOMB);
  orr_publish(context, "coulomb_terms", 0);
  orr_publish(context, "coulomb_force", 0);
  orr_publish(context, "coulomb_energy", 0);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_ELECTROSTATICS, .name = "direct",
           .summary = "Coulomb's law between pairs, for systems with no box", .prepare = prepare);
