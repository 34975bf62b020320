/* exchanges.c: two simulations exchange their atoms, or else trade all the rest, which comes to the same. */
#include "lua/bindings.h"
#include "lua/packing.h"
#include "network/ranks.h"
#include "run/trade.h"

/* The simulation that stands for the whole script cannot move, and no named one is that. */
uint64_t simulation_kinship(const simulation *handle) {
  return (handle->is_inside && handle->is_named) || !handle->job->folder.path ? job_kinship(handle->job) : 0;
}

/* A CPU trades as ranks do, so that any number of them gives the same bytes. On one GPU the atoms are quicker. */
static bool should_trade(const simulation *a, const simulation *b) {
  if (a == b || sim_host.target(sim_context(a->job->sim))->is_gpu) return false;
  const uint64_t kinship = simulation_kinship(a);
  return kinship && kinship == simulation_kinship(b);
}

static double checked_scale(lua_State *lua, bool are_alike, int index) {
  if (!are_alike) script_reject(lua, "the two simulations are of different systems");
  return read_velocity_scale(lua, index);
}

/* check_swap(whether the systems are alike, the script's factor) gives the factor. */
static int check_swap(lua_State *lua) {
  lua_pushnumber(lua, checked_scale(lua, lua_toboolean(lua, 1), 2));
  return 1;
}

/* swap(a, b, the factor for the velocities that go to b) */
static int swap(lua_State *lua) {
  job *a = simulation_at(lua, 1), *b = simulation_at(lua, 2);
  const orr_system *of_a = job_system(a), *of_b = job_system(b);
  const double scale = checked_scale(lua, of_a->atom_count == of_b->atom_count && of_a->periodic == of_b->periodic, 3);
  if (should_trade(lua_touserdata(lua, 1), lua_touserdata(lua, 2))) {
    simulations_check(lua, (job *[]){a, b}, 2, true, jobs_trade(a, b, scale));
    return 0;
  }
  const orr_status status = sim_swap(a->sim, b->sim, scale);
  job *failed = *sim_error(b->sim) ? b : a;
  simulation_check(lua, failed, job_check(failed, status));
  return 0;
}

/* offer_atoms(simulation) */
static int offer_atoms(lua_State *lua) {
  job *self = simulation_job(lua);
  simulation_check(lua, self, job_check(self, sim_offer_atoms(self->sim, ranks_network())));
  lua_pushboolean(lua, true);
  return 1;
}

/* send_atoms(simulations that have offered them, the ranks of their partners). It cannot fail, as those wait for it. */
static int send_atoms(lua_State *lua) {
  for (int k = 1; lua_rawgeti(lua, 1, k) != LUA_TNIL; k++, lua_settop(lua, 2)) {
    const simulation *handle = lua_touserdata(lua, -1);
    lua_rawgeti(lua, 2, k);
    sim_send_atoms(handle->job->sim, ranks_network(), (int)lua_tointeger(lua, -1));
  }
  ranks_network()->await();
  return 0;
}

/* accept_atoms(simulation, the factor of swap, whether it is a) */
static int accept_atoms(lua_State *lua) {
  job *self = ((simulation *)luaL_checkudata(lua, 1, SIMULATION_TYPE))->job;
  simulation_check(lua, self,
                   job_check(self, sim_accept_atoms(self->sim, lua_tonumber(lua, 2), lua_toboolean(lua, 3))));
  return 0;
}

/* leave(simulation) gives its papers: a list of their trees, and then their numbers. It heeds no signal, since the
 * other may have left already. */
static int leave(lua_State *lua) {
  simulation *handle = luaL_checkudata(lua, 1, SIMULATION_TYPE);
  job *self = handle->job;
  simulation_check(lua, self, self->work.status);
  lua_createtable(lua, PAPER_TREES + 1, 0);
  job_papers papers = {push_snapshot(lua), {0}};
  lua_rawseti(lua, -2, PAPER_TREES + 1);
  checkpoint_add_integer(papers.numbers, "has own settings", handle->has_own_settings);
  simulations_check(lua, &self, 1, true, job_leave(self, &papers));
  for (int k = 0; k < PAPER_TREES; k++) push_tree(lua, papers.trees[k]), lua_rawseti(lua, -2, k + 1);
  handle->job = NULL, handle->vacant = self;
  return 1;
}

/* arrive(a simulation that has left, another's papers, the factor for the velocities) */
static int arrive(lua_State *lua) {
  simulation *handle = luaL_checkudata(lua, 1, SIMULATION_TYPE);
  job *host = handle->vacant;
  if (!host) return 0; /* it has failed to leave, and said why */
  handle->vacant = NULL;
  lua_rawgeti(lua, 2, PAPER_TREES + 1);
  job_papers papers = {snapshot_at(lua, -1), {0}};
  job *self = handle->job = job_expect(host, papers.numbers);
  for (int k = 0; k < PAPER_TREES; k++) lua_rawgeti(lua, 2, k + 1), papers.trees[k] = tree_at(lua, -1, &self->work);
  handle->has_own_settings = checkpoint_integer(papers.numbers, "has own settings", 0);
  simulations_check(lua, &self, 1, true, job_arrive(self, host, &papers, lua_tonumber(lua, 3)));
  return 0;
}

const luaL_Reg swap_functions[] = {{"swap", swap},
                                   {"check_swap", check_swap},
                                   {"offer_atoms", offer_atoms},
                                   {"send_atoms", send_atoms},
                                   {"accept_atoms", accept_atoms},
                                   {"leave", leave},
                                   {"arrive", arrive},
                                   {NULL, NULL}};
