/* packing.c: each value is a byte for its type and then its content. Nothing is checked, since only ranks write it. */
#include "lua/packing.h"

#include "lua/bindings.h"

#include <stdlib.h>

static const char tree_type[] = "orrery.Tree";
enum { DEEPEST = 2 * TREE_MAX_DEPTH };
typedef enum { NOTHING, BOOLEAN, INTEGER, NUMBER, STRING, TABLE, SNAPSHOT, TREE } packed_type;

static void put_integer(FILE *to, int64_t value) {
  fwrite(&value, sizeof value, 1, to);
}

static int64_t take_integer(const char **at) {
  int64_t value;
  memcpy(&value, *at, sizeof value);
  *at += sizeof value;
  return value;
}

static void put_bytes(FILE *to, const void *bytes, size_t size) {
  put_integer(to, (int64_t)size);
  if (size) fwrite(bytes, 1, size, to);
}

static const char *take_bytes(const char **at, size_t *size) {
  *size = (size_t)take_integer(at);
  *at += *size;
  return *at - *size;
}

/* It may be NULL. */
static void put_text(FILE *to, const char *text) {
  put_bytes(to, text, text ? strlen(text) + 1 : 0);
}

static const char *take_text(const char **at, workspace *work) {
  size_t size;
  const char *text = take_bytes(at, &size);
  return size ? workspace_format(work, "%s", text) : NULL;
}

static void put_node(FILE *to, const node *value, const tree_source *outer) {
  put_integer(to, value->source != outer);
  if (value->source != outer)
    put_text(to, value->source->name), put_text(to, value->source->folder), put_integer(to, value->source->is_default);
  put_integer(to, value->kind), put_integer(to, value->line), put_integer(to, value->is_lua_number);
  put_integer(to, value->is_input_file);
  put_text(to, value->text);
  put_integer(to, value->count);
  EACH_CHILD(child, value) put_text(to, child->key), put_node(to, child, value->source);
}

static node *take_node(const char **at, workspace *work, const tree_source *source) {
  if (take_integer(at)) {
    tree_source *own = workspace_allocate(work, sizeof *own);
    own->name = take_text(at, work), own->folder = take_text(at, work), own->is_default = take_integer(at);
    source = own;
  }
  node *value = node_new(work, (node_kind)take_integer(at), source, 0);
  value->line = (int)take_integer(at), value->is_lua_number = take_integer(at);
  value->is_input_file = take_integer(at), value->text = take_text(at, work);
  for (int64_t left = take_integer(at); left > 0; left--) {
    const char *key = take_text(at, work);
    node_add(value, key, take_node(at, work, source));
  }
  return value;
}

static void push_packed_tree(lua_State *lua, const char *bytes, size_t size) {
  memcpy(lua_newuserdatauv(lua, size, 0), bytes, size);
  luaL_newmetatable(lua, tree_type);
  lua_setmetatable(lua, -2);
}

void push_tree(lua_State *lua, const node *document) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&bytes, &size);
  if (stream) put_node(stream, document, NULL);
  if (!stream || fclose(stream) != 0) workspace_exit("out of memory");
  push_packed_tree(lua, bytes, size);
  free(bytes);
}

node *tree_at(lua_State *lua, int index, workspace *work) {
  const char *at = luaL_testudata(lua, index, tree_type);
  return at ? take_node(&at, work, NULL) : NULL;
}

/* The last comes first, since adding a field puts it before the others. */
static void put_fields(FILE *to, const checkpoint_field *field) {
  if (!field) return;
  put_fields(to, field->next);
  put_text(to, field->name), put_integer(to, field->type), put_integer(to, (int64_t)field->count);
  put_bytes(to, field->values, field_bytes(field));
}

static void take_fields(const char **at, checkpoint *into) {
  for (const char *name; (name = take_text(at, &into->memory));) {
    const field_type type = (field_type)take_integer(at);
    void *values = checkpoint_add(into, name, type, (size_t)take_integer(at));
    size_t size;
    const char *bytes = take_bytes(at, &size);
    memcpy(values, bytes, size);
  }
}

static void put_userdata(lua_State *lua, FILE *to) {
  const checkpoint *snapshot = snapshot_at(lua, -1);
  if (snapshot)
    fputc(SNAPSHOT, to), put_fields(to, snapshot->fields), put_text(to, NULL);
  else if (luaL_testudata(lua, -1, tree_type))
    fputc(TREE, to), put_bytes(to, lua_touserdata(lua, -1), lua_rawlen(lua, -1));
  else
    fputc(BOOLEAN, to), fputc(false, to);
}

static bool put_value(lua_State *lua, FILE *to, int depth);

static bool put_table(lua_State *lua, FILE *to, int depth) {
  const int table = lua_gettop(lua);
  bool fits = depth < DEEPEST && lua_checkstack(lua, 5);
  fputc(TABLE, to);
  for (lua_pushnil(lua); fits && lua_next(lua, table); lua_settop(lua, table + 1)) {
    fits = put_value(lua, to, depth + 1);
    lua_pushvalue(lua, -2);
    fits = fits && put_value(lua, to, depth + 1);
  }
  lua_settop(lua, table);
  fputc(NOTHING, to);
  return fits;
}

static bool put_value(lua_State *lua, FILE *to, int depth) {
  const int type = lua_type(lua, -1);
  if (type == LUA_TTABLE) return put_table(lua, to, depth);
  if (type == LUA_TBOOLEAN)
    fputc(BOOLEAN, to), fputc(lua_toboolean(lua, -1), to);
  else if (lua_isinteger(lua, -1))
    fputc(INTEGER, to), put_integer(to, lua_tointeger(lua, -1));
  else if (type == LUA_TNUMBER)
    fputc(NUMBER, to), fwrite(&(double){lua_tonumber(lua, -1)}, sizeof(double), 1, to);
  else if (type == LUA_TSTRING)
    fputc(STRING, to), put_bytes(to, lua_tostring(lua, -1), lua_rawlen(lua, -1));
  else
    put_userdata(lua, to);
  return true;
}

bool pack_value(lua_State *lua, FILE *to) {
  return put_value(lua, to, 0);
}

/* False at the end of a table. */
static bool take_value(lua_State *lua, const char **at) {
  luaL_checkstack(lua, 4, NULL);
  const packed_type type = (packed_type)(unsigned char)*(*at)++;
  size_t size = 0;
  const char *bytes = type == STRING || type == TREE ? take_bytes(at, &size) : *at;
  double number;
  switch (type) {
  case NOTHING: return false;
  case BOOLEAN: lua_pushboolean(lua, *(*at)++); break;
  case INTEGER: lua_pushinteger(lua, take_integer(at)); break;
  case NUMBER: memcpy(&number, bytes, sizeof number), *at += sizeof number, lua_pushnumber(lua, number); break;
  case STRING: lua_pushlstring(lua, bytes, size); break;
  case TREE: push_packed_tree(lua, bytes, size); break;
  case SNAPSHOT: take_fields(at, push_snapshot(lua)), weigh_snapshot(lua); break;
  case TABLE:
    for (lua_newtable(lua); take_value(lua, at); lua_rawset(lua, -3)) take_value(lua, at), lua_insert(lua, -2);
  }
  return true;
}

void push_unpacked(lua_State *lua, const char *bytes) {
  take_value(lua, &bytes);
}
