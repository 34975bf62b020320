/* library.c: handing documents to the installed Lua modules. */
#include "lua/library.h"

#include "config/paths.h"

#include <lauxlib.h>
#include <lualib.h>

void push_node(lua_State *lua, const node *value) {
  luaL_checkstack(lua, 2, NULL);
  if (value->kind == NODE_SCALAR) {
    lua_pushstring(lua, value->text);
    return;
  }
  lua_newtable(lua);
  lua_Integer index = 0;
  EACH_CHILD(child, value) {
    push_node(lua, child);
    if (value->kind == NODE_MAPPING)
      lua_setfield(lua, -2, child->key);
    else
      lua_rawseti(lua, -2, ++index);
  }
}

static const char call_module[] = "local folder, module, argument = ...\n"
                                  "package.path = folder .. '?.lua'\n"
                                  "return require(module)(argument)";

orr_status library_call(workspace *work, const char *module, const node *argument, orr_status on_error,
                        const char *results[2]) {
  lua_State *lua = luaL_newstate();
  if (!lua) return workspace_fail(work, ORR_FAILED, "out of memory");
  luaL_openlibs(lua);
  luaL_loadstring(lua, call_module);
  lua_pushstring(lua, path_installed(work, "share/orrery/scripts/"));
  lua_pushstring(lua, module);
  push_node(lua, argument);
  const bool has_failed = lua_pcall(lua, 3, 2, 0) != LUA_OK;
  if (has_failed) workspace_fail(work, on_error, "%s", lua_tostring(lua, -1));
  for (int k = 0; k < 2; k++) {
    const char *text = has_failed ? NULL : lua_tostring(lua, k - 2);
    results[k] = text ? workspace_format(work, "%s", text) : NULL;
  }
  lua_close(lua);
  return has_failed ? on_error : ORR_OK;
}
