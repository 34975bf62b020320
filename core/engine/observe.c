/* observe.c: energies, forces and frames of the present step, got without disturbing the run. */
#include "engine.h"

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

/* The coming step with all of its sums, but no effect. Lists are renewed just as that step would renew them. */
static step_kind dry_step(const orr_sim *sim, unsigned flags) {
  step_kind kind = sim->dynamics_started ? dynamics_step(sim, sim->step) : (step_kind){0};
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
  if (forces) read_vectors(sim, sim->pending, 9, 3, forces);
  return sim->status;
}

orr_status collect_observables(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  sim->observable_count = 0;
  if (sim->dynamics_started) {
    ORR_TRY(run_outside_time(sim, dry_step(sim, ORR_KINETIC), NULL));
    for (int k = 0; k < sim->instance_count; k++) {
      orr_context *instance = sim->by_kind[k];
      if (instance->plugin->report)
        ORR_TRY(after_callback(instance, instance->plugin->report(instance->self, instance)));
    }
    host_potential(core);
  } else {
    sim_evaluation evaluation;
    ORR_TRY(sim_evaluate(sim, &evaluation, NULL));
    host_observe(core, "potential", "kJ/mol", evaluation.potential);
  }
  for (int k = 0; k < sim->term_count; k++)
    host_observe(core, sim->terms[k].name, sim->terms[k].unit, sim->terms[k].value);
  return sim->status;
}

orr_status sim_observe(orr_sim *sim, unsigned wants, orr_frame *frame) {
  orr_context *core = sim_context(sim);
  const size_t atoms = (size_t)sim->system.atom_count;
  ORR_TRY(instance_of_kind(sim, ORR_INTEGRATOR) ? start_dynamics(sim) : sim->status);
  *frame = (orr_frame){.step = sim->step, .time = (double)sim->step * host_number(core, "timestep", 0)};
  if (wants & ORR_WANTS_OBSERVABLES) {
    ORR_TRY(collect_observables(sim));
    frame->observables = sim->observables;
    frame->observable_count = sim->observable_count;
  }
  if (wants & ORR_WANTS_POSITIONS) {
    if (!sim->frame_position) sim->frame_position = host_allocate(core, atoms, sizeof *sim->frame_position);
    frame->position = sim->frame_position;
  }
  host_positions(core, frame->position ? sim->frame_position : NULL, frame->box);
  if (frame->position && sim->system.periodic && sim->status == ORR_OK)
    gather_molecules(sim, frame->box, sim->frame_position);
  if (wants & ORR_WANTS_VELOCITIES && (sim->dynamics_started || sim->system.velocity)) {
    if (!sim->frame_velocity) sim->frame_velocity = host_allocate(core, atoms, sizeof *sim->frame_velocity);
    read_vectors(sim, sim->velocity, 4, 0, sim->frame_velocity);
    frame->velocity = sim->frame_velocity;
  }
  return sim->status;
}
