/* saved_state.c: finds the state in a checkpoint, and converts it to doubles. */
#include "store/saved_state.h"

#include <math.h>
#include <orrery/cell.h>

saved_state saved_state_add(checkpoint *to, saved_state shape, bool has_velocities) {
  const size_t count = 3 * (size_t)shape.atom_count;
  checkpoint_add_integer(to, "periodic", shape.is_periodic);
  shape.edges = checkpoint_add(to, "box", FIELD_FLOAT64, 6);
  shape.ticks = checkpoint_add(to, "position", shape.is_wide ? FIELD_INT64 : FIELD_INT32, count);
  shape.image = checkpoint_add(to, "image", FIELD_INT32, count);
  if (has_velocities)
    shape.velocity = checkpoint_add(to, "velocity", shape.is_wide ? FIELD_FLOAT64 : FIELD_FLOAT32, count);
  return shape;
}

static void *find_values(const checkpoint *from, const char *name, field_type type, size_t count) {
  const checkpoint_field *field = checkpoint_find(from, name);
  return field && field->type == type && field->count == count ? field->values : NULL;
}

static double velocity_at(const saved_state *state, size_t index) {
  return state->is_wide ? ((const double *)state->velocity)[index] : ((const float *)state->velocity)[index];
}

static bool has_usable_numbers(const saved_state *state) {
  static const double longest_edge = 1e12; /* nm */
  for (int k = 0; k < 6; k++)
    if (!(fabs(state->edges[k]) < longest_edge) || (k < 3 && state->edges[k] <= 0)) return false;
  for (size_t k = 0; state->velocity && k < 3 * (size_t)state->atom_count; k++)
    if (!isfinite(velocity_at(state, k))) return false;
  return true;
}

bool saved_state_find(const checkpoint *from, saved_state *state) {
  const checkpoint_field *position = checkpoint_find(from, "position");
  if (!position || position->count / 3 > ORR_MAX_ATOMS) return false;
  const size_t count = position->count / 3 * 3;
  const bool is_wide = position->type == FIELD_INT64;
  *state = (saved_state){.atom_count = (int)(count / 3),
                         .is_periodic = checkpoint_integer(from, "periodic", 0),
                         .is_wide = is_wide,
                         .edges = find_values(from, "box", FIELD_FLOAT64, 6),
                         .ticks = find_values(from, "position", is_wide ? FIELD_INT64 : FIELD_INT32, count),
                         .image = find_values(from, "image", FIELD_INT32, count),
                         .velocity = find_values(from, "velocity", is_wide ? FIELD_FLOAT64 : FIELD_FLOAT32, count)};
  return state->edges && state->ticks && state->image && (state->velocity || !checkpoint_find(from, "velocity")) &&
         has_usable_numbers(state);
}

uint64_t saved_ticks(const saved_state *state, size_t index) {
  if (state->is_wide) return ((const uint64_t *)state->ticks)[index];
  return (uint64_t)((const uint32_t *)state->ticks)[index] << 32;
}

void saved_positions(const saved_state *state, double (*position)[3]) {
  double box[3][3];
  orr_cell_of_edges(state->edges, box);
  for (size_t atom = 0; atom < (size_t)state->atom_count; atom++) {
    double fraction[3];
    for (size_t k = 0; k < 3; k++)
      fraction[k] = state->image[3 * atom + k] + (double)saved_ticks(state, 3 * atom + k) * 0x1p-64;
    orr_cell_position(box, fraction, position[atom]);
  }
}

void saved_velocities(const saved_state *state, double (*velocity)[3]) {
  for (size_t k = 0; k < 3 * (size_t)state->atom_count; k++) velocity[k / 3][k % 3] = velocity_at(state, k);
}

void saved_change_masses(const saved_state *state, const double *from, const double *to) {
  for (size_t k = 0; state->velocity && k < 3 * (size_t)state->atom_count; k++) {
    const double scaled = to[k / 3] > 0 ? sqrt(from[k / 3] / to[k / 3]) * velocity_at(state, k) : 0;
    if (state->is_wide)
      ((double *)state->velocity)[k] = scaled;
    else
      ((float *)state->velocity)[k] = (float)scaled;
  }
}
