/* plugin.c: counts degrees of freedom, starts the velocities, and reports temperature and pressure. */
#include <inttypes.h>
#include <orrery/cell.h>
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

#define ORR_DOUBLE 1
#include <orrery/kernel/thermo.h>

enum { CONSTRAIN = 1, DRAW_AND_CONSTRAIN, SCALE };

typedef struct {
  double degrees, mass;
  double drawn_temperature;
  bool has_started;
  orr_array *sums, *kept_velocity; /* the second is NULL if there are no constraints */
} kinetics;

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
  if (orr_count_freedoms(system) < 3 * (int64_t)orr_count_massive(system))
    state->kept_velocity = orr->array(context, "kept_velocity", ORR_REAL, 3 * (size_t)system->atom_count);
  return ORR_OK;
}

/* Minimizers write files whose velocities are all zero, and those count as none. */
static bool has_velocities(const orr_system *system) {
  for (int atom = 0; system->velocity && atom < system->atom_count; atom++)
    for (int k = 0; k < 3; k++)
      if (system->velocity[atom][k] != 0) return true;
  return false;
}

/* The temperature at which to draw velocities, or NAN to keep those that the system has. */
static double choose_velocities(const kinetics *state, orr_context *context) {
  const double bath = orr->number(context, "bath_temperature", NAN);
  const bool in_file = has_velocities(orr->system(context));
  const double temperature = orr->number(context, "initial_temperature", in_file ? NAN : bath);
  if (!isnan(temperature))
    orr->note(context, "velocities: drawn at %g K for %.0f degrees of freedom", temperature, state->degrees);
  else if (in_file)
    orr->note(context, "velocities: from the coordinate file, for %.0f degrees of freedom", state->degrees);
  else
    orr->note(context, "velocities: zero, as the coordinate file has none; run.velocities draws them at a temperature");
  if (isnan(bath)) orr->note(context, "no thermostat: energy is constant");
  return temperature;
}

static orr_status start(void *self, orr_context *context, bool dynamics) {
  kinetics *state = self;
  if (!dynamics) return ORR_OK;
  if (!state->has_started) state->drawn_temperature = choose_velocities(state, context);
  if (orr->step(context) > 0) state->drawn_temperature = NAN; /* an earlier start at step 0 may have been a trial */
  state->has_started = true;
  if (isnan(state->drawn_temperature)) return orr->perform(context, CONSTRAIN, ORR_SETS_VELOCITIES, NULL);
  ORR_TRY(orr->perform(context, DRAW_AND_CONSTRAIN, ORR_SETS_VELOCITIES, NULL));
  return orr->perform(context, SCALE, ORR_SETS_VELOCITIES, NULL);
}

static void emit(orr_context *context, const char *op) {
  orr->emit(context, &(orr_call){.op = op});
}

/* A half-step velocity joins two positions that meet the constraints, so it is not quite perpendicular to them.
 * Constraining the step that led here leaves such a velocity as it is, where a projection would take energy from it. */
static void plan_constraining(orr_context *context) {
  emit(context, "reverse");
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
  emit(context, "reverse");
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER); /* these three let a momentum plugin remove net motion */
  orr->open_slot(context, ORR_SLOT_DECIDE);
  orr->open_slot(context, ORR_SLOT_ADJUST);
}

static void plan_action(const kinetics *state, orr_context *context, int action) {
  const double thermal_energy = ORR_BOLTZMANN * state->drawn_temperature;
  const orr_binding *with = ORR_WITH({"thermal_energy", .number = thermal_energy},
                                     {"half_target", .number = state->degrees * thermal_energy / 4});
  if (action == DRAW_AND_CONSTRAIN) orr->emit(context, &(orr_call){.op = "draw_velocity", .with = with});
  if (action != SCALE) plan_constraining(context);
  if (action == DRAW_AND_CONSTRAIN) emit(context, "measure_energy");
  if (action == SCALE) orr->emit(context, &(orr_call){.op = "scale_velocity", .with = with});
}

/* The part of a half-step velocity along constraints is no degree of freedom. Counting it would make water at 4 fs read
 * 0.7 K too hot under friction, and run that much too cold under a rescaling thermostat. */
static void plan_kinetic_energy(const kinetics *state, orr_context *context) {
  if (state->kept_velocity) {
    emit(context, "keep_velocity");
    orr->open_slot(context, ORR_SLOT_CONSTRAIN_VELOCITY);
  }
  emit(context, "measure_energy");
  if (state->kept_velocity) emit(context, "restore_velocity");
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
  const kinetics *state = self;
  double sums[ORR_KINETIC_SUMS];
  orr->read(context, state->sums, sums);
  const double potential = orr->potential(context), kinetic = sums[ORR_KINETIC_ENERGY];
  observe(context, "total", "kJ/mol", potential + kinetic);
  observe(context, "potential", "kJ/mol", potential);
  observe(context, "kinetic", "kJ/mol", kinetic);
  observe(context, "temperature", "K", 2 * kinetic / (state->degrees * ORR_BOLTZMANN));
  if (!orr->system(context)->periodic) return ORR_OK;

  double box[3][3], virial[6];
  orr->positions(context, NULL, box);
  orr->read(context, orr->find_array(context, "virial"), virial);
  const double volume = orr_cell_volume(box);
  observe(context, "pressure", "bar", orr_pressure(trace(virial), trace(sums + ORR_GROUP_TENSOR), volume));
  observe(context, "volume", "nm^3", volume);
  observe(context, "density", "g/mL", ORR_G_PER_ML_PER_DENSITY * state->mass / volume);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_KINETICS, .name = "kinetics",
           .summary = "Starts the velocities, and measures temperature and pressure", .size = sizeof(kinetics),
           .verify = verify, .setup = setup, .start = start, .plan = plan, .report = report);
