/* baths.c: reads a thermostat's groups, shares out the degrees of freedom, and plans the rescaling. */
#include "baths.h"

#include <ctype.h>
#include <orrery/dynamics.h>
#include <orrery/schedule.h>
#include <stdio.h>

/* Atoms at rest cannot be scaled, so a run that is to warm up starts with at least this temperature (K). */
#define LEAST_TEMPERATURE 0.01

enum { LONGEST_NAME = 32 };

static const orr_parameter group_keys[] = {
    {"atoms", ORR_SELECTION, offsetof(heat_bath, atoms), .help = "the atoms of this group"},
    {"name", ORR_TEXT, offsetof(heat_bath, name), .optional = true},
    {"temperature", ORR_SCHEDULE, offsetof(heat_bath, own_temperature), .unit = "K", .optional = true,
     .at_least = "0 K"},
    {"tau", ORR_NUMBER, offsetof(heat_bath, tau), .unit = "ps", .optional = true, .above = "0 ps"},
    {0}};

static bool is_plain_word(const char *name) {
  size_t length = 0;
  while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '-') length++;
  return length > 0 && length <= LONGEST_NAME && !name[length];
}

static orr_status name_column(const thermostat *self, orr_context *context, heat_bath *bath) {
  if (bath->name && !is_plain_word(bath->name))
    return orr->reject_at(context, orr_child(bath->origin, "name"), "a name has up to %d letters, digits, '_' and '-'",
                          LONGEST_NAME);
  if (bath->name)
    snprintf(bath->column, sizeof bath->column, "temperature_%s", bath->name);
  else
    snprintf(bath->column, sizeof bath->column, "temperature_%d", (int)(bath - self->baths) + 1);
  for (const heat_bath *other = self->baths; other < bath; other++)
    if (!strcmp(other->column, bath->column))
      return orr->reject_at(context, bath->origin, "another group has the same name");
  return ORR_OK;
}

static orr_status read_group(thermostat *self, orr_context *context, const orr_node *item) {
  heat_bath *bath = &self->baths[self->bath_count++];
  *bath = (heat_bath){.temperature = &self->temperature, .tau = self->tau, .origin = item};
  if (item->kind != ORR_NODE_MAPPING) {
    ORR_TRY(orr->read_value(context, item, &group_keys[0], (void *)&bath->atoms));
  } else {
    ORR_TRY(orr->check_keys(context, item, (const orr_parameter *const[]){group_keys, NULL}));
    ORR_TRY(orr->read_keys(context, item, group_keys, bath));
    if (!isnan(bath->own_temperature.from)) bath->temperature = &bath->own_temperature;
    if (isnan(bath->tau)) bath->tau = self->tau;
  }
  return name_column(self, context, bath);
}

static orr_status read_groups(thermostat *self, orr_context *context) {
  if (!self->groups) {
    self->baths[self->bath_count++] = (heat_bath){.temperature = &self->temperature, .tau = self->tau};
    return ORR_OK;
  }
  if (self->groups->kind != ORR_NODE_LIST || self->groups->count < 1 || self->groups->count > MAX_BATHS)
    return orr->reject(context, "groups", "expected a list of 1 to %d groups, such as [protein, not protein]",
                       MAX_BATHS);
  ORR_EACH_CHILD(item, self->groups) ORR_TRY(read_group(self, context, item));
  return ORR_OK;
}

orr_status prepare_baths(thermostat *self, orr_context *context, double actions) {
  if (!isnan(orr->number(context, "bath_temperature", NAN)))
    return orr->reject(context, "",
                       "the integrator holds the temperature itself; remove the thermostat, or use leapfrog");
  ORR_TRY(read_groups(self, context));
  double shortest_tau = INFINITY;
  for (const heat_bath *bath = self->baths; bath < self->baths + self->bath_count; bath++) {
    shortest_tau = fmin(shortest_tau, bath->tau);
    if (bath->temperature->from > 0 || bath->temperature->to > 0)
      orr_publish(context, "least_temperature", LEAST_TEMPERATURE);
  }
  if (!self->every)
    self->every = orr_coupling_period(orr->number(context, "timestep", INFINITY), shortest_tau * 10 / actions);
  orr->publish_schedule(context, "bath_temperature", &self->temperature);
  return ORR_OK;
}

/* Gives each mobile atom its bath, and the others -1. */
static orr_status assign_atoms(thermostat *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  int32_t *bath_of = self->bath_of_atom = orr->allocate(context, (size_t)system->atom_count, sizeof *bath_of);
  for (int atom = 0; atom < system->atom_count; atom++) bath_of[atom] = -1;
  for (int index = 0; index < self->bath_count; index++) {
    orr_selection chosen;
    ORR_TRY(orr->select(context, self->baths[index].atoms, &chosen));
    for (const int32_t *atom = chosen.atoms; atom < chosen.atoms + chosen.count; atom++) {
      if (bath_of[*atom] >= 0)
        return orr->reject_at(context, self->baths[index].origin, "%s is in group %d too; groups must not overlap",
                              orr->describe_atom(context, *atom), bath_of[*atom] + 1);
      if (orr_is_mobile(system, *atom)) bath_of[*atom] = index;
    }
    orr->release(context, chosen.atoms);
    orr->release(context, chosen.contains);
  }
  for (int atom = 0; atom < system->atom_count; atom++)
    if (bath_of[atom] < 0 && orr_is_mobile(system, atom))
      return orr->reject(context, "groups", "%s is in no group; the groups must hold every atom that moves",
                         orr->describe_atom(context, atom));
  return ORR_OK;
}

/* Two baths that scaled the ends of one constraint differently would work against it. */
static orr_status take_constraint(thermostat *self, orr_context *context, const int32_t *atoms, int arity) {
  int mobile = atoms[0];
  for (int k = 1; k < arity; k++) {
    if (self->bath_of_atom[mobile] < 0) mobile = atoms[k];
    if (self->bath_of_atom[atoms[k]] >= 0 && self->bath_of_atom[atoms[k]] != self->bath_of_atom[mobile])
      return orr->reject(context, "groups", "%s and %s are constrained to each other, so they must be in one group",
                         orr->describe_atom(context, mobile), orr->describe_atom(context, atoms[k]));
  }
  self->baths[self->bath_of_atom[mobile]].degrees -= arity == 3 ? 3 : 1;
  return ORR_OK;
}

/* The net motion that is removed would have been shared among the atoms by mass. */
static orr_status count_degrees(thermostat *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  double mass = 0;
  for (int atom = 0; atom < system->atom_count; atom++) mass += system->mass[atom];
  const double removed_per_mass = orr->number(context, "removed_degrees", 0) / mass;
  for (int atom = 0; atom < system->atom_count; atom++)
    if (self->bath_of_atom[atom] >= 0)
      self->baths[self->bath_of_atom[atom]].degrees += 3 - removed_per_mass * system->mass[atom];
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t row = 0; orr_holds_constraints(table) && row < table->count; row++)
      ORR_TRY(take_constraint(self, context, table->atoms + row * table->arity, table->arity));
  for (const heat_bath *bath = self->baths; bath < self->baths + self->bath_count; bath++)
    if (bath->degrees < 1)
      return orr->reject_at(context, bath->origin,
                            "this group has less than one degree of freedom; join it to another");
  return ORR_OK;
}

orr_status verify_baths(void *instance, orr_context *context) {
  thermostat *self = instance;
  if (!self->groups) return ORR_OK;
  ORR_TRY(assign_atoms(self, context));
  return count_degrees(self, context);
}

orr_status retune_baths(void *instance, orr_context *context) {
  const thermostat *self = instance;
  orr_schedule temperatures[MAX_BATHS];
  for (int index = 0; index < self->bath_count; index++) temperatures[index] = *self->baths[index].temperature;
  orr->write(context, orr->find_array(context, "temperatures"), temperatures);
  return ORR_OK;
}

orr_status set_up_baths(void *instance, orr_context *context) {
  thermostat *self = instance;
  orr_ramps(context, "temperatures", self->bath_count);
  ORR_TRY(retune_baths(self, context));
  orr->array(context, "velocity_scale", ORR_REAL, (size_t)self->bath_count);
  orr_keep_work(context);
  orr->set_period(context, self->every, ORR_KINETIC);
  if (!self->groups) {
    self->baths->degrees = orr->number(context, "degrees_of_freedom", 0);
    return ORR_OK;
  }
  self->kinetic = orr->sums(context, "bath_kinetic", (size_t)self->bath_count);
  const orr_atom_layout layout = {ORR_INT32, 1, .use = ORR_TRAVELS};
  orr->write(context, orr->atom_array(context, "bath_of_atom", layout), self->bath_of_atom);
  for (const heat_bath *bath = self->baths; bath < self->baths + self->bath_count; bath++)
    orr->note(context, "thermostat: %s has %.2f degrees of freedom", bath->column, bath->degrees);
  return ORR_OK;
}

static void emit_choices(const thermostat *self, orr_context *context) {
  orr_array *kinetic = self->groups ? self->kinetic : orr->find_array(context, "kinetic");
  for (int index = 0; index < self->bath_count; index++) {
    const heat_bath *bath = &self->baths[index];
    orr->emit(context, &(orr_call){.op = "choose_scale",
                                   .with = ORR_WITH({"bath", .number = index}, {"bath_kinetic", .array = kinetic},
                                                    {"tau", .number = bath->tau}, {"degrees", .number = bath->degrees},
                                                    {"every", .number = (double)self->every})});
  }
}

void plan_baths(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const thermostat *self = instance;
  const bool is_observed = !(step->flags & ORR_ADVANCES);
  if (slot == ORR_SLOT_MEASURE_FREE && self->groups && (orr_acts(step) || is_observed))
    orr->emit(context,
              &(orr_call){.op = "measure_baths", .with = ORR_WITH({"bath_count", .number = self->bath_count})});
  if (!orr_acts(step)) return;
  const bool on_step = orr->number(context, "on_step_velocities", 0) != 0;
  if (slot == (on_step ? ORR_SLOT_ON_STEP : ORR_SLOT_DECIDE)) emit_choices(self, context);
  if (slot == (on_step ? ORR_SLOT_ON_STEP : ORR_SLOT_ADJUST))
    orr->emit(context, &(orr_call){.op = self->groups ? "rescale_by_bath" : "rescale"});
}

orr_status report_baths(void *instance, orr_context *context) {
  const thermostat *self = instance;
  orr_report_work(context);
  if (!self->groups) return ORR_OK;
  double kinetic[MAX_BATHS];
  orr->read(context, self->kinetic, kinetic);
  for (int index = 0; index < self->bath_count; index++)
    orr->observe(context, self->baths[index].column, "K",
                 2 * kinetic[index] / (self->baths[index].degrees * ORR_BOLTZMANN));
  return ORR_OK;
}
