/* plugin.c: a whole force field, which owns the section `forcefield`. This one is an Einstein crystal: a spring ties
 * each atom to where it started. To add to the usual force field, write a term or a force instead. */
#include <orrery/device.h>
#include <orrery/plugin.h>

typedef struct {
  double stiffness;
  int energy_index;
} crystal;

static const orr_parameter parameters[] = {{"stiffness", ORR_NUMBER, offsetof(crystal, stiffness),
                                            .unit = "kJ/mol/nm^2", .above = "0 kJ/mol/nm^2", .help = "k in k/2 d^2"},
                                           {0}};

/* The neighbor plugin, which also gives the atoms their slots, needs these numbers and the array "pair_type". */
static orr_status prepare(void *instance, orr_context *context) {
  crystal *self = instance;
  self->energy_index = orr->energy_index(context, "springs");
  orr_publish(context, "cutoff", 0.1);
  orr_publish(context, "active_types", 0);
  orr_publish(context, "external_forces", 1); /* momentum is not conserved */
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  (void)self;
  orr->atom_array(context, "pair_type", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SHOWN});
  orr_array *anchor = orr->atom_array(context, "anchor", (orr_atom_layout){ORR_FIXED, 4, .use = ORR_TRAVELS});
  int64_t *words = orr->allocate(context, (size_t)orr->system(context)->atom_count, 4 * sizeof *words);
  orr->read(context, orr->find_array(context, "position"), words);
  orr->write(context, anchor, words);
  orr->keep_array(context, anchor); /* a resumed run gets the first anchors back from its checkpoint */
  orr->release(context, words);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const crystal *self = instance;
  const orr_binding *with =
      ORR_WITH({"stiffness", .number = self->stiffness}, {"energy_index", .number = self->energy_index});
  const orr_domain *domain = orr->domain(context);
  if (slot == ORR_SLOT_FORCES)
    orr->emit(context,
              &(orr_call){"pull", with, .count = domain->own_room, .live = domain->own_atoms, .harmless = true});
}

ORR_PLUGIN(.kind = ORR_FORCEFIELD, .name = "my-plugin", .summary = "An Einstein crystal", .parameters = parameters,
           .size = sizeof(crystal), .prepare = prepare, .setup = setup, .plan = plan, .divides = true);
