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
static orr_status adopt_box(orr_sim *sim, const double box[3][3]) {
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

/* Whether a simulation must adapt to this box at once. */
static bool is_reshaped(orr_sim *sim, const double box[3][3]) {
  double present[3][3];
  read_box(sim, present);
  return sim->system.periodic && differs_much(box, present);
}

orr_status sim_restore(orr_sim *sim, const checkpoint *from, double velocity_scale) {
  saved_state state;
  ORR_TRY(find_own_state(sim, from, &state));
  /* Starting later would draw velocities over these. */
  const bool is_moving = checkpoint_integer(from, "in dynamics", 0) && instance_of_kind(sim, ORR_INTEGRATOR);
  const bool must_start = is_moving && !sim->dynamics_started;
  double box[3][3];
  orr_cell_of_edges(state.edges, box);
  const bool reshapes = is_reshaped(sim, box);
  if (reshapes) ORR_TRY(adopt_box(sim, box));
  load_state(sim, &state, velocity_scale);
  if (reshapes) ORR_TRY(review_plugins(sim));
  if (must_start && start_dynamics(sim) == ORR_OK) load_state(sim, &state, velocity_scale);
  sim->dynamics_started = is_moving;
  return sim->status;
}

static bool can_swap_on_device(orr_sim *a, orr_sim *b) {
  if (a == b || a->device != b->device || a->target.is_double != b->target.is_double || !a->dynamics_started ||
      !b->dynamics_started)
    return false;
  if (instance_of_kind(a, ORR_BAROSTAT)) read_box(a, a->known_box);
  if (instance_of_kind(b, ORR_BAROSTAT)) read_box(b, b->known_box);
  const bool reshapes = differs_much(a->known_box, b->known_box) || differs_much(b->known_box, a->known_box);
  return !(reshapes && a->system.periodic) && batch_fit((sim_batch){(orr_sim *[]){a, b}, 2}) == 2;
}

/* The factor is rounded as the kernel swap_states rounds it. */
orr_status sim_swap_half(orr_sim *sim, const checkpoint *other, double velocity_scale, bool is_a) {
  if (sim->target.is_double) return sim_restore(sim, other, is_a ? 1 / velocity_scale : velocity_scale);
  return sim_restore(sim, other, is_a ? 1 / (float)velocity_scale : (float)velocity_scale);
}

static orr_status swap_through_host(orr_sim *a, orr_sim *b, double velocity_scale) {
  checkpoint of_a = {0}, of_b = {0};
  if (sim_snapshot(a, &of_a) == ORR_OK && sim_snapshot(b, &of_b) == ORR_OK &&
      sim_swap_half(b, &of_a, velocity_scale, false) == ORR_OK)
    sim_swap_half(a, &of_b, velocity_scale, true);
  checkpoint_clear(&of_a), checkpoint_clear(&of_b);
  return a->status != ORR_OK ? a->status : b->status;
}

orr_status sim_swap(orr_sim *a, orr_sim *b, double velocity_scale) {
  if (!can_swap_on_device(a, b)) return swap_through_host(a, b, velocity_scale);
  const bool places = a->needs_placing || b->needs_placing;
  a->needs_refresh = a->needs_placing = false; /* either would add to the swap's plan */
  host_write(sim_context(a), a->velocity_factor, &velocity_scale);
  run_outside_time(a, (step_kind){.partner = b, .residence = b->residence}, NULL);
  a->needs_placing = b->needs_placing = places;
  double box[3][3];
  memcpy(box, a->known_box, sizeof box);
  memcpy(a->known_box, b->known_box, sizeof box), memcpy(b->known_box, box, sizeof box);
  sim_refresh(a), sim_refresh(b);
  return a->status;
}
