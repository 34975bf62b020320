/* plugin.c: a whole-array force, for an energy that is no sum of terms. This one is a many-body cohesion, as in
 * metals: each atom has the energy -strength sqrt(density), where each neighbor adds (1 - r / range)^3 to the density.
 */
#include <orrery/atom_lists.h>
#include <orrery/plugin.h>

typedef struct {
  double strength, range;
  const char *selection;
  orr_selection atoms;
  orr_atom_lists lists;
  int energy_index;
} cohesion;

static const orr_parameter parameters[] = {
    {"strength", ORR_NUMBER, offsetof(cohesion, strength), .unit = "kJ/mol", .help = "Energy scale"},
    {"range", ORR_NUMBER, offsetof(cohesion, range), .unit = "nm", .above = "0 nm", .help = "Where the density ends"},
    {"atoms", ORR_SELECTION, offsetof(cohesion, selection), .fallback = "all", .help = "The atoms that interact"},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  cohesion *self = instance;
  self->energy_index = orr->energy_index(context, "my-plugin");
  orr_request_atom_lists(&self->lists, context, self->range);
  return orr->select(context, self->selection, &self->atoms);
}

static orr_status verify(void *self, orr_context *context) {
  return orr_verify_atom_lists(&((cohesion *)self)->lists, context);
}

static orr_status setup(void *instance, orr_context *context) {
  cohesion *self = instance;
  orr_create_atom_lists(&self->lists, context, &self->atoms);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const cohesion *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  orr_emit_atom_lists(&self->lists, context);
  const orr_binding *with = ORR_WITH(orr_bind_atom_lists(&self->lists), {"energy_index", .number = self->energy_index},
                                     {"strength", .number = self->strength}, {"range", .number = self->range});
  orr->emit(context, &(orr_call){"cohere", with, .count = self->lists.slot_count, .harmless = true});
}

static orr_status review(void *self, orr_context *context) {
  orr_review_atom_lists(&((cohesion *)self)->lists, context);
  return ORR_OK;
}

static orr_status resize(void *self, orr_context *context) {
  orr_size_atom_lists(&((cohesion *)self)->lists, context);
  return ORR_OK;
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  orr_grow_atom_lists(&((cohesion *)self)->lists, context, fault);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = "my-plugin", .summary = "Cohesion by the square root of a local density",
           .parameters = parameters, .size = sizeof(cohesion), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .review = review, .repair = repair, .divides = true, .resize = resize);
