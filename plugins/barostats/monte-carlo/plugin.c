/* plugin.c: a barostat that tries random changes of the box between steps. The device decides; the host only starts
 * the two evaluations. */
#include "../bath.h"
#include "nets.h"

#include <orrery/cell.h>
#include <orrery/device.h>

static const double HARMLESS_PRESSURE = 5; /* bar; 0.02 % of the density of water */

/* Beyond this, the rounding of a mixed-precision energy nears kT. */
enum { MANY_ATOMS = 1000000 };

enum { PROPOSE = 1, JUDGE };

typedef struct {
  pressure_bath bath;
  int64_t every;
  rigid_bodies bodies;
  orr_array *net_members; /* NULL if there is no net */
  int64_t images_as_of;   /* the replacement of positions whose images that holds */
} barostat;

static const orr_parameter parameters[] = {BATH_PARAMETERS,
                                           {"every", ORR_INTERVAL, offsetof(barostat, every), .fallback = "100 steps",
                                            .help = "Time between trials, each of which evaluates the energy twice"},
                                           {0}};

/* The energy's step at a plain cutoff acts on trials like a pressure, which no force and no other barostat has. */
static orr_status check_cutoff(orr_context *context) {
  const double volume = orr_cell_volume(orr->system(context)->box);
  const double pressure = ORR_BAR_PER_PRESSURE * orr->number(context, "cutoff_step", 0) / (volume * volume);
  if (fabs(pressure) <= HARMLESS_PRESSURE) return ORR_OK;
  return orr->reject(
      context, "type",
      "the pair energy jumps at the cutoff, which trials would feel as %.0f bar that the forces lack; set "
      "vdw_modifier: potential-shift, or dispersion_correction: true",
      fabs(pressure));
}

static orr_status verify(void *instance, orr_context *context) {
  barostat *self = instance;
  ORR_TRY(verify_bath(&self->bath, context));
  if (orr->number(context, "energy_depends_on_origin", 0))
    return orr->reject(context, "type",
                       "a term on positions has no centre, so its energy in a trial box would depend on the origin; "
                       "give it a centre, or use the barostat c-rescale");
  ORR_TRY(check_cutoff(context));
  return find_rigid_bodies(context, &self->bodies);
}

static orr_status setup(void *instance, orr_context *context) {
  barostat *self = instance;
  if (orr->system(context)->atom_count > MANY_ATOMS && !orr->target(context)->is_double)
    orr->note(context, "warning: with so many atoms, rounding blurs the energies of trial boxes, and may stall the "
                       "box; prefer the barostat c-rescale, or --precision double");
  const double reach = 0.13 / sqrt(self->bodies.body_count); /* suits water */
  orr_array *sizes =
      orr_array_of(context, "move_sizes", ORR_FLOAT64, 6, (const double[]){reach, 0, reach, 0, reach, 0});
  orr->keep_array(context, sizes);
  set_up_bath(instance, context);
  orr->array(context, "trial", ORR_FLOAT64, sizeof(orr_box) / sizeof(double) + 2);
  orr->atom_array(context, "saved_position", (orr_atom_layout){ORR_FIXED, 4, .use = ORR_TRAVELS});
  orr->atom_array(context, "saved_image", (orr_atom_layout){ORR_INT32, 3, .use = ORR_TRAVELS});
  if (self->bodies.pivots)
    self->net_members = orr->atom_array(context, "net_members", (orr_atom_layout){ORR_INT32, 4, .use = ORR_TRAVELS});
  orr->set_period(context, self->every, 0);
  return ORR_OK;
}

static orr_status before_step(void *instance, orr_context *context) {
  barostat *self = instance;
  if (self->net_members && self->images_as_of != orr->replacements(context))
    write_net_members(context, &self->bodies, self->net_members);
  self->images_as_of = orr->replacements(context);
  const unsigned flags = ORR_FORCES | ORR_ENERGY | ORR_MOVES | ORR_CHANGES_BOX;
  ORR_TRY(orr->perform(context, PROPOSE, flags, NULL));
  return orr->perform(context, JUDGE, flags, NULL);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const barostat *self = instance;
  if (slot != ORR_SLOT_INTEGRATE) return;
  const orr_binding *with =
      ORR_WITH({"coupling", .number = self->bath.coupling}, {"body_count", .number = self->bodies.body_count},
               {"energy_count", .number = (double)orr->find_array(context, "energy")->count / 2});
  if (step->action == JUDGE) {
    orr->emit(context, &(orr_call){.op = "judge_box", .with = with});
    orr->emit(context, &(orr_call){.op = "restore_atom"});
    return;
  }
  orr->emit(context, &(orr_call){.op = "propose_box", .with = with});
  const orr_domain *domain = orr->domain(context);
  orr->emit(context, &(orr_call){.op = "save_atom", .count = domain->own_room, .live = domain->own_atoms});
  orr->emit(context, &(orr_call){.op = "keep_group_shape"});
  if (self->net_members) orr->emit(context, &(orr_call){.op = "keep_net_shape"});
}

ORR_PLUGIN(.kind = ORR_BAROSTAT, .name = "monte-carlo",
           .summary =
               "Random changes of the box, judged by their energy, which sample the isothermal-isobaric ensemble",
           .parameters = parameters, .size = sizeof(barostat), .verify = verify, .setup = setup, .plan = plan,
           .divides = true, .report = report_bath, .trades = true, .retune = retune_bath, .before_step = before_step,
           .citation = "Aqvist et al., Chem. Phys. Lett. 384, 288 (2004). doi:10.1016/j.cplett.2003.12.039");
