/* plugin.c: hydrogen mass repartitioning, which slows the fastest motions so that a longer time step is stable. */
#include <orrery/plugin.h>
#include <string.h>

#define LIGHTEST_PARTNER 1.0 /* u */

typedef struct {
  double mass;
} hydrogen_mass;

static const orr_parameter parameters[] = {
    {"hydrogen_mass", ORR_NUMBER, offsetof(hydrogen_mass, mass), .unit = "u", .above = "0 u",
     .help = "Mass of each hydrogen outside rigid water; its heavy partner makes up the difference"},
    {0}};

static bool *mark_rigid_water(orr_context *context, const orr_system *system) {
  bool *rigid = orr->allocate(context, (size_t)system->atom_count, sizeof *rigid);
  for (const orr_table *table = system->tables; table; table = table->next)
    if (!strcmp(table->form, "rigid-water"))
      for (int64_t k = 0; k < table->count * table->arity; k++) rigid[table->atoms[k]] = true;
  return rigid;
}

/* The hydrogen's end of a bond between hydrogen and a heavy atom, or -1. Virtual sites neither give nor take mass. */
static int hydrogen_end(const orr_system *system, const int32_t bond[2]) {
  if (system->mass[bond[0]] == 0 || system->mass[bond[1]] == 0) return -1;
  const bool first = system->element[bond[0]] == 1, second = system->element[bond[1]] == 1;
  return first == second ? -1 : second;
}

static orr_status check_partners(const hydrogen_mass *self, orr_context *context, const orr_system *system) {
  for (int64_t k = 0; k < system->bond_count; k++) {
    const int end = hydrogen_end(system, system->bonds[k]);
    if (end < 0) continue;
    const int32_t partner = system->bonds[k][!end];
    if (system->mass[partner] < LIGHTEST_PARTNER)
      return orr->reject(context, "hydrogen_mass",
                         "hydrogens of %g u would leave %s with %.4g u, below the limit of %g u. 3.024 u is usual",
                         self->mass, orr->describe_atom(context, partner), system->mass[partner], LIGHTEST_PARTNER);
  }
  return ORR_OK;
}

static orr_status prepare(void *instance, orr_context *context) {
  const hydrogen_mass *self = instance;
  orr_system *system = orr->system(context);
  bool *rigid = mark_rigid_water(context, system);
  for (int64_t k = 0; k < system->bond_count; k++) {
    const int end = hydrogen_end(system, system->bonds[k]);
    if (end < 0 || rigid[system->bonds[k][end]]) continue;
    const int32_t hydrogen = system->bonds[k][end], partner = system->bonds[k][!end];
    system->mass[partner] -= self->mass - system->mass[hydrogen];
    system->mass[hydrogen] = self->mass;
  }
  orr->release(context, rigid);
  return check_partners(self, context, system);
}

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "hydrogen-mass",
           .summary = "Moves mass from heavy atoms to their hydrogens, to allow a longer time step",
           .parameters = parameters, .size = sizeof(hydrogen_mass), .prepare = prepare,
           .citation = "Hopkins et al., J. Chem. Theory Comput. 11, 1864 (2015). doi:10.1021/ct5010406");
