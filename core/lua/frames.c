/* frames.c: a trajectory shows the atoms of a simulation on another rank, so a frame travels as a snapshot. */
#include "lua/bindings.h"

typedef double vector[3];

#define EACH_TRAJECTORY(output, self)                                                     \
  for (const job_output *(output) = (self)->outputs; (output); (output) = (output)->next) \
    if ((output)->is_trajectory && (output)->period > 0)

int64_t next_frame(const job *self, unsigned *wants) {
  const int64_t from = self->step > self->next_unwritten ? self->step : self->next_unwritten;
  int64_t first = INT64_MAX;
  EACH_TRAJECTORY(output, self) {
    const int64_t due = from + (output->period - from % output->period) % output->period;
    if (due < first) first = due, *wants = 0;
    if (due == first) *wants |= sim_output_wants(output->context);
  }
  return first;
}

static void add_vectors(checkpoint *to, const char *name, const vector *vectors, int count) {
  if (vectors) memcpy(checkpoint_add(to, name, FIELD_FLOAT64, 3 * (size_t)count), vectors, count * sizeof(vector));
}

static const vector *find_vectors(const checkpoint *from, const char *name) {
  const checkpoint_field *field = checkpoint_find(from, name);
  return field ? field->values : NULL;
}

/* frame(simulation, wants) */
static int take_frame(lua_State *lua) {
  job *self = simulation_job(lua);
  orr_frame frame = {0};
  simulation_check(lua, self, job_check(self, sim_observe(self->sim, (unsigned)luaL_checkinteger(lua, 2), &frame)));
  const int count = job_system(self)->atom_count;
  checkpoint *copy = push_snapshot(lua);
  checkpoint_add_integer(copy, "atoms", count);
  add_vectors(copy, "box", frame.box, 3), add_vectors(copy, "position", frame.position, count);
  add_vectors(copy, "velocity", frame.velocity, count), add_vectors(copy, "force", frame.force, count);
  weigh_snapshot(lua);
  return 1;
}

/* write_frame(simulation, frame) adds it to the trajectories whose step this is. */
static int write_frame(lua_State *lua) {
  job *self = simulation_job(lua);
  const checkpoint *copy = snapshot_at(lua, 2);
  if (!copy || checkpoint_integer(copy, "atoms", 0) != job_system(self)->atom_count)
    script_reject(lua, "walkers need simulations of one system");
  orr_frame frame = {.step = self->step,
                     .time = simulation_time(self),
                     .position = find_vectors(copy, "position"),
                     .velocity = find_vectors(copy, "velocity"),
                     .force = find_vectors(copy, "force")};
  memcpy(frame.box, find_vectors(copy, "box"), sizeof frame.box);
  EACH_TRAJECTORY(output, self) {
    if (self->step % output->period == 0)
      simulation_check(lua, self,
                       job_check(self, output->interface->write(sim_self(output->context), output->context, &frame)));
  }
  simulation_check(lua, self, streams_flush(&self->streams));
  return 0;
}

const luaL_Reg frame_functions[] = {{"frame", take_frame}, {"write_frame", write_frame}, {NULL, NULL}};
