/* state.c: a script reads and sets the state of a simulation. */
#include "lua/bindings.h"
#include "select/select.h"

#include <math.h>

typedef double vector[3];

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
  const job *self = simulation_job(lua);
  lua_pushnumber(lua, self->step ? (double)self->step * self->timestep : 0);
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

static int set_positions(lua_State *lua) {
  job *self = simulation_job(lua);
  const int count = job_system(self)->atom_count;
  if (!lua_istable(lua, 2) || lua_rawlen(lua, 2) != (lua_Unsigned)count) {
    lua_pushfstring(lua, "set_positions needs a list of %d positions, one for each atom", count);
    return script_raise(lua, ORR_BAD_INPUT);
  }
  vector *positions = push_buffer(lua, self);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(lua, 2, i + 1);
    if (pop_vector(lua, positions[i])) continue;
    lua_pushfstring(lua, "the position of atom %d must be three finite numbers, {x, y, z}", i + 1);
    return script_raise(lua, ORR_BAD_INPUT);
  }
  sim_host.set_positions(sim_context(self->sim), positions);
  check_engine(lua, self, ORR_OK);
  return 0;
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
  if (lua_type(lua, 2) != LUA_TSTRING) {
    lua_pushliteral(lua, "select needs a text, such as \"name CA\"");
    return script_raise(lua, ORR_BAD_INPUT);
  }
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
    {NULL, NULL},
};
