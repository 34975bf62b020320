/* plugin.c: the force field that a topology file and forcefield.terms spell out. Each table goes to a term plugin. */
#include "topology.h"

#include <orrery/cell.h>
#include <orrery/pairs.h>

static const orr_parameter parameters[] = {
    {"cutoff", ORR_NUMBER, offsetof(forcefield, range.cutoff), .unit = "nm", .may_be_none = true, .above = "0 nm",
     .help = "Range of the pair term and of short-range electrostatics; none only without a box"},
    {"vdw_modifier", ORR_CHOICE, offsetof(forcefield, range.modifier), .fallback = "potential-shift",
     .choices = MODIFIER_CHOICES, .help = "How the pair term is brought to zero at the cutoff"},
    {"switch_distance", ORR_NUMBER, offsetof(forcefield, range.switch_distance), .unit = "nm", .optional = true,
     .at_least = "0 nm", .help = "Where a switch begins"},
    {"dispersion_correction", ORR_BOOLEAN, offsetof(forcefield, range.has_tail), .fallback = "false",
     .help = "Adds the energy and pressure that the cutoff takes from the pair term; needs a box"},
    {"constraints", ORR_CHOICE, offsetof(forcefield, constraints), .fallback = "none",
     .choices = "none | h-bonds | all-bonds", .help = "Bonds held at their rest length"},
    {"rigid_water", ORR_BOOLEAN, offsetof(forcefield, rigid_water), .fallback = "true",
     .help = "Holds water molecules rigid, whatever `constraints` says"},
    {"narrow_cell", ORR_BOOLEAN, offsetof(forcefield, allows_narrow_cell), .fallback = "false",
     .help = "Allows a box less than twice the cutoff across, in which atoms meet several images of each other"},
    {"terms", ORR_TREE, offsetof(forcefield, item_nodes), .optional = true,
     .help = "Further terms, each with the `type` of a term or force plugin"},
    {0}};

static void name_energies(forcefield *self, orr_context *context) {
  EACH_TERM(listed, self->listed) listed->energy_index = orr->energy_index(context, listed->table->energy);
  EACH_TERM(pair, self->pairs) pair->energy_index = orr->energy_index(context, pair->table->energy);
  self->coulomb_index = orr->energy_index(context, "coulomb");
}

static orr_status prepare(void *instance, orr_context *context) {
  forcefield *self = instance;
  ORR_TRY(match_terms(self, context));
  name_energies(self, context); /* so that the topology's come first in outputs */
  ORR_TRY(make_constraints(self, context));
  ORR_TRY(read_items(self, context));
  EACH_TERM(listed, self->listed) {
    if (listed->form->geometry == ORR_ON_POSITIONS) orr_publish(context, "external_forces", 1);
  }
  orr_publish(context, "cutoff", self->range.cutoff);
  /* No Coulomb part, unless an electrostatics plugin publishes one. */
  orr_publish(context, "coulomb_scale", 0);
  orr_publish(context, "coulomb_terms", 0);
  orr_publish(context, "coulomb_force", 0);
  orr_publish(context, "coulomb_energy", 0);
  return ORR_OK;
}

/* Listed terms and exclusions take the nearest image, and span up to three bonds. */
static orr_status check_bonds_fit(orr_context *context, double width) {
  const orr_system *system = orr->system(context);
  for (int64_t bond = 0; bond < system->bond_count; bond++) {
    double d[3];
    orr_cell_separation(system->box, system->position[system->bonds[bond][0]], system->position[system->bonds[bond][1]],
                        d);
    if (6 * hypot(hypot(d[0], d[1]), d[2]) > width)
      return orr->reject(context, "narrow_cell",
                         "the box is %g nm across, less than six times a bond of %s; use system.replicate", width,
                         orr->describe_atom(context, system->bonds[bond][0]));
  }
  return ORR_OK;
}

static orr_status check_narrow_cell(const forcefield *self, orr_context *context) {
  EACH_TERM(pair, self->pairs) {
    if (pair->form->module || !orr->find_op(context, pair->plugin, IMAGE_OPERATION))
      return refuse_term(pair, context, "", "the term %s needs a box twice the cutoff across; use system.replicate",
                         pair->plugin->name);
  }
  orr_publish(context, "narrow_cells", 1);
  ORR_TRY(check_bonds_fit(context, orr_cell_least_width(orr->system(context)->box)));
  return orr_verify_narrow_cell(context);
}

static orr_status check_box(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  if (!system->periodic) return ORR_OK;
  double width = INFINITY;
  for (int axis = 0; axis < 3; axis++) width = fmin(width, orr_cell_width(system->box, axis));
  const double longest = floor(1e4 * width / 2) / 1e4;
  if (isinf(self->range.cutoff))
    return orr->reject(context, "cutoff", "a periodic system needs a cutoff; this box allows up to %g nm", longest);
  self->is_narrow = self->range.cutoff > width / 2 * (1 + 1e-12);
  if (self->is_narrow && !self->allows_narrow_cell)
    return orr->reject(context, "cutoff",
                       "the cutoff of %g nm is more than half the box's least width, %g nm. Use a larger box "
                       "(replicate under system makes one), or a cutoff of at most %g nm. For a crystal's small cell, "
                       "set narrow_cell: true",
                       self->range.cutoff, width, longest);
  return ORR_OK;
}

static bool is_idle(const term *of, int64_t row, void *user) {
  (void)user;
  return row_is_off(of, row) || (!of->node && term_vanishes(of, term_row(of, row)));
}

/* Coordinates alone most often mean a forgotten topology. An empty list of terms says that they are meant. */
static orr_status check_has_forces(const forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  bool has_forces = self->item_nodes || system->tables;
  for (int atom = 0; !has_forces && atom < system->atom_count; atom++) has_forces = system->charge[atom] != 0;
  if (has_forces) return ORR_OK;
  return orr->reject(context, "system",
                     "these atoms would feel no force. Give system.topology or forcefield.terms; for an ideal gas, "
                     "write forcefield: {terms: []}");
}

static orr_status verify(void *instance, orr_context *context) {
  forcefield *self = instance;
  ORR_TRY(match_terms(self, context)); /* again, since a transform may have replaced the tables */
  ORR_TRY(check_box(self, context));
  ORR_TRY(add_items(self, context));
  EACH_TERM(listed, self->listed) {
    drop_rows(listed, is_idle, NULL);
    listed->is_off = NULL;
    if (listed->table->count > INT32_MAX)
      return orr->reject(context, "", "the system has more than %d %s terms", INT32_MAX, listed->table->form);
  }
  ORR_TRY(arrange_pairs(self, context));
  if (self->is_narrow) ORR_TRY(check_narrow_cell(self, context));
  name_energies(self, context);
  const double timestep = orr->number(context, "timestep", 0);
  if (timestep > 0) ORR_TRY(check_has_forces(self, context));
  return timestep > 0 ? check_timestep(self, context, timestep) : ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  upload_terms(self, context);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  if (slot == ORR_SLOT_FORCES) emit_terms(self, context, step->flags);
}

ORR_PLUGIN(.kind = ORR_FORCEFIELD, .name = "topology",
           .summary = "The terms that the topology file lists, and further ones", .parameters = parameters,
           .size = sizeof(forcefield), .prepare = prepare, .verify = verify, .setup = setup, .plan = plan,
           .divides = true);
