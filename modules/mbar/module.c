/* module.c: the Lua module orrery.mbar. scripts/orrery/analysis/mbar.lua describes it, and is its public face. */
#include "mbar.h"

#include <lauxlib.h>
#include <math.h>
#include <string.h>

static const char solver_type[] = "orrery.mbar";
enum { MOST_STATES = 20000, MOST_BLOCKS = 1000 };

/* Zeroed memory that lasts as long as the table at `owner`, so that a Lua error leaks nothing. */
static void *allocate(lua_State *lua, int owner, size_t count, size_t size) {
  void *memory = memset(lua_newuserdatauv(lua, count * size, 0), 0, count * size);
  luaL_ref(lua, owner);
  return memory;
}

static int new_owner(lua_State *lua) {
  lua_newtable(lua);
  return lua_gettop(lua);
}

/* Pops a list of `count` numbers into every `stride`th place. Each must be from `least` to `most`. */
static void pop_into(lua_State *lua, const char *what, size_t count, double least, double most, double *numbers,
                     size_t stride) {
  if (!lua_istable(lua, -1) || lua_rawlen(lua, -1) != count)
    luaL_error(lua, "MBAR: %s must be a list of %I numbers", what, (lua_Integer)count);
  for (size_t k = 0; k < count; k++) {
    const bool is_number = lua_rawgeti(lua, -1, (lua_Integer)k + 1) == LUA_TNUMBER;
    const double value = numbers[k * stride] = lua_tonumber(lua, -1);
    if (!is_number || !(value >= least && value <= most))
      luaL_error(lua, "MBAR: item %I of %s is %s", (lua_Integer)k + 1, what, luaL_tolstring(lua, -1, NULL));
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
}

/* Far beyond any energy, and safe to square. */
#define LARGEST 1e100

static double *read_list(lua_State *lua, int owner, int table, const char *key, size_t count, double least,
                         double most) {
  double *numbers = allocate(lua, owner, count, sizeof *numbers);
  lua_getfield(lua, table, key);
  pop_into(lua, key, count, least, most, numbers, 1);
  return numbers;
}

/* Pushes a field of the first argument, and returns its length. */
static size_t push_list(lua_State *lua, const char *key) {
  if (lua_getfield(lua, 1, key) != LUA_TTABLE) luaL_error(lua, "MBAR: %s must be a list", key);
  return lua_rawlen(lua, -1);
}

static void read_counts(lua_State *lua, int owner, mbar *self) {
  const size_t states = self->state_count = push_list(lua, "counts");
  if (states > MOST_STATES) luaL_error(lua, "MBAR: there are more than %d states", MOST_STATES);
  const double *counts = read_list(lua, owner, 1, "counts", states, 0, 1e10);
  size_t *first = allocate(lua, owner, states + 1, sizeof *first);
  for (size_t state = 0; state < states; state++) first[state + 1] = first[state] + (size_t)counts[state];
  self->first = first;
  self->sample_count = first[states];
  if (!self->sample_count) luaL_error(lua, "MBAR: there are no samples");
}

static void read_columns(lua_State *lua, int owner, mbar *self) {
  self->column_count = push_list(lua, "columns");
  mbar_column *columns = allocate(lua, owner, self->column_count, sizeof *columns);
  for (size_t k = 0; k < self->column_count; k++) {
    lua_rawgeti(lua, -1, (lua_Integer)k + 1);
    const int column = lua_gettop(lua);
    columns[k].values = read_list(lua, owner, column, "samples", self->sample_count, -LARGEST, LARGEST);
    columns[k].slope = read_list(lua, owner, column, "slope", self->state_count, -LARGEST, LARGEST);
    columns[k].curvature = read_list(lua, owner, column, "curvature", self->state_count, -LARGEST, LARGEST);
    columns[k].center = read_list(lua, owner, column, "center", self->state_count, -LARGEST, LARGEST);
    lua_getfield(lua, column, "period");
    columns[k].period = lua_tonumber(lua, -1);
    lua_pop(lua, 2);
  }
  self->columns = columns;
}

static void read_matrix(lua_State *lua, int owner, mbar *self) {
  const size_t states = self->state_count;
  if (lua_getfield(lua, 1, "matrix") == LUA_TNIL) return;
  if (push_list(lua, "matrix") != states) luaL_error(lua, "MBAR: the matrix needs a row for each state");
  double *matrix = allocate(lua, owner, states * self->sample_count, sizeof *matrix);
  for (size_t state = 0; state < states; state++) {
    lua_rawgeti(lua, -1, (lua_Integer)state + 1);
    pop_into(lua, "a row of the matrix", self->sample_count, -LARGEST, INFINITY, matrix + state, states);
    for (size_t sample = self->first[state]; sample < self->first[state + 1]; sample++)
      if (isinf(matrix[sample * states + state]))
        luaL_error(lua, "MBAR: sample %I has an infinite energy in its own state", (lua_Integer)sample + 1);
  }
  self->matrix = matrix;
}

static int solve(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const int owner = new_owner(lua);
  mbar problem = {0};
  read_counts(lua, owner, &problem);
  read_columns(lua, owner, &problem);
  read_matrix(lua, owner, &problem);
  const size_t states = problem.state_count;
  problem.level = allocate(lua, owner, states, sizeof(double));
  problem.log_denominator = allocate(lua, owner, problem.sample_count, sizeof(double));
  problem.excess = allocate(lua, owner, states, sizeof(double));
  problem.products = allocate(lua, owner, states * states, sizeof(double));
  problem.factor = allocate(lua, owner, states * states, sizeof(double));
  problem.scratch = allocate(lua, owner, MBAR_SCRATCH_ROWS * states, sizeof(double));
  problem.share = allocate(lua, owner, states, sizeof(double));
  problem.sharer = allocate(lua, owner, states, sizeof(size_t));
  if (!mbar_solve(&problem)) return luaL_error(lua, "MBAR did not converge; the states may not overlap");
  *(mbar *)lua_newuserdatauv(lua, sizeof problem, 1) = problem;
  lua_pushvalue(lua, owner);
  lua_setiuservalue(lua, -2, 1);
  luaL_setmetatable(lua, solver_type);
  return 1;
}

static int push_numbers(lua_State *lua, const double *numbers, size_t count) {
  lua_createtable(lua, (int)count, 0);
  for (size_t k = 0; k < count; k++) {
    lua_pushnumber(lua, numbers[k]);
    lua_rawseti(lua, -2, (lua_Integer)k + 1);
  }
  return 1;
}

static int push_rows(lua_State *lua, const double *numbers, size_t rows, size_t width) {
  lua_createtable(lua, (int)rows, 0);
  for (size_t row = 0; row < rows; row++) {
    push_numbers(lua, numbers + row * width, width);
    lua_rawseti(lua, -2, (lua_Integer)row + 1);
  }
  return 1;
}

static int levels(lua_State *lua) {
  const mbar *self = luaL_checkudata(lua, 1, solver_type);
  return push_numbers(lua, self->level, self->state_count);
}

static int products(lua_State *lua) {
  const mbar *self = luaL_checkudata(lua, 1, solver_type);
  return push_rows(lua, self->products, self->state_count, self->state_count);
}

static int log_weights(lua_State *lua) {
  mbar *self = luaL_checkudata(lua, 1, solver_type);
  const size_t state = (size_t)luaL_optinteger(lua, 2, (lua_Integer)self->state_count + 1) - 1;
  luaL_argcheck(lua, state < self->state_count || lua_isnoneornil(lua, 2), 2, "there is no such state");
  double *weights = allocate(lua, new_owner(lua), self->sample_count, sizeof *weights);
  mbar_log_weights(self, state, weights);
  return push_numbers(lua, weights, self->sample_count);
}

static size_t read_count(lua_State *lua, int table, const char *key, lua_Integer most) {
  lua_getfield(lua, table, key);
  const lua_Integer count = lua_tointeger(lua, -1);
  if (count < 1 || count > most) luaL_error(lua, "MBAR: %s must be from 1 to %I", key, most);
  return (size_t)count;
}

static mbar_blocks read_blocks(lua_State *lua, int owner, int table, const mbar *self) {
  const size_t count = read_count(lua, table, "count", MOST_BLOCKS);
  double *of_sample = allocate(lua, owner, self->sample_count, sizeof *of_sample);
  double *fraction = allocate(lua, owner, self->state_count * count, sizeof *fraction);
  lua_pushvalue(lua, table);
  pop_into(lua, "blocks", self->sample_count, 1, (double)count, of_sample, 1);
  for (size_t state = 0; state < self->state_count; state++)
    for (size_t sample = self->first[state]; sample < self->first[state + 1]; sample++) {
      of_sample[sample] -= 1;
      fraction[state * count + (size_t)of_sample[sample]] += 1 / mbar_count(self, state);
    }
  return (mbar_blocks){count, of_sample, fraction};
}

/* By bin and block: what the block's samples, counted twice, do to the weights of the bin's samples. Those follow the
 * levels, and shrink so that each state keeps its count. */
static int weight_changes(lua_State *lua) {
  mbar *self = luaL_checkudata(lua, 1, solver_type);
  const size_t states = self->state_count, samples = self->sample_count;
  const size_t bins = read_count(lua, 2, "bin_count", 1 << 24);
  const int owner = new_owner(lua);
  const double *bin = read_list(lua, owner, 2, "bins", samples, 0, (double)bins);
  const double *weight = read_list(lua, owner, 2, "weights", samples, 0, LARGEST);
  const mbar_blocks blocks = read_blocks(lua, owner, 3, self);
  double *level_changes = allocate(lua, owner, (blocks.count + 1) * states, sizeof *level_changes);
  double *changes = allocate(lua, owner, bins * blocks.count, sizeof *changes);
  mbar_level_changes(self, &blocks, level_changes);
  for (size_t own = 0; own < states; own++)
    for (size_t sample = self->first[own]; sample < self->first[own + 1]; sample++) {
      if (bin[sample] < 1) continue;
      double *of_bin = changes + ((size_t)bin[sample] - 1) * blocks.count;
      const size_t count = mbar_share_out(self, sample);
      for (size_t block = 0; block < blocks.count; block++) {
        double shrinking = blocks.fraction[own * blocks.count + block];
        for (size_t k = 0; k < count; k++)
          shrinking += self->share[k] * level_changes[block * states + self->sharer[k]];
        of_bin[block] -= weight[sample] * shrinking;
      }
    }
  return push_rows(lua, changes, bins, blocks.count);
}

int luaopen_orrery_mbar(lua_State *lua) {
  static const luaL_Reg methods[] = {{"levels", levels},
                                     {"products", products},
                                     {"log_weights", log_weights},
                                     {"weight_changes", weight_changes},
                                     {0}};
  luaL_newmetatable(lua, solver_type);
  luaL_newlib(lua, methods);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, solve);
  return 1;
}
