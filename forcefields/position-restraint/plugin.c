/* plugin.c: holds atoms near reference positions: those of a selection, and those that the topology lists. */
#include "../table_rows.h"
#include "references.h"

#include <orrery/cell.h>
#include <orrery/plugin.h>
#include <orrery/restraints.h>
#include <orrery/schedule.h>
#include <stdio.h>

static const double FAR_FROM_REFERENCE = 0.3; /* nm, RMS */

enum { SELECTED, LISTED, SET_COUNT };

typedef struct {
  int count;
  int32_t *atoms;
  double (*springs)[4];
  reference_place *places;
  orr_rows rows; /* with the springs and the places */
} restraint_set;

typedef struct {
  const char *atoms, *reference;
  orr_schedule k;
  double radius;
  int axes, scaling;
  int energy_index;
  restraint_set sets[SET_COUNT];
} restraints;

static const char *const axis_choices[] = {"xyz", "xy", "xz", "yz", "x", "y", "z"};

static const orr_parameter parameters[] = {
    {"atoms", ORR_SELECTION, offsetof(restraints, atoms), .optional = true,
     .help = "The atoms to hold; by default all. Virtual sites are left out"},
    {"k", ORR_SCHEDULE, offsetof(restraints, k), .unit = "kJ/mol/nm^2", .optional = true, .at_least = "0 kJ/mol/nm^2",
     .help = "The energy of an atom at a distance d is k d^2 / 2, so k is twice AMBER's restraint_wt"},
    {"reference", ORR_INPUT_FILE, offsetof(restraints, reference), .optional = true,
     .help = "A coordinate file of the whole system; by default system.coordinates, in every stage"},
    {"axes", ORR_CHOICE, offsetof(restraints, axes), .fallback = "xyz", .choices = "xyz | xy | xz | yz | x | y | z",
     .help = "The components that count in d"},
    {"radius", ORR_NUMBER, offsetof(restraints, radius), .unit = "nm", .fallback = "0 nm", .at_least = "0 nm",
     .help = "Atoms are free within this distance, and d counts from there"},
    {"scaling", ORR_CHOICE, offsetof(restraints, scaling), .fallback = "centre", .choices = SCALING_CHOICES,
     .help = "What follows a changing box: the centre of all references, that of each molecule's, or each one"},
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  ((restraints *)instance)->energy_index = orr->energy_index(context, "restraint");
  orr_publish(context, "external_forces", 1);
  return ORR_OK;
}

static restraint_set new_set(orr_context *context, int room) {
  return (restraint_set){.atoms = orr->allocate(context, (size_t)room, sizeof(int32_t)),
                         .springs = orr->allocate(context, (size_t)room, sizeof(double[4])),
                         .places = orr->allocate(context, (size_t)room, sizeof(reference_place))};
}

static orr_status take_listed(restraint_set *set, orr_context *context) {
  const orr_system *system = orr->system(context);
  int count = 0;
  ORR_TRY(claim_rows(context, ORR_RESTRAINT_FORM, 1, ORR_RESTRAINT_COLUMNS, &count));
  *set = new_set(context, count);
  EACH_TABLE(table, context, ORR_RESTRAINT_FORM) {
    for (int64_t n = 0; n < table->count; n++, set->count++) {
      const double *row = table->parameters + n * table->columns;
      const int atom = set->atoms[set->count] = table->atoms[n];
      double reference[3], *spring = memcpy(set->springs[set->count], row, 3 * sizeof *row);
      spring[3] = row[ORR_RESTRAINT_RADIUS] * sqrt(fmax(row[0], fmax(row[1], row[2])));
      for (int k = 0; k < 3; k++) reference[k] = system->position[atom][k] + row[ORR_RESTRAINT_OFFSET + k];
      set->places[set->count] = place_alone(system, system->box, reference);
    }
  }
  return ORR_OK;
}

/* Shows up a reference that was turned, or whose box is a crystal's. */
static void compare_with_input(const restraint_set *set, orr_context *context, const char *path) {
  const orr_system *system = orr->system(context);
  double squares = 0;
  for (int n = 0; n < set->count; n++) {
    const double *atom = system->position[set->atoms[n]];
    double place[3], apart[3];
    memcpy(place, set->places[n].centre, sizeof place);
    if (system->periodic) orr_cell_position(system->box, set->places[n].centre, place);
    for (int k = 0; k < 3; k++) place[k] += set->places[n].offset[k], apart[k] = atom[k] - place[k];
    if (system->periodic) orr_cell_separation(system->box, atom, place, apart);
    for (int k = 0; k < 3; k++) squares += apart[k] * apart[k] / set->count;
  }
  if (sqrt(squares) > FAR_FROM_REFERENCE)
    orr->note(context, "warning: the restrained atoms of the input lie %.2g nm (RMS) from their references in %s",
              sqrt(squares), path);
}

static orr_status place_from_file(const restraints *self, restraint_set *set, orr_context *context) {
  double box[3][3], (*position)[3] = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *position);
  ORR_TRY(orr->read_coordinates(context, self->reference, position, box));
  place_references(context, box, position, self->scaling, set->count, set->atoms, set->places);
  orr->release(context, position);
  compare_with_input(set, context, self->reference);
  return ORR_OK;
}

static orr_status take_selected(const restraints *self, restraint_set *set, orr_context *context) {
  const orr_system *system = orr->system(context);
  orr_selection chosen;
  ORR_TRY(orr->select(context, self->atoms ? self->atoms : "all", &chosen));
  *set = new_set(context, chosen.count);
  for (int n = 0; n < chosen.count; n++) {
    if (system->mass[chosen.atoms[n]] == 0) continue;
    for (const char *axis = axis_choices[self->axes]; *axis; axis++) set->springs[set->count][*axis - 'x'] = 1;
    set->springs[set->count][3] = self->radius;
    set->atoms[set->count++] = chosen.atoms[n];
  }
  if (!set->count) return orr->reject(context, "atoms", "these are all virtual sites; restrain their parents");
  if (self->reference) return place_from_file(self, set, context);
  place_references(context, system->box, system->position, self->scaling, set->count, set->atoms, set->places);
  return ORR_OK;
}

/* The topology's restraints go to the first instance. */
static orr_status verify(void *instance, orr_context *context) {
  restraints *self = instance;
  const orr_table *listed = next_table(orr->system(context)->tables, ORR_RESTRAINT_FORM);
  if (listed && !listed->claimed) ORR_TRY(take_listed(&self->sets[LISTED], context));
  if (!isnan(self->k.from)) return take_selected(self, &self->sets[SELECTED], context);
  if (!self->sets[LISTED].count || self->atoms || self->reference || self->axes || self->radius > 0 || self->scaling)
    return orr->reject(context, "", "the key 'k' is missing; give a force constant, such as 1000 kJ/mol/nm^2");
  return ORR_OK;
}

static orr_array *upload(orr_context *context, const char *what, int set, orr_word word, size_t count, void *values) {
  char name[32];
  snprintf(name, sizeof name, "restraint_%s_%d", what, set);
  orr_array *array = orr_array_of(context, name, word, count, values);
  orr->release(context, values);
  return array;
}

/* The springs of a topology's rows have their own constants. */
static orr_status retune(void *instance, orr_context *context) {
  const orr_schedule strengths[SET_COUNT] = {[SELECTED] = ((const restraints *)instance)->k, [LISTED] = {1, 1, 0, 0}};
  orr->write(context, orr->find_array(context, "strengths"), strengths);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  orr_ramps(context, "strengths", SET_COUNT);
  for (int k = 0; k < SET_COUNT; k++) {
    restraint_set *set = ((restraints *)instance)->sets + k;
    const size_t count = (size_t)set->count;
    if (!count) continue;
    set->rows = (orr_rows){upload(context, "atoms", k, ORR_INT32, count, set->atoms), .arity = 1, .count = set->count};
    set->rows.with[0] = upload(context, "springs", k, ORR_REAL, 4 * count, set->springs);
    set->rows.with[1] = upload(context, "places", k, ORR_FLOAT64, 6 * count, set->places);
    orr->divide_rows(context, &set->rows);
  }
  return retune(instance, context);
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const restraints *self = instance;
  for (const restraint_set *set = self->sets; slot == ORR_SLOT_FORCES && set < self->sets + SET_COUNT; set++) {
    const orr_binding *with =
        ORR_WITH({"restrained_atoms", .array = set->rows.atoms}, {"restraint_springs", .array = set->rows.with[0]},
                 {"restraint_places", .array = set->rows.with[1]}, {"set", .number = (double)(set - self->sets)},
                 {"energy_index", .number = self->energy_index},
                 {"places_are_fractions", .number = orr->system(context)->periodic});
    if (set->count)
      orr->emit(context, &(orr_call){"restrain_position", with, set->rows.count, .live = set->rows.live,
                                     .harmless = true, .urgent = true});
  }
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = ORR_RESTRAINT_FORM,
           .summary = "Holds a selection, or the atoms that a topology lists, near reference positions",
           .parameters = parameters, .size = sizeof(restraints), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .divides = true, .trades = true, .retune = retune);
