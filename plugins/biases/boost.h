/* boost.h: the host's side of boost_kernels.h, which the boosts share. */
#ifndef BIASES_BOOST_H
#define BIASES_BOOST_H

#include <orrery/dynamics.h>
#include <orrery/force_groups.h>
#include <orrery/variables.h>

enum { DIHEDRAL, TOTAL, PART_COUNT };
enum { BOTH = PART_COUNT }; /* the last of BOOST_CHOICES */
#define BOOST_CHOICES "dihedral | total | dual"

typedef struct {
  double threshold, strength;
  int column;
  orr_array *result, *gathered;
} boost_part;

typedef struct {
  orr_bias head;
  int choice;
  int64_t gather_after;
  bool is_linear; /* its scale does not depend on the energy, and it has no statistics */
  boost_part parts[PART_COUNT];
  orr_bias_column columns[2 + PART_COUNT * COLUMNS_IN_PART];
  orr_binding dihedral_group[9];
  int64_t gathered_for[2]; /* the keys under which the statistics were gathered */
  bool scales_in_pass;
} boost;

/* clang-format off */
#define BOOST_KEYS(strength_name, strength_unit, strength_help, ...)                                                  \
  {"boost", ORR_CHOICE, offsetof(boost, choice), .fallback = "dual", .choices = BOOST_CHOICES,                        \
   .help = "The energies to boost: the terms torsion and cmap, the whole force field, or first one and then the other"}, \
  {"total_threshold", ORR_NUMBER, offsetof(boost, parts[TOTAL].threshold), .unit = "kJ/mol", .optional = true,        \
   .help = "E, below which the total energy V is boosted. Without it, that is only watched"},                         \
  {"total_" strength_name, ORR_NUMBER, offsetof(boost, parts[TOTAL].strength), .unit = (strength_unit),               \
   .optional = true, .help = (strength_help), __VA_ARGS__},                                                           \
  {"dihedral_threshold", ORR_NUMBER, offsetof(boost, parts[DIHEDRAL].threshold), .unit = "kJ/mol", .optional = true,  \
   .help = "The same for the dihedral energy"},                                                                       \
  {"dihedral_" strength_name, ORR_NUMBER, offsetof(boost, parts[DIHEDRAL].strength), .unit = (strength_unit),         \
   .optional = true, .help = "The same for the dihedral energy", __VA_ARGS__},                                        \
  {"gather_after", ORR_INTERVAL, offsetof(boost, gather_after), .fallback = "0 steps", .at_least = "0 steps",         \
   .help = "The energies' statistics leave out this first part of the run. They start anew if a script changes it"}
/* clang-format on */

static const char *const part_names[] = {"dihedral", "total"};

static inline bool has_part(const boost *self, int part) {
  return self->choice == BOTH || self->choice == part;
}

static inline void list_columns(boost *self) {
  static const char *const suffixes[PART_COUNT][COLUMNS_IN_PART] = {
      {"dihedral", "dihedral min", "dihedral max", "dihedral mean", "dihedral deviation"},
      {"total", "total min", "total max", "total mean", "total deviation"}};
  int count = 0;
  if (!self->is_linear) self->columns[count++] = (orr_bias_column){"samples", .is_summary = true};
  for (int part = PART_COUNT - 1; part >= 0; part--) {
    self->parts[part].column = 1 + count;
    for (int k = 0; has_part(self, part) && k < (self->is_linear ? 1 : COLUMNS_IN_PART); k++)
      self->columns[count++] = (orr_bias_column){suffixes[part][k], "kJ/mol", .is_summary = k != ENERGY_COLUMN};
  }
  self->head.columns = self->columns;
}

static inline orr_status prepare_boost(void *instance, orr_context *context) {
  boost *self = instance;
  if (orr->number(context, "boosted", 0)) return orr->reject(context, "", "a run can have only one boost");
  orr_publish(context, "boosted", 1);
  if (has_part(self, DIHEDRAL) && orr->number(context, "inseparable_terms", 0))
    return orr->reject(context, "boost", "this force field's torsions have no forces of their own; set boost: total");
  if (has_part(self, TOTAL)) orr_publish(context, "needs_energy_with", self->is_linear ? ORR_SAMPLES : ORR_FORCES);
  for (int part = 0; part < PART_COUNT; part++) {
    const bool is_given = !isnan(self->parts[part].threshold);
    if (is_given == (bool)isnan(self->parts[part].strength))
      return orr->reject(context, "", "the %s boost needs both of its constants, or neither", part_names[part]);
    if (is_given && !has_part(self, part))
      return orr->reject(context, "boost", "this leaves out the %s boost, whose constants are given", part_names[part]);
    if (!is_given && has_part(self, part))
      orr->note(context, "%s: the %s energy is watched, but not boosted", self->head.base.name, part_names[part]);
  }
  list_columns(self);
  return ORR_OK;
}

/* Their accumulators go by atom, so they do not depend on the pair list. */
static inline orr_status claim_dihedrals(void *instance, orr_context *context) {
  boost *self = instance;
  if (!has_part(self, DIHEDRAL)) return ORR_OK;
  const size_t atoms = (size_t)orr->number(context, "atom_room", 0);
  int32_t *identity = orr->allocate(context, atoms, sizeof *identity);
  for (size_t atom = 0; atom < atoms; atom++) identity[atom] = (int32_t)atom;
  orr_array *own_slots = orr_array_of(context, "dihedral_slots", ORR_INT32, atoms, identity);
  orr->release(context, identity);
  const orr_binding with[] = {
      {"force", .array = orr->array(context, "dihedral_force", ORR_FIXED, 4 * atoms)},
      {"force_spill", .array = orr->array(context, "dihedral_spill", ORR_INT64, 3 * atoms)},
      {"energy", .array = orr->sums(context, "dihedral_energy", orr->find_array(context, "energy")->count / 2)},
      {"virial", .array = orr->sums(context, "dihedral_virial", 6)},
      {"slot_of_atom", .array = own_slots},
      {"atom_of_slot", .array = own_slots},
      {"slot_count", .number = (double)atoms},
      {"wants_energy", .number = 1}};
  memcpy(self->dihedral_group, with, sizeof with);
  orr_claim_force_group(context, "torsion", self->dihedral_group);
  orr_claim_force_group(context, "cmap", self->dihedral_group);
  return ORR_OK;
}

static inline orr_status set_up_boost(void *instance, orr_context *context) {
  static const char *const arrays[PART_COUNT][2] = {{"dihedral_boost", "dihedral_statistics"},
                                                    {"total_boost", "total_statistics"}};
  boost *self = instance;
  orr->keep(context, "gathered_for", ORR_INT64, self->gathered_for, 2);
  const bool goes_on = self->gathered_for[0] == self->choice && self->gathered_for[1] == self->gather_after;
  self->gathered_for[0] = self->choice, self->gathered_for[1] = self->gather_after;
  for (int part = 0; part < PART_COUNT; part++) {
    boost_part *own = &self->parts[part];
    own->result = orr->array(context, arrays[part][0], ORR_FLOAT64, sizeof(boost_result) / sizeof(double));
    own->gathered = orr->array(context, arrays[part][1], ORR_FLOAT64, 2 * sizeof(statistics) / sizeof(double));
    if (orr->keep_array(context, own->gathered) && !goes_on) orr->write(context, own->gathered, (statistics[2]){0});
  }
  ORR_TRY(claim_dihedrals(self, context));
  /* Other biases add their forces unscaled, and virtual sites their virial from scaled ones. */
  const orr_variables *all = orr->extension(context, ORR_VARIABLES);
  const orr_system *system = orr->system(context);
  self->scales_in_pass =
      orr->target(context)->is_gpu && !all->biases->next && orr_count_massive(system) == system->atom_count;
  return ORR_OK;
}

static inline void emit_boost(const boost *self, orr_context *context, const orr_step *step, int part, const char *op,
                              int count) {
  const orr_variables *all = orr->extension(context, ORR_VARIABLES);
  const boost_part *own = &self->parts[part];
  const orr_binding *with = ORR_WITH(
      {"threshold", .number = own->threshold}, {"strength", .number = own->strength},
      {"term_count", .number = all->biases->energy_index}, {"result", .array = own->result},
      {"gathered", .array = own->gathered}, {"reading", .number = self->head.base.reading},
      {"column", .number = self->head.base.reading + own->column}, {"energy_index", .number = self->head.energy_index},
      {"gathers_from", .number = orr->number(context, "first_step", 0) + (double)self->gather_after},
      {"has_statistics", .number = !self->is_linear}, {"advances", .number = (step->flags & ORR_ADVANCES) != 0});
  orr->emit(context, &(orr_call){op, with, count, .urgent = true});
}

static inline void plan_boost(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const boost *self = instance;
  if (slot == ORR_SLOT_FORCES && has_part(self, DIHEDRAL)) {
    emit_boost(self, context, step, DIHEDRAL, "boost_dihedrals", 1);
    emit_boost(self, context, step, DIHEDRAL, "add_dihedral_forces", (int)orr->number(context, "atom_room", 0));
  }
  if (!has_part(self, TOTAL)) return;
  if (slot == ORR_SLOT_FORCES_TAKEN && self->scales_in_pass) emit_boost(self, context, step, TOTAL, "scale_forces", 1);
  if (slot != ORR_SLOT_FORCES) return;
  const bool sums_are_read =
      step->flags & ORR_VIRIAL || (step->flags & ORR_ENERGY && !(step->flags & ORR_ENERGY_FOR_BOOST));
  if (sums_are_read || step->flags & ORR_ENERGY || !self->scales_in_pass)
    emit_boost(self, context, step, TOTAL, "boost_total", 1);
  if (sums_are_read) emit_boost(self, context, step, TOTAL, "boost_sums", 1);
  if (!self->scales_in_pass)
    emit_boost(self, context, step, TOTAL, "scale_accumulators", (int)orr->number(context, "slot_count", 0));
}

#define BOOST_MEMBERS                                                                                                  \
  .kind = ORR_BIAS, .size = sizeof(boost), .setup = set_up_boost, .plan = plan_boost, .divides = true, .trades = true, \
  .resize = claim_dihedrals

#endif
