/* replace.c: gives a simulation that is set up another box, other positions or other velocities. */
#include "engine.h"

#include <orrery/cell.h>
#include <string.h>

/* Plugins adapt at once to a box whose edges differ by more than this share, and otherwise at the next epoch. */
static const double small_strain = 0.02;

const char *sim_box_fault(orr_sim *sim, const double box[3][3]) {
  orr_context *core = sim_context(sim);
  if (box[0][1] != 0 || box[0][2] != 0 || box[1][2] != 0) return "box vector a must lie along x, and b in the xy plane";
  if (!(box[0][0] > 0 && box[1][1] > 0 && box[2][2] > 0) ||
      !isfinite(orr_cell_volume(box) + box[1][0] + box[2][0] + box[2][1]))
    return "the box has no volume";
  double reduced[3][3];
  reduce_box(memcpy(reduced, box, sizeof reduced));
  const bool is_narrow = orr_cell_least_width(reduced) < 2 * host_number(core, "cutoff", 0);
  return is_narrow && !host_number(core, "narrow_cells", 0) ? "the box is less than twice the cutoff across" : NULL;
}

/* A device may plan for the shape of the system's box. */
orr_status adopt_box(orr_sim *sim, const double box[3][3]) {
  const char *fault = sim_box_fault(sim, box);
  if (fault) return host_reject(sim_context(sim), NULL, "%s", fault);
  const bool was_skewed = orr_cell_is_skewed(sim->system.box);
  reduce_box(memcpy(sim->system.box, box, sizeof sim->system.box));
  sim->plans_are_stale |= orr_cell_is_skewed(sim->system.box) != was_skewed;
  return ORR_OK;
}

orr_status sim_set_frame(orr_sim *sim, const double (*box)[3], const double (*position)[3]) {
  if (box && sim->system.periodic) {
    ORR_TRY(adopt_box(sim, box));
    write_box(sim, sim->system.box);
  }
  host_set_positions(sim_context(sim), position);
  return review_plugins(sim);
}

orr_status sim_set_velocities(orr_sim *sim, const double (*velocity)[3]) {
  orr_context *core = sim_context(sim);
  orr_system *system = &sim->system;
  if (!system->velocity) system->velocity = host_allocate(core, (size_t)system->atom_count, sizeof *velocity);
  memcpy(system->velocity, velocity, (size_t)system->atom_count * sizeof *velocity);
  write_velocities(sim);
  orr_publish(core, "velocities_given_at", (double)sim->step);
  sim->dynamics_started = false;
  return start_dynamics(sim);
}

orr_status sim_snapshot(orr_sim *sim, checkpoint *to) {
  checkpoint_add_integer(to, "in dynamics", sim->dynamics_started);
  save_state(sim, to);
  return sim->status;
}

static bool differs_much(const double box[3][3], const double other[3][3]) {
  bool differs = orr_cell_is_skewed(box) != orr_cell_is_skewed(other);
  for (int row = 0; row < 3; row++)
    for (int k = 0; k <= row; k++) differs |= fabs(box[row][k] - other[row][k]) > small_strain * box[row][row];
  return differs;
}

bool is_reshaped(const orr_sim *sim, const double box[3][3]) {
  return sim->system.periodic && differs_much(box, sim->known_box);
}

orr_status sim_restore(orr_sim *sim, const checkpoint *from, double velocity_scale) {
  saved_state state;
  ORR_TRY(find_own_state(sim, from, &state));
  /* Starting later would draw velocities over these. */
  const bool is_moving = checkpoint_integer(from, "in dynamics", 0) && instance_of_kind(sim, ORR_INTEGRATOR);
  const bool must_start = is_moving && !sim->dynamics_started;
  double box[3][3];
  orr_cell_of_edges(state.edges, box);
  read_box(sim, sim->known_box);
  const bool reshapes = is_reshaped(sim, box);
  if (reshapes) ORR_TRY(adopt_box(sim, box));
  load_state(sim, &state, velocity_scale);
  if (reshapes) ORR_TRY(review_plugins(sim));
  if (must_start && start_dynamics(sim) == ORR_OK) load_state(sim, &state, velocity_scale);
  sim->dynamics_started = is_moving;
  return sim->status;
}
