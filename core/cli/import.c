/* import.c: the command `orrery import`, which is written in Lua. */
#include "cli/cli.h"

#include "config/paths.h"

#include <lauxlib.h>
#include <lualib.h>

static const char call_importer[] = "local folder, path = ...\n"
                                    "package.path = folder .. '?.lua'\n"
                                    "return require('import.main')(path)";

orr_status command_import(workspace *work, int count, char **words) {
  if (count != 1 || words[0][0] == '-')
    return workspace_fail(work, ORR_BAD_INPUT, "`orrery import` takes one file: a GROMACS mdp or an AMBER mdin");
  lua_State *lua = luaL_newstate();
  if (!lua) return workspace_fail(work, ORR_FAILED, "out of memory");
  luaL_openlibs(lua);
  luaL_loadstring(lua, call_importer);
  lua_pushstring(lua, path_installed(work, "share/orrery/scripts/"));
  lua_pushstring(lua, words[0]);
  if (lua_pcall(lua, 2, 2, 0) == LUA_OK) {
    fputs(lua_tostring(lua, -2), stdout);
    fputs(lua_tostring(lua, -1), stderr);
  } else {
    workspace_fail(work, ORR_BAD_INPUT, "%s", lua_tostring(lua, -1));
  }
  lua_close(lua);
  return work->status;
}
