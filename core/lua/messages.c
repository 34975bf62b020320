/* messages.c: what scripts/orrery/ensemble.lua and server.lua need to talk between ranks. */
#include "lua/bindings.h"
#include "lua/packing.h"
#include "network/ranks.h"
#include "run/stop.h"

#include <signal.h>
#include <stdlib.h>

/* More moves only while both ends attend to it, so they do not sleep. */
enum { PATIENT_BYTES = 1 << 16 };

/* It comes before each value, and keeps all ranks up with the script. */
typedef struct {
  size_t bytes;
  bool is_signalled, is_already_done;
  bool defers_stops, has_phases, has_leader, steers; /* these count only from rank 0 */
} envelope;

typedef struct {
  int rank;
  envelope cover;
  char *bytes;
} message;

static envelope own_envelope(const script *host) {
  return (envelope){0,
                    stop_has_had_signal(),
                    host->is_already_done,
                    stop_is_deferred(),
                    host->has_phases,
                    host->leader != NULL,
                    host->steers};
}

static void heed(script *host, const message *received) {
  const envelope *cover = &received->cover;
  if (cover->is_signalled && !stop_has_had_signal()) raise(SIGUSR1);
  host->is_already_done |= cover->is_already_done;
  if (received->rank > 0 || !host->is_server) return;
  stop_defer(cover->defers_stops);
  host->has_phases = cover->has_phases, host->has_distant_leader = cover->has_leader, host->steers = cover->steers;
}

static bool pack_message(lua_State *lua, message *sent) {
  sent->cover = own_envelope(script_of(lua));
  FILE *stream = open_memstream(&sent->bytes, &sent->cover.bytes);
  const bool fits = stream && pack_value(lua, stream);
  if (!stream || ferror(stream) || fclose(stream) != 0) workspace_exit("out of memory");
  return fits;
}

#define EACH_MESSAGE(each, first, end) for (message * (each) = (first); (each) < (end); (each)++)

/* Those before `received` are sent. */
static void deliver(message *sent, message *received, message *end, workspace *room) {
  const orr_network *network = ranks_network();
  EACH_MESSAGE(each, sent, received) network->start_send(each->rank, &each->cover, sizeof(envelope));
  EACH_MESSAGE(each, received, end) network->start_receive(each->rank, &each->cover, sizeof(envelope));
  ranks_await_patiently();
  size_t bytes = 0;
  EACH_MESSAGE(each, sent, end) bytes += each->cover.bytes;
  EACH_MESSAGE(each, sent, received) network->start_send(each->rank, each->bytes, each->cover.bytes);
  EACH_MESSAGE(each, received, end) {
    each->bytes = workspace_allocate(room, each->cover.bytes);
    network->start_receive(each->rank, each->bytes, each->cover.bytes);
  }
  (bytes > PATIENT_BYTES ? network->await : ranks_await_patiently)();
}

/* correspond(values by the rank that they go to, a set of ranks) gives a value from each of those. */
static int correspond(lua_State *lua) {
  workspace room = {0};
  message *sent = workspace_allocate(&room, 2 * (size_t)ranks_network()->size * sizeof *sent), *received = sent;
  bool fits = true;
  for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1), received++) {
    received->rank = (int)lua_tointeger(lua, -2);
    fits &= pack_message(lua, received);
  }
  message *end = received;
  for (lua_pushnil(lua); fits && lua_next(lua, 2); lua_pop(lua, 1)) (end++)->rank = (int)lua_tointeger(lua, -2);
  if (fits) deliver(sent, received, end, &room);
  EACH_MESSAGE(each, sent, received) free(each->bytes);
  lua_newtable(lua);
  EACH_MESSAGE(each, received, end) {
    heed(script_of(lua), each);
    push_unpacked(lua, each->bytes);
    lua_rawseti(lua, -2, each->rank);
  }
  workspace_free(&room);
  if (!fits) script_reject(lua, "the table is too deep; does it contain itself?");
  return 1;
}

/* undisturbed(function, arguments...) calls it with no check for a stop, so that no rank is left waiting. */
static int undisturbed(lua_State *lua) {
  const lua_Hook hook = lua_gethook(lua);
  const int mask = lua_gethookmask(lua), count = lua_gethookcount(lua);
  lua_sethook(lua, NULL, 0, 0);
  const int outcome = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
  lua_sethook(lua, hook, mask, count);
  return outcome == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

/* tree(value) reads settings here, where the script's line is known, for a function on another rank. */
static int tree(lua_State *lua) {
  workspace scratch = {0};
  node *value;
  if (tree_from_argument(lua, 1, &scratch, &value) == ORR_OK) push_tree(lua, value);
  script_end_scratch(lua, &scratch);
  return 1;
}

/* stand_in(metatable) gives an empty userdata. */
static int stand_in(lua_State *lua) {
  lua_newuserdatauv(lua, 0, 0);
  lua_pushvalue(lua, 1);
  lua_setmetatable(lua, -2);
  return 1;
}

/* status_of(message of an error) */
static int status_of(lua_State *lua) {
  lua_pushinteger(lua, script_has_raised(lua, luaL_checkstring(lua, 1)) ? script_of(lua)->raised_status : ORR_FAILED);
  return 1;
}

/* raise(message, status) */
static int raise_again(lua_State *lua) {
  const orr_status status = (orr_status)luaL_checkinteger(lua, 2);
  lua_settop(lua, 1);
  return script_raise(lua, status);
}

const luaL_Reg message_functions[] = {
    {"correspond", correspond}, {"undisturbed", undisturbed}, {"tree", tree}, {"stand_in", stand_in},
    {"status_of", status_of},   {"raise", raise_again},       {NULL, NULL}};
