/* trace.c: the sandbox. It opens none of Lua's libraries, and bounds text, instructions and memory. */
#include "trace.h"

#include "guards.h"

#include <stdlib.h>

enum { MAX_TEXT = 65536, MAX_INSTRUCTIONS = 1000000, MAX_MEGABYTES = 32 };
#define CHUNK "expression"

typedef struct {
  const char *text;
  const vocabulary *words;
  int result;
} request;

/* `user` is the bytes in use. */
static void *allocate(void *user, void *block, size_t old_size, size_t size) {
  size_t *used = user;
  const size_t others = *used - (block ? old_size : 0);
  if (!size) {
    free(block);
    *used = others;
    return NULL;
  }
  block = size <= ((size_t)MAX_MEGABYTES << 20) - others ? realloc(block, size) : NULL;
  if (block) *used = others + size;
  return block;
}

static void stop(lua_State *lua, lua_Debug *frame) {
  (void)frame;
  luaL_error(lua, "the expression did not end within %d instructions", MAX_INSTRUCTIONS);
}

/* The __index of the globals, whose upvalue is the vocabulary, and of `math`, where it is NULL. */
static int on_new_name(lua_State *lua) {
  const vocabulary *words = lua_touserdata(lua, lua_upvalueindex(1));
  const char *name = luaL_tolstring(lua, 2, NULL);
  const int node = words && lua_type(lua, 2) == LUA_TSTRING ? words->find(words->user, name) : -1;
  if (node >= 0) {
    push_value(lua, node);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 1, name);
    return 1;
  }
  luaL_Buffer names;
  luaL_buffinit(lua, &names);
  for (int k = 0; words && k < words->count; k++) luaL_addstring(&names, words->names[k]), luaL_addstring(&names, ", ");
  list_functions(&names);
  luaL_pushresult(&names);
  return luaL_error(lua, "'%s%s' is no variable, parameter or math function; %s", words ? "" : "math.", name,
                    orr->advise(graph_of(lua)->context, name, lua_tostring(lua, -1)));
}

/* For the table on top of the stack. */
static void watch_new_names(lua_State *lua, const vocabulary *words) {
  lua_newtable(lua);
  lua_pushlightuserdata(lua, (void *)words);
  lua_pushcclosure(lua, on_new_name, 1);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
}

static void define_globals(lua_State *lua, const vocabulary *words) {
  open_values(lua);
  for (lua_pushnil(lua); lua_next(lua, -2);) lua_setglobal(lua, lua_tostring(lua, -2));
  watch_new_names(lua, NULL);
  lua_setglobal(lua, "math");
  for (int k = 0; k < words->count; k++, lua_pop(lua, 1))
    if (lua_getglobal(lua, words->names[k]) != LUA_TNIL)
      luaL_error(lua, "an expression has its own '%s', so the parameter needs another name", words->names[k]);
  lua_pushglobaltable(lua);
  watch_new_names(lua, words);
}

/* Pushes the function, or else the syntax error. */
static bool compiles(lua_State *lua, const char *text) {
  return luaL_loadbufferx(lua, text, strlen(text), "=" CHUNK, "t") == LUA_OK;
}

/* The text as statements. */
static const char *check_syntax(lua_State *lua, const char *text) {
  const char *returned = lua_pushfstring(lua, "return %s", text);
  if (compiles(lua, returned)) return returned;
  const bool returns = strstr(text, "return");
  if (returns && compiles(lua, text)) return text;
  lua_pushstring(lua, strstr(text, "**") ? "; a power is written with ^"
                      : returns          ? ""
                                         : "; write one Lua expression, or statements that end with `return`");
  lua_concat(lua, 2);
  lua_error(lua);
  return NULL;
}

static int run_protected(lua_State *lua) {
  request *job = lua_touserdata(lua, 1);
  push_guarded(lua, check_syntax(lua, job->text));
  if (!compiles(lua, lua_tostring(lua, -1))) return lua_error(lua);
  const int body = lua_gettop(lua);
  define_globals(lua, job->words);
  lua_settop(lua, body);
  lua_sethook(lua, stop, LUA_MASKCOUNT, MAX_INSTRUCTIONS);
  lua_call(lua, 0, LUA_MULTRET);
  const int results = lua_gettop(lua) - body + 1;
  if (results != 1) return luaL_error(lua, "the expression must give one value, and gives %d", results);
  job->result = check_value(lua, body);
  return 0;
}

/* Lua begins a message with the chunk and the line. The line is of use only if there are several. */
static orr_status reject(orr_context *context, const orr_node *text, const char *message) {
  if (strncmp(message, CHUNK ":", strlen(CHUNK ":")) != 0) return orr->reject_at(context, text, "%s", message);
  char *rest;
  const long line = strtol(message + strlen(CHUNK ":"), &rest, 10);
  const char *line_break = strchr(text->text, '\n');
  rest += strspn(rest, ": ");
  if (!line_break || !line_break[1]) return orr->reject_at(context, text, "%s", rest);
  return orr->reject_at(context, text, "in its line %ld: %s", line, rest);
}

orr_status trace(graph *g, const orr_node *text, const vocabulary *words, int *result) {
  if (strlen(text->text) > MAX_TEXT)
    return orr->reject_at(g->context, text, "the expression is longer than %d bytes", MAX_TEXT);
  size_t used = 0;
  lua_State *lua = lua_newstate(allocate, &used);
  if (!lua) return orr->fail(g->context, "out of memory");
  *(graph **)lua_getextraspace(lua) = g;
  request job = {text->text, words, ZERO};
  lua_pushcfunction(lua, run_protected);
  lua_pushlightuserdata(lua, &job);
  const int outcome = lua_pcall(lua, 1, 0, 0);
  orr_status status = ORR_OK;
  if (outcome == LUA_ERRMEM)
    status = orr->reject_at(g->context, text, "the expression needs more than %d MB", MAX_MEGABYTES);
  else if (outcome != LUA_OK)
    status = reject(g->context, text, lua_tostring(lua, -1));
  lua_close(lua);
  *result = job.result;
  return status;
}
