/* observe.c: energies, forces and frames of the present step, got without disturbing the run. */
#include "domains/domains.h"

#include <inttypes.h>
#include <orrery/cell.h>
#include <string.h>

int host_energy_index(orr_context *context, const char *name) {
  orr_sim *sim = context->sim;
  for (int k = 0; k < sim->term_count; k++)
    if (!strcmp(sim->terms[k].name, name)) return k;
  if (sim->term_count == MAX_ENERGIES) {
    host_reject(context, "", "there are more than %d names of energies", MAX_ENERGIES);
    return 0;
  }
  sim->terms[sim->term_count] = (orr_observable){copy_text(context, name), "kJ/mol", 0};
  return sim->term_count++;
}

bool sim_has_energy(const orr_sim *sim, const char *name) {
  for (int k = 0; k < sim->term_count; k++)
    if (!strcmp(sim->terms[k].name, name)) return true;
  return false;
}

double host_potential(orr_context *context) {
  orr_sim *sim = context->sim;
  double values[MAX_ENERGIES], total = 0;
  host_read(context, sim->energy, values);
  for (int k = 0; k < sim->term_count; k++) total += sim->terms[k].value = values[k];
  return total;
}

void host_observe(orr_context *context, const char *name, const char *unit, double value) {
  orr_sim *sim = context->sim;
  if (sim->observable_count == MAX_OBSERVABLES)
    host_fail(context, "more than %d observables", MAX_OBSERVABLES);
  else
    sim->observables[sim->observable_count++] = (orr_observable){name, unit, value};
}

step_kind dry_step(const orr_sim *sim, unsigned flags) {
  step_kind kind = sim->dynamics_started ? coming_step(sim) : (step_kind){0};
  kind.flags = ORR_FORCES | ORR_ENERGY | ORR_VIRIAL | flags;
  return kind;
}

orr_status sim_evaluate(orr_sim *sim, sim_evaluation *evaluation, double (*forces)[3]) {
  orr_context *core = sim_context(sim);
  step_kind kind = dry_step(sim, 0);
  kind.actor = NULL;
  kind.keeps_forces = true;
  ORR_TRY(run_outside_time(sim, kind, NULL));
  double box[3][3];
  host_positions(core, NULL, box);
  *evaluation = (sim_evaluation){.potential = host_potential(core),
                                 .term_count = sim->term_count,
                                 .terms = sim->terms,
                                 .volume = sim->system.periodic ? orr_cell_volume(box) : 0};
  host_read(core, sim->virial, evaluation->virial);
  if (forces) read_vectors(sim, sim->pending, 3, all_atoms(sim), forces);
  return sim->status;
}

orr_status sim_potential(orr_sim *sim, double *potential) {
  sim_evaluation evaluation = {0};
  if (sim->knowledge == UNMEASURED) sim_evaluate(sim, &evaluation, NULL);
  *potential = sim->knowledge == UNMEASURED ? evaluation.potential : host_potential(sim_context(sim));
  return sim->status;
}

static bool precedes_terms(const orr_observable *column) {
  static const char *const names[] = {"total", "potential", "kinetic", "temperature", "pressure", "volume", "density"};
  for (size_t k = 0; k < sizeof names / sizeof *names; k++)
    if (!strcmp(column->name, names[k])) return true;
  return false;
}

/* The fixed columns of energy.csv, then the terms, then whatever else the plugins have reported. */
static void insert_terms(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  orr_observable later[MAX_OBSERVABLES];
  const int reported = sim->observable_count;
  int later_count = sim->observable_count = 0;
  for (int k = 0; k < reported; k++)
    if (precedes_terms(&sim->observables[k]))
      sim->observables[sim->observable_count++] = sim->observables[k];
    else
      later[later_count++] = sim->observables[k];
  for (int k = 0; k < sim->term_count; k++)
    host_observe(core, sim->terms[k].name, sim->terms[k].unit, sim->terms[k].value);
  for (int k = 0; k < later_count; k++) host_observe(core, later[k].name, later[k].unit, later[k].value);
}

/* Before dynamics has started, only variables and biases have anything to say. */
static orr_status gather_reports(orr_sim *sim) {
  for (int k = 0; k < sim->instance_count; k++) {
    orr_context *instance = sim->by_kind[k];
    const orr_plugin *plugin = instance->plugin;
    if (plugin->report && (sim->dynamics_started || plugin->kind == ORR_VARIABLE || plugin->kind == ORR_BIAS))
      ORR_TRY(after_callback(instance, plugin->report(instance->self, instance)));
  }
  return ORR_OK;
}

orr_status collect_observables(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  if (sim->knowledge == OBSERVED) return sim->status;
  sim->observable_count = 0;
  if (sim->dynamics_started) {
    if (sim->knowledge == UNMEASURED) ORR_TRY(run_outside_time(sim, dry_step(sim, ORR_KINETIC), NULL));
    host_potential(core);
  } else {
    sim_evaluation evaluation;
    ORR_TRY(sim_evaluate(sim, &evaluation, NULL));
    host_observe(core, "potential", "kJ/mol", evaluation.potential);
  }
  ORR_TRY(gather_reports(sim));
  insert_terms(sim);
  if (sim->dynamics_started && sim->status == ORR_OK) sim->knowledge = OBSERVED;
  return sim->status;
}

static double (*frame_room(orr_sim *sim, int which, id_range ids))[3] {
  double(**vectors)[3] = sim->frame_vectors + which;
  if (!*vectors) *vectors = host_allocate(sim_context(sim), range_size(ids), sizeof **vectors);
  return *vectors;
}

/* A file of packed integers would hide a NaN. */
static orr_status read_finite(orr_sim *sim, const char *what, const orr_array *array, int offset, id_range ids,
                              double (*vectors)[3]) {
  orr_context *core = sim_context(sim);
  read_vectors(sim, array, offset, ids, vectors);
  for (int n = 0; n < ids.end - ids.first; n++)
    if (!isfinite(vectors[n][0] + vectors[n][1] + vectors[n][2]))
      return host_fail(core, "step %" PRId64 ": the %s of %s is not a number", sim->step, what,
                       host_describe_atom(core, ids.first + n));
  return sim->status;
}

/* Positions are integer fractions of the box, so they are finite if it is. */
static orr_status observe_geometry(orr_sim *sim, unsigned wants, const molecule_block *block, orr_frame *frame) {
  orr_context *core = sim_context(sim);
  host_positions(core, NULL, frame->box);
  const double(*box)[3] = frame->box;
  if (!isfinite(orr_cell_volume(box) + box[1][0] + box[2][0] + box[2][1]))
    return host_fail(core, "step %" PRId64 ": the box is not a number", sim->step);
  if (wants & ORR_WANTS_UNWRAPPED) {
    frame->unwrapped = frame_room(sim, FRAME_UNWRAPPED, block->ids);
    read_positions(sim, block->ids, sim->frame_vectors[FRAME_UNWRAPPED]);
  }
  if (!(wants & ORR_WANTS_POSITIONS)) return sim->status;
  double(*position)[3] = frame_room(sim, FRAME_POSITION, block->ids);
  frame->position = position;
  read_positions(sim, block->ids, position);
  if (!sim->system.periodic || !frame->atom_count || sim->status != ORR_OK) return sim->status;
  orr_make_whole(&block->molecules, box, position);
  orr_wrap_molecules(&block->molecules, box, (double[3]){0}, position);
  return ORR_OK;
}

/* An integrator may show other velocities than the state's, which a dry step then works out. */
static orr_status observe_velocities(orr_sim *sim, bool had_dry_step, id_range ids) {
  const orr_array *shown = sim->dynamics_started ? host_find_array(sim_context(sim), "shown_velocity") : NULL;
  if (shown && !had_dry_step) ORR_TRY(run_outside_time(sim, dry_step(sim, ORR_KINETIC), NULL));
  return read_finite(sim, "velocity", shown ? shown : sim->velocity, 0, ids, sim->frame_vectors[FRAME_VELOCITY]);
}

orr_status sim_observe(orr_sim *sim, unsigned wants, orr_frame *frame) {
  ORR_TRY(instance_of_kind(sim, ORR_INTEGRATOR) ? start_dynamics(sim) : sim->status);
  const molecule_block block = frame_block(sim, wants);
  *frame = (orr_frame){.step = sim->step,
                       .time = (double)sim->step * host_number(sim_context(sim), "timestep", 0),
                       .first_atom = block.ids.first,
                       .atom_count = block.ids.end - block.ids.first};
  if (wants & ORR_WANTS_FORCES) {
    sim_evaluation evaluation;
    frame->force = frame_room(sim, FRAME_FORCE, block.ids);
    ORR_TRY(sim_evaluate(sim, &evaluation, NULL));
    ORR_TRY(read_finite(sim, "force", sim->pending, 3, block.ids, sim->frame_vectors[FRAME_FORCE]));
  }
  if (wants & ORR_WANTS_OBSERVABLES) {
    ORR_TRY(collect_observables(sim));
    frame->observables = sim->observables;
    frame->observable_count = sim->observable_count;
  }
  ORR_TRY(observe_geometry(sim, wants, &block, frame));
  if (wants & ORR_WANTS_VELOCITIES && (sim->dynamics_started || sim->system.velocity)) {
    frame->velocity = frame_room(sim, FRAME_VELOCITY, block.ids);
    ORR_TRY(observe_velocities(sim, wants & ORR_WANTS_OBSERVABLES, block.ids));
  }
  return sim->status;
}
