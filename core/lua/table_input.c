/* table_input.c: a Lua table becomes a document. */
#include "config/units.h"
#include "lua/bindings.h"
#include "lua/library.h"
#include "lua/packing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  lua_State *lua;
  workspace *work;
  int node_count;
} reader;

static orr_status read_value(reader *in, node *value, int depth);

static int compare_names(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Counts the entries of the table on top of the stack, up to one past the limit, and those with names. */
static int count_entries(lua_State *lua, int *named) {
  const int table = lua_gettop(lua);
  int count = 0;
  for (lua_pushnil(lua); count <= TREE_MAX_CHILDREN && lua_next(lua, table); lua_pop(lua, 1)) {
    count++;
    *named += lua_type(lua, -2) == LUA_TSTRING;
  }
  lua_settop(lua, table);
  return count;
}

/* Lua's own order changes from run to run. */
static const char **sorted_names(reader *in, int count) {
  const char **names = (const char **)workspace_allocate(in->work, (size_t)count * sizeof *names), **next = names;
  for (lua_pushnil(in->lua); lua_next(in->lua, -2); lua_pop(in->lua, 1))
    *next++ = workspace_format(in->work, "%s", lua_tostring(in->lua, -2));
  qsort((void *)names, (size_t)count, sizeof *names, compare_names);
  return names;
}

/* Pushes the weak table that holds the node behind each table of push_located. */
static void push_origins(lua_State *lua) {
  if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, "orrery.origins")) return;
  lua_createtable(lua, 0, 1);
  lua_pushliteral(lua, "k");
  lua_setfield(lua, -2, "__mode");
  lua_setmetatable(lua, -2);
}

/* Of the table on top of the stack, and of those in it. */
static void note_origins(lua_State *lua, const node *value) {
  if (!lua_istable(lua, -1)) return;
  luaL_checkstack(lua, 4, NULL);
  push_origins(lua);
  lua_pushvalue(lua, -2);
  lua_pushlightuserdata(lua, (void *)value);
  lua_rawset(lua, -3);
  lua_pop(lua, 1);
  lua_Integer index = 0;
  EACH_CHILD(child, value) {
    if (child->key)
      lua_getfield(lua, -1, child->key);
    else
      lua_rawgeti(lua, -1, ++index);
    note_origins(lua, child);
    lua_pop(lua, 1);
  }
}

void push_located(lua_State *lua, const node *value) {
  push_node(lua, value);
  note_origins(lua, value);
}

static void take_origin(lua_State *lua, node *table) {
  push_origins(lua);
  lua_pushvalue(lua, -2);
  lua_rawget(lua, -2);
  const node *origin = lua_touserdata(lua, -1);
  if (origin) table->source = origin->source, table->line = origin->line;
  lua_pop(lua, 2);
}

static orr_status read_table(reader *in, node *parent, int depth) {
  take_origin(in->lua, parent);
  int named = 0;
  const int count = count_entries(in->lua, &named);
  if (count > TREE_MAX_CHILDREN) return node_reject(in->work, parent, "it holds over %d entries", TREE_MAX_CHILDREN);
  if (named ? named != count : lua_rawlen(in->lua, -1) != (lua_Unsigned)count)
    return node_reject(in->work, parent, "a table must hold only names, or else only items from 1 with no gaps");
  parent->kind = named ? NODE_MAPPING : NODE_LIST;
  const char **names = named ? sorted_names(in, count) : NULL;
  for (int i = 0; i < count; i++) {
    if (names)
      lua_pushstring(in->lua, names[i]);
    else
      lua_pushinteger(in->lua, i + 1);
    lua_rawget(in->lua, -2);
    node *child = node_new(in->work, NODE_EMPTY, parent->source, parent->line);
    ORR_TRY(read_value(in, node_add(parent, names ? names[i] : NULL, child), depth + 1));
    lua_pop(in->lua, 1);
  }
  return ORR_OK;
}

static int push_formula(lua_State *lua) {
  lua_getglobal(lua, "require");
  lua_pushstring(lua, "orrery.formula");
  lua_call(lua, 1, 1);
  lua_insert(lua, 1);
  lua_call(lua, 1, 1);
  return 1;
}

/* A function stands for its text, but only as an energy. The key may be a path. */
static orr_status read_function(reader *in, node *value) {
  const char *key = value->key ? value->key : "", *last_dot = strrchr(key, '.');
  if (strcmp(last_dot ? last_dot + 1 : key, "energy") != 0)
    return node_reject(in->work, value, "a setting cannot be a function value, except the energy of an expression");
  lua_pushcfunction(in->lua, push_formula);
  lua_pushvalue(in->lua, -2);
  if (lua_pcall(in->lua, 1, 1, 0) != LUA_OK) return node_reject(in->work, value, "%s", lua_tostring(in->lua, -1));
  value->text = workspace_format(in->work, "%s", lua_tostring(in->lua, -1));
  lua_pop(in->lua, 1);
  return ORR_OK;
}

/* Fills `value` from the top of the stack. */
static orr_status read_value(reader *in, node *value, int depth) {
  lua_State *lua = in->lua;
  if (depth > TREE_MAX_DEPTH || ++in->node_count > TREE_MAX_NODES || !lua_checkstack(lua, 4))
    return node_reject(in->work, value, "the table is too deep or too large; does it contain itself?");
  const int type = lua_type(lua, -1);
  if (type == LUA_TTABLE) return read_table(in, value, depth);
  value->kind = NODE_SCALAR;
  if (type == LUA_TFUNCTION) return read_function(in, value);
  value->is_lua_number = type == LUA_TNUMBER;
  if (type == LUA_TBOOLEAN)
    value->text = lua_toboolean(lua, -1) ? "true" : "false";
  else if (lua_isinteger(lua, -1))
    value->text = workspace_format(in->work, LUA_INTEGER_FMT, lua_tointeger(lua, -1));
  else if (type == LUA_TNUMBER)
    value->text = units_format(in->work, lua_tonumber(lua, -1), NULL);
  else if (type == LUA_TSTRING)
    value->text = workspace_format(in->work, "%s", lua_tostring(lua, -1));
  else
    return node_reject(in->work, value, "a setting cannot be a %s value", lua_typename(lua, type));
  return ORR_OK;
}

orr_status tree_from_argument(lua_State *lua, int index, workspace *work, node **root) {
  if ((*root = tree_at(lua, index, work))) return ORR_OK;
  int line;
  const char *name = script_position(lua, &line);
  const tree_source *source = tree_source_new(work, name, script_of(lua)->folder);
  reader in = {lua, work, 0};
  const int top = lua_gettop(lua);
  *root = node_new(work, NODE_EMPTY, source, line);
  lua_pushvalue(lua, index);
  const orr_status status = read_value(&in, *root, 0);
  lua_settop(lua, top);
  return status;
}
