/* branch.c: a checkpoint as the coordinates of a new run. */
#include "run/assemble.h"
#include "store/saved_state.h"

#include <orrery/cell.h>
#include <string.h>

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)path, (void)length;
  return strncmp(head, CHECKPOINT_SIGNATURE, strlen(CHECKPOINT_SIGNATURE)) == 0;
}

static orr_status take_state(orr_context *context, const char *path, checkpoint *saved, orr_system *system) {
  const orr_host *host = &sim_host;
  const char *fault = checkpoint_read(saved, path);
  saved_state state;
  if (fault || !saved_state_find(saved, &state))
    return host->reject(context, "", "%s cannot be used: %s", path, fault ? fault : "it holds no usable state");
  if (state.atom_count != system->atom_count)
    return host->reject(context, "", "%s has %d atoms, but the topology has %d", path, state.atom_count,
                        system->atom_count);
  const size_t atoms = (size_t)state.atom_count;
  system->position = host->allocate(context, atoms, sizeof *system->position);
  saved_positions(&state, system->position);
  if (state.velocity) system->velocity = host->allocate(context, atoms, sizeof *system->velocity);
  if (state.velocity) saved_velocities(&state, system->velocity);
  system->periodic = state.is_periodic;
  memset(system->box, 0, sizeof system->box);
  if (state.is_periodic) orr_cell_of_edges(state.edges, system->box);
  orr_publish(context, "inherited_velocities", 1);
  return ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  checkpoint saved = {0};
  const orr_status status = take_state(context, path, &saved, system);
  checkpoint_clear(&saved);
  return status;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file};
static const orr_plugin plugin = {.kind = ORR_FORMAT,
                                  .name = "checkpoint",
                                  .summary = "Reads the positions, velocities and box of a checkpoint",
                                  .interface = &format};
const orr_entry checkpoint_format = {.plugin = &plugin};
