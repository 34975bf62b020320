/* plugin.c: counts degrees of freedom, starts the velocities, and reports temperature and pressure. */
#include <inttypes.h>
#include <orrery/cell.h>
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

#define ORR_DOUBLE 1
#include <orrery/kernel/thermo.h>

enum { CONSTRAIN = 1, DRAW, SCALE, TAKE_INPUT, STEP_BACK };

typedef struct {
  double degrees, mass;
  double drawn_temperature;
  bool has_started, has_constraints;
  int32_t inherits; /* the velocities of a stage or a checkpoint */
  orr_array *sums, *kept_velocity;
  double from_baths, *from_baths_address; /* see orr_add_to_conserved */
} kinetics;

static bool is_set(orr_context *context, const char *name) {
  return orr->number(context, name, 0) != 0;
}

static orr_status verify(void *self, orr_context *context) {
  kinetics *state = self;
  const orr_system *system = orr->system(context);
  state->degrees = (double)orr_count_freedoms(system) - orr->number(context, "removed_degrees", 0);
  for (int atom = 0; atom < system->atom_count; atom++) state->mass += system->mass[atom];
  orr_publish(context, "degrees_of_freedom", state->degrees);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  kinetics *state = self;
  const orr_system *system = orr->system(context);
  state->sums = orr->sums(context, "kinetic", ORR_KINETIC_SUMS);
  state->inherits = system->velocity && is_set(context, "inherited_velocities");
  orr->keep(context, "inherits", ORR_INT32, &state->inherits, 1);
  state->from_baths_address = &state->from_baths;
  orr->offer(context, "conserved/1", &state->from_baths_address);
  state->has_constraints = orr_count_freedoms(system) < 3 * (int64_t)orr_count_mobile(system);
  const bool recalls_input = is_set(context, "on_step_velocities");
  const orr_atom_layout layout = {ORR_REAL, 3, .use = recalls_input ? ORR_TRAVELS : ORR_SCRATCH};
  if (state->has_constraints || recalls_input) state->kept_velocity = orr->atom_array(context, "kept_velocity", layout);
  return ORR_OK;
}

static double temperature_of_input(const kinetics *state, const orr_system *system) {
  double twice_kinetic = 0;
  for (int atom = 0; system->velocity && atom < system->atom_count; atom++)
    for (int k = 0; k < 3; k++) twice_kinetic += system->mass[atom] * pow(system->velocity[atom][k], 2);
  return twice_kinetic / (state->degrees * ORR_BOLTZMANN);
}

/* The temperature at which to draw velocities, or NAN to keep those that the system has. Minimizers write files whose
 * velocities are all zero. Those count as none, as do any that are too small for the thermostat to scale. Replicas
 * with the same velocities would stay alike, unless a bath had noise. */
static double choose_velocities(const kinetics *state, orr_context *context) {
  const double bath = orr->number(context, "bath_temperature", NAN),
               least = orr->number(context, "least_temperature", 0);
  const double of_input = temperature_of_input(state, orr->system(context));
  const bool are_given = of_input > least / 100, are_shared = is_set(context, "shared_velocities");
  double temperature = orr->number(context, "initial_temperature", !are_given ? bath : are_shared ? of_input : NAN);
  if (temperature < least) temperature = least;
  if (!isnan(temperature))
    orr->note(context, "velocities: drawn at %g K for %.0f degrees of freedom", temperature, state->degrees);
  else if (are_given)
    orr->note(context, "velocities: from the %s, for %.0f degrees of freedom",
              state->inherits ? "previous stage or a checkpoint" : "coordinate file", state->degrees);
  else
    orr->note(context, "velocities: zero, as the coordinate file has none; run.velocities draws them at a temperature");
  if (isnan(bath)) orr->note(context, "no thermostat: energy is constant");
  return temperature;
}

/* An earlier start may have been a trial, and have taken the input's velocities back already. */
static void recall_input(const kinetics *state, orr_context *context) {
  const orr_system *system = orr->system(context);
  double(*velocity)[3] = orr->allocate(context, (size_t)system->atom_count, sizeof *velocity);
  for (int atom = 0; system->velocity && atom < system->atom_count; atom++)
    if (orr_is_mobile(system, atom)) memcpy(velocity[atom], system->velocity[atom], sizeof *velocity);
  orr->write(context, state->kept_velocity, velocity);
  orr->release(context, velocity);
}

/* The state's velocities always lag by half a step. New ones of the positions' own time are taken back by as much. */
static orr_status start(void *self, orr_context *context, bool dynamics) {
  kinetics *state = self;
  if (!dynamics) return ORR_OK;
  if (!state->has_started) state->drawn_temperature = choose_velocities(state, context);
  state->has_started = true;
  const bool is_first = (double)orr->step(context) == orr->number(context, "first_step", 0);
  const bool are_given = (double)orr->step(context) == orr->number(context, "velocities_given_at", -1);
  const bool draws = is_first && !are_given && !isnan(state->drawn_temperature);
  const bool on_step = (is_first || are_given) && is_set(context, "on_step_velocities");
  if (draws) {
    ORR_TRY(orr->perform(context, DRAW, ORR_SETS_VELOCITIES, NULL));
    ORR_TRY(orr->perform(context, SCALE, ORR_SETS_VELOCITIES, NULL));
  } else if (on_step && (are_given || !state->inherits)) {
    recall_input(state, context);
    ORR_TRY(orr->perform(context, TAKE_INPUT, ORR_SETS_VELOCITIES, NULL));
  } else {
    return orr->perform(context, CONSTRAIN, ORR_SETS_VELOCITIES, NULL);
  }
  return on_step ? orr->perform(context, STEP_BACK, ORR_FORCES | ORR_REFRESH | ORR_SETS_VELOCITIES, NULL) : ORR_OK;
}

static void emit(orr_context *context, const char *op) {
  orr->emit(context, &(orr_call){.op = op});
}

/* A half-step velocity joins two positions that meet the constraints, so it is not quite perpendicular to them.
 * Constraining the step that led here leaves such a velocity as it is, where a projection would take energy from it. */
static void plan_constraining(orr_context *context, bool on_step) {
  if (on_step) {
    orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
    return;
  }
  emit(context, "reverse");
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  emit(context, "reverse");
}

static void plan_action(const kinetics *state, orr_context *context, int action) {
  const double thermal_energy = ORR_BOLTZMANN * state->drawn_temperature;
  const orr_binding *with = ORR_WITH({"thermal_energy", .number = thermal_energy},
                                     {"half_target", .number = state->degrees * thermal_energy / 4});
  static const char *const first_ops[] = {[DRAW] = "draw_velocity",
                                          [SCALE] = "scale_velocity",
                                          [TAKE_INPUT] = "restore_velocity",
                                          [STEP_BACK] = "undo_half_kick"};
  if (action != CONSTRAIN) orr->emit(context, &(orr_call){.op = first_ops[action], .with = with});
  if (action == SCALE) return;
  plan_constraining(context, (action == DRAW || action == TAKE_INPUT) && is_set(context, "on_step_velocities"));
  if (action == STEP_BACK) return;
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER); /* these three let a momentum plugin remove net motion */
  orr->open_slot(context, ORR_SLOT_DECIDE);
  orr->open_slot(context, ORR_SLOT_ADJUST);
  if (action == DRAW) emit(context, "measure_energy");
}

/* The part of a half-step velocity along constraints is no degree of freedom. Counting it would make water at 4 fs read
 * 0.7 K too hot under friction, and run that much too cold under a rescaling thermostat. */
static void plan_kinetic_energy(const kinetics *state, orr_context *context) {
  if (state->has_constraints) {
    emit(context, "keep_velocity");
    orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
  }
  emit(context, "measure_energy");
  orr->open_slot(context, ORR_SLOT_MEASURE_FREE);
  if (state->has_constraints) emit(context, "restore_velocity");
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  if (slot == ORR_SLOT_INTEGRATE) plan_action(self, context, step->action);
  if (!(step->flags & ORR_KINETIC) || (slot != ORR_SLOT_MEASURE_BEFORE && slot != ORR_SLOT_MEASURE_AFTER)) return;
  plan_kinetic_energy(self, context);
  if (step->flags & ORR_VIRIAL && orr->system(context)->periodic)
    emit(context, slot == ORR_SLOT_MEASURE_BEFORE ? "measure_flux_and_forces" : "measure_flux");
}

/* A sum takes NaN as its limit, so any value near that is no number either. */
static void observe(orr_context *context, const char *name, const char *unit, double value) {
  if (!(fabs(value) < ORR_SUM_LIMIT / 2))
    orr->fail(context,
              "step %" PRId64 ": \"%s\" is not a number, or is beyond all range. Likely causes: a clash (set "
              "run.minimize: true) or a time step that is too long",
              orr->step(context), name);
  orr->observe(context, name, unit, value);
}

static double trace(const double *tensor) {
  return tensor[0] + tensor[1] + tensor[2];
}

static orr_status report(void *self, orr_context *context) {
  kinetics *state = self;
  double sums[ORR_KINETIC_SUMS];
  orr->read(context, state->sums, sums);
  const double potential = orr->potential(context), kinetic = sums[ORR_KINETIC_ENERGY];
  observe(context, "total", "kJ/mol", potential + kinetic);
  observe(context, "potential", "kJ/mol", potential);
  observe(context, "kinetic", "kJ/mol", kinetic);
  observe(context, "temperature", "K", 2 * kinetic / (state->degrees * ORR_BOLTZMANN));
  observe(context, "conserved", "kJ/mol", potential + kinetic + state->from_baths);
  state->from_baths = 0;
  if (!orr->system(context)->periodic) return ORR_OK;

  double box[3][3], virial[6];
  orr->positions(context, NULL, box);
  orr->read(context, orr->find_array(context, "virial"), virial);
  const double volume = orr_cell_volume(box);
  observe(context, "pressure", "bar", orr_pressure(trace(virial), trace(sums + ORR_GROUP_TENSOR), volume));
  observe(context, "volume", "nm^3", volume);
  observe(context, "density", "g/mL", ORR_G_PER_ML_PER_DENSITY * state->mass / volume);
  static const char *const names[] = {"pressure_xx", "pressure_yy", "pressure_zz",
                                      "pressure_xy", "pressure_xz", "pressure_yz"};
  for (int k = 0; k < 6; k++)
    observe(context, names[k], "bar", ORR_BAR_PER_PRESSURE * (virial[k] + sums[ORR_GROUP_TENSOR + k]) / volume);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_KINETICS, .name = "kinetics",
           .summary = "Starts the velocities, and measures temperature and pressure", .size = sizeof(kinetics),
           .verify = verify, .setup = setup, .start = start, .plan = plan, .divides = true, .trades = true,
           .report = report);
