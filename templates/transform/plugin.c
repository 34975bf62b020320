/* plugin.c: a transform, which edits the system before a run. This one scales the masses of some atoms. It joins a run
 * when the section `system` holds one of its keys. */
#include <orrery/plugin.h>

typedef struct {
  double factor;
  const char *selection;
} transform;

static const orr_parameter parameters[] = {
    {"mass_factor", ORR_NUMBER, offsetof(transform, factor), .above = "0", .help = "Multiplies the masses"},
    {"mass_factor_atoms", ORR_SELECTION, offsetof(transform, selection), .fallback = "all", .help = "Of these atoms"},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  const transform *self = instance;
  orr_selection chosen;
  ORR_TRY(orr->select(context, self->selection, &chosen));
  for (int k = 0; k < chosen.count; k++) orr->system(context)->mass[chosen.atoms[k]] *= self->factor;
  orr->note(context, "masses: %d scaled by %g", chosen.count, self->factor);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "my-plugin", .summary = "Scales masses", .parameters = parameters,
           .size = sizeof(transform), .prepare = prepare);
