/* plugin.c: the force field that a topology file spells out. It hands each table to the term plugin of its form. */
#include "topology.h"

#include <math.h>
#include <orrery/cell.h>

static const orr_parameter parameters[] = {
    {"cutoff", ORR_NUMBER, offsetof(forcefield, cutoff), .unit = "nm", .may_be_none = true, .above = "0 nm",
     .help = "Range of the pair term and of short-range electrostatics; none only without a box"},
    {"vdw_modifier", ORR_CHOICE, offsetof(forcefield, vdw_modifier), .fallback = "potential-shift",
     .choices = "none | potential-shift", .help = "potential-shift makes the pair term's energy zero at the cutoff"},
    {"dispersion_correction", ORR_BOOLEAN, offsetof(forcefield, dispersion_correction), .fallback = "false",
     .help = "Adds the energy and pressure that the cutoff takes from the pair term; needs a box"},
    {"constraints", ORR_CHOICE, offsetof(forcefield, constraints), .fallback = "none",
     .choices = "none | h-bonds | all-bonds",
     .help = "Bonds held at their rest length; all-bonds is not supported yet"},
    {"rigid_water", ORR_BOOLEAN, offsetof(forcefield, rigid_water), .fallback = "true",
     .help = "Holds water molecules rigid, whatever `constraints` says"},
    {0}};

static bool is_idle(const term *of, int64_t row, void *user) {
  (void)user;
  return term_vanishes(of, row);
}

static orr_status prepare(void *instance, orr_context *context) {
  forcefield *self = instance;
  if (self->constraints == CONSTRAIN_ALL_BONDS)
    return orr->reject(context, "constraints", "constraints: all-bonds is not supported yet; use h-bonds or none");
  ORR_TRY(match_terms(self, context));
  ORR_TRY(make_constraints(self, context));
  for (int k = 0; k < self->listed_count; k++) drop_rows(&self->listed[k], is_idle, NULL);
  order_pair_types(self, context);
  orr_publish(context, "cutoff", self->cutoff);
  /* No Coulomb part, unless an electrostatics plugin publishes one. */
  orr_publish(context, "coulomb_scale", 0);
  orr_publish(context, "coulomb_terms", 0);
  orr_publish(context, "coulomb_force", 0);
  orr_publish(context, "coulomb_energy", 0);
  return ORR_OK;
}

static orr_status check_box(const forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  if (!system->periodic)
    return self->dispersion_correction
               ? orr->reject(context, "dispersion_correction",
                             "the dispersion correction needs a periodic box, and this system has none; set "
                             "dispersion_correction: false")
               : ORR_OK;
  double width = INFINITY;
  for (int axis = 0; axis < 3; axis++) width = fmin(width, orr_cell_width(system->box, axis));
  const double longest = floor(1e4 * width / 2) / 1e4;
  if (isinf(self->cutoff))
    return orr->reject(context, "cutoff", "a periodic system needs a cutoff; this box allows up to %g nm", longest);
  if (self->cutoff > width / 2 * (1 + 1e-12))
    return orr->reject(context, "cutoff",
                       "the cutoff of %g nm is more than half the box's least width, %g nm. Use a larger box "
                       "(replicate under system makes one), or a cutoff of at most %g nm",
                       self->cutoff, width, longest);
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  forcefield *self = instance;
  ORR_TRY(match_terms(self, context)); /* again, since a transform may have replaced the tables */
  for (const term *listed = self->listed; listed < self->listed + self->listed_count; listed++)
    if (listed->table->count > INT32_MAX)
      return orr->reject(context, "", "the system has more than %d %s terms", INT32_MAX, listed->table->form);
  ORR_TRY(check_box(self, context));
  const double timestep = orr->number(context, "timestep", 0);
  return timestep > 0 ? check_timestep(self, context, timestep) : ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  forcefield *self = instance;
  for (int k = 0; k < self->listed_count; k++) upload_listed(&self->listed[k], context, k);
  upload_pair(self, context);
  if (self->dispersion_correction) integrate_tail(self, context);
  return ORR_OK;
}

static void emit_listed(const forcefield *self, orr_context *context, const term *listed) {
  orr->emit(context, &(orr_call){.op = "term",
                                 .plugin = listed->plugin,
                                 .count = (int)listed->table->count,
                                 .harmless = true,
                                 .urgent = true,
                                 .with = ORR_WITH({"term_atoms", .array = listed->atoms},
                                                  {"term_parameters", .array = listed->parameters},
                                                  {"energy_index", .number = listed->energy_index},
                                                  {"coulomb_index", .number = self->coulomb_index})});
}

static void emit_tail(const forcefield *self, orr_context *context) {
  orr->emit(context, &(orr_call){.op = "add_tail",
                                 .harmless = true,
                                 .with = ORR_WITH({"tail_energy", .number = self->tail_energy},
                                                  {"tail_virial", .number = self->tail_virial},
                                                  {"energy_index", .number = self->pair.energy_index})});
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const forcefield *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  for (const term *listed = self->listed; listed < self->listed + self->listed_count; listed++)
    if (listed->table->count) emit_listed(self, context, listed);
  emit_pair(self, context);
  if (self->dispersion_correction && (step->flags & (ORR_ENERGY | ORR_VIRIAL))) emit_tail(self, context);
}

ORR_PLUGIN(.kind = ORR_FORCEFIELD, .name = "topology", .summary = "The terms that the topology file lists",
           .parameters = parameters, .size = sizeof(forcefield), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan);
