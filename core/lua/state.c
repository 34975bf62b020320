/* state.c: a script reads and sets the state of a simulation. */
#include "lua/bindings.h"
#include "select/select.h"

#include <math.h>

typedef double vector[3];

static const char snapshot_type[] = "orrery.Snapshot";

/* Room for a vector an atom, which Lua frees. */
static vector *push_buffer(lua_State *lua, const job *self) {
  return lua_newuserdatauv(lua, (size_t)job_system(self)->atom_count * sizeof(vector), 0);
}

static void push_vectors(lua_State *lua, const vector *vectors, int count) {
  lua_createtable(lua, count, 0);
  for (int i = 0; i < count; i++) {
    lua_createtable(lua, 3, 0);
    for (int k = 0; k < 3; k++) {
      lua_pushnumber(lua, vectors[i][k]);
      lua_rawseti(lua, -2, k + 1);
    }
    lua_rawseti(lua, -2, i + 1);
  }
}

static void set_number(lua_State *lua, const char *name, double value) {
  lua_pushnumber(lua, value);
  lua_setfield(lua, -2, name);
}

static void push_observables(lua_State *lua, const orr_observable *observables, int count) {
  lua_createtable(lua, 0, count);
  for (int i = 0; i < count; i++) set_number(lua, observables[i].name, observables[i].value);
}

static void check_engine(lua_State *lua, job *self, orr_status status) {
  simulation_check(lua, self, job_check(self, status));
}

static int get_energy(lua_State *lua) {
  job *self = simulation_job(lua);
  orr_frame frame = {0};
  check_engine(lua, self, sim_preview(self->sim, &frame));
  push_observables(lua, frame.observables, frame.observable_count);
  return 1;
}

static int get_step(lua_State *lua) {
  lua_pushinteger(lua, simulation_job(lua)->step);
  return 1;
}

static int get_time(lua_State *lua) {
  lua_pushnumber(lua, simulation_time(simulation_job(lua)));
  return 1;
}

static int get_positions(lua_State *lua) {
  job *self = simulation_job(lua);
  vector *positions = push_buffer(lua, self);
  sim_host.positions(sim_context(self->sim), positions, NULL);
  check_engine(lua, self, ORR_OK);
  push_vectors(lua, positions, job_system(self)->atom_count);
  return 1;
}

static int get_velocities(lua_State *lua) {
  job *self = simulation_job(lua);
  orr_frame frame = {0};
  check_engine(lua, self, sim_observe(self->sim, ORR_WANTS_VELOCITIES, &frame));
  if (frame.velocity)
    push_vectors(lua, frame.velocity, job_system(self)->atom_count);
  else
    lua_pushnil(lua);
  return 1;
}

static int get_box(lua_State *lua) {
  job *self = simulation_job(lua);
  vector box[3];
  sim_host.positions(sim_context(self->sim), NULL, box);
  check_engine(lua, self, ORR_OK);
  if (job_system(self)->periodic)
    push_vectors(lua, box, 3);
  else
    lua_pushnil(lua);
  return 1;
}

/* Pops a list of three finite numbers. */
static bool pop_vector(lua_State *lua, vector result) {
  bool is_valid = lua_istable(lua, -1) && lua_rawlen(lua, -1) == 3;
  for (int k = 0; is_valid && k < 3; k++) {
    is_valid = lua_rawgeti(lua, -1, k + 1) == LUA_TNUMBER && isfinite(lua_tonumber(lua, -1));
    result[k] = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return is_valid;
}

/* Pushes memory that holds the vectors of the list at `index`. `what` names one, as in "the position of atom". */
static vector *read_vectors(lua_State *lua, int index, int count, const char *what) {
  if (!lua_istable(lua, index) || lua_rawlen(lua, index) != (lua_Unsigned)count)
    script_reject(lua, "expected a list of %d vectors: %s 1 and so on", count, what);
  vector *vectors = lua_newuserdatauv(lua, (size_t)count * sizeof(vector), 0);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(lua, index, i + 1);
    if (!pop_vector(lua, vectors[i])) script_reject(lua, "%s %d must be three finite numbers, {x, y, z}", what, i + 1);
  }
  return vectors;
}

static int set_positions(lua_State *lua) {
  job *self = simulation_job(lua);
  sim_host.set_positions(sim_context(self->sim),
                         read_vectors(lua, 2, job_system(self)->atom_count, "the position of atom"));
  check_engine(lua, self, ORR_OK);
  return 0;
}

static int set_velocities(lua_State *lua) {
  job *self = simulation_job(lua);
  const vector *velocities = read_vectors(lua, 2, job_system(self)->atom_count, "the velocity of atom");
  if (isnan(self->timestep)) script_reject(lua, "velocities need the section 'integrator'");
  check_engine(lua, self, sim_set_velocities(self->sim, velocities));
  return 0;
}

/* The atoms stay where they are, with each molecule whole. */
static int set_box(lua_State *lua) {
  job *self = simulation_job(lua);
  const vector *box = read_vectors(lua, 2, 3, "box vector");
  if (!job_system(self)->periodic) script_reject(lua, "the system has no box");
  const char *fault = sim_box_fault(self->sim, box);
  if (fault) script_reject(lua, "%s", fault);
  vector old_box[3], *positions = push_buffer(lua, self);
  sim_host.positions(sim_context(self->sim), positions, old_box);
  orr_make_whole(sim_host.molecules(sim_context(self->sim)), old_box, positions);
  check_engine(lua, self, sim_set_frame(self->sim, box, positions));
  return 0;
}

static int free_snapshot(lua_State *lua) {
  checkpoint_clear(luaL_checkudata(lua, 1, snapshot_type));
  return 0;
}

checkpoint *push_snapshot(lua_State *lua) {
  checkpoint *snapshot = lua_newuserdatauv(lua, sizeof *snapshot, 0);
  *snapshot = (checkpoint){0};
  if (luaL_newmetatable(lua, snapshot_type)) {
    lua_pushcfunction(lua, free_snapshot);
    lua_setfield(lua, -2, "__gc");
  }
  lua_setmetatable(lua, -2);
  return snapshot;
}

checkpoint *snapshot_at(lua_State *lua, int index) {
  return luaL_testudata(lua, index, snapshot_type);
}

void weigh_snapshot(lua_State *lua) {
  size_t bytes = 0;
  for (const checkpoint_field *field = snapshot_at(lua, -1)->fields; field; field = field->next)
    bytes += field_bytes(field);
  lua_gc(lua, LUA_GCSTEP, (int)(1 + bytes / 1024));
}

static int take_snapshot(lua_State *lua) {
  job *self = simulation_job(lua);
  check_engine(lua, self, sim_snapshot(self->sim, push_snapshot(lua)));
  weigh_snapshot(lua);
  return 1;
}

double read_velocity_scale(lua_State *lua, int index) {
  const double scale = lua_isnoneornil(lua, index) ? 1 : lua_tonumber(lua, index);
  if (!(scale > 0 && isfinite(scale))) script_reject(lua, "the factor for the velocities must be a number above 0");
  return scale;
}

/* restore(simulation, snapshot, the factor for its velocities) */
static int restore(lua_State *lua) {
  job *self = simulation_job(lua);
  const double scale = read_velocity_scale(lua, 3);
  const checkpoint *snapshot = snapshot_at(lua, 2);
  if (!snapshot) script_reject(lua, "expected the result of sim:snapshot(), not %s", luaL_typename(lua, 2));
  const checkpoint_field *position = checkpoint_find(snapshot, "position");
  if (!position || position->count != 3 * (size_t)job_system(self)->atom_count ||
      checkpoint_integer(snapshot, "periodic", 0) != job_system(self)->periodic)
    script_reject(lua, "the snapshot is of another system");
  check_engine(lua, self, sim_restore(self->sim, snapshot, scale));
  return 0;
}

static int refresh(lua_State *lua) {
  sim_refresh(simulation_job(lua)->sim);
  return 0;
}

static int get_potential(lua_State *lua) {
  job *self = simulation_job(lua);
  double potential = 0;
  check_engine(lua, self, sim_potential(self->sim, &potential));
  lua_pushnumber(lua, potential);
  return 1;
}

/* number(simulation, name): one that a plugin has published, or nil. */
static int get_number(lua_State *lua) {
  const double value = sim_host.number(sim_context(simulation_job(lua)->sim), luaL_checkstring(lua, 2), NAN);
  lua_pushnumber(lua, value);
  return !isnan(value);
}

/* variable_unit(simulation, name), or nil if there is no such variable. */
static int get_variable_unit(lua_State *lua) {
  const job *self = simulation_job(lua);
  const char *key = lua_pushfstring(lua, "variable/%s/unit", luaL_checkstring(lua, 2));
  lua_pushstring(lua, sim_host.extension(sim_context(self->sim), key));
  return 1;
}

static int describe_device(lua_State *lua) {
  lua_pushstring(lua, sim_host.target(sim_context(simulation_job(lua)->sim))->description);
  return 1;
}

/* evaluate(simulation, fresh) */
static int evaluate(lua_State *lua) {
  static const char *const axes[] = {"xx", "yy", "zz", "xy", "xz", "yz"};
  job *self = simulation_job(lua);
  if (lua_toboolean(lua, 2)) sim_refresh(self->sim);
  vector *forces = push_buffer(lua, self);
  sim_evaluation result;
  check_engine(lua, self, sim_evaluate(self->sim, &result, forces));
  lua_newtable(lua);
  set_number(lua, "potential", result.potential);
  push_observables(lua, result.terms, result.term_count);
  lua_setfield(lua, -2, "terms");
  lua_newtable(lua);
  for (int k = 0; k < 6; k++) set_number(lua, axes[k], result.virial[k]);
  lua_setfield(lua, -2, "virial");
  push_vectors(lua, forces, job_system(self)->atom_count);
  lua_setfield(lua, -2, "forces");
  return 1;
}

/* A wrong selection does not end the simulation. */
static int select_atoms(lua_State *lua) {
  const orr_system *system = job_system(simulation_job(lua));
  if (lua_type(lua, 2) != LUA_TSTRING) script_reject(lua, "select needs a text, such as \"name CA\"");
  bool *chosen = lua_newuserdatauv(lua, (size_t)system->atom_count, 0);
  workspace scratch = {0};
  const char *fault = selection_choose(&scratch, system, lua_tostring(lua, 2), chosen);
  const bool has_failed = lua_pushstring(lua, fault) != NULL;
  workspace_free(&scratch);
  if (has_failed) return script_raise(lua, ORR_BAD_INPUT);
  lua_newtable(lua);
  for (int atom = 0, count = 0; atom < system->atom_count; atom++) {
    if (!chosen[atom]) continue;
    lua_pushinteger(lua, atom + 1);
    lua_rawseti(lua, -2, ++count);
  }
  return 1;
}

const luaL_Reg state_functions[] = {
    {"energy", get_energy},
    {"step", get_step},
    {"time", get_time},
    {"positions", get_positions},
    {"box", get_box},
    {"velocities", get_velocities},
    {"set_positions", set_positions},
    {"evaluate", evaluate},
    {"select", select_atoms},
    {"set_velocities", set_velocities},
    {"set_box", set_box},
    {"snapshot", take_snapshot},
    {"restore", restore},
    {"refresh", refresh},
    {"potential", get_potential},
    {"number", get_number},
    {"variable_unit", get_variable_unit},
    {"describe_device", describe_device},
    {NULL, NULL},
};
