/* charge-scale.c: a plugin from outside the tree, which install.lua builds against the installed headers alone. */
#include <orrery/plugin.h>

static const orr_parameter parameters[] = {{"charge_scale", ORR_NUMBER, 0, .help = "The factor on every charge"}, {0}};

static orr_status prepare(void *factor, orr_context *context) {
  orr_system *system = orr->system(context);
  for (int atom = 0; atom < system->atom_count; atom++) system->charge[atom] *= *(const double *)factor;
  return ORR_OK;
}

static const orr_source no_sources[] = {{0}};
const orr_module orr_this_module = {.sources = no_sources};

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "charge-scale", .summary = "Scales charges", .parameters = parameters,
           .size = sizeof(double), .prepare = prepare);
