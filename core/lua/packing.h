/* packing.h: Lua values as bytes, for another rank of the same program. */
#ifndef CORE_LUA_PACKING_H
#define CORE_LUA_PACKING_H

#include "config/tree.h"

#include <lua.h>
#include <stdio.h>

/* Writes the value on top of the stack, and raises no error. What is neither plain data, a snapshot nor a tree becomes
 * false. Returns false if tables are nested too deeply. */
bool pack_value(lua_State *lua, FILE *to);
void push_unpacked(lua_State *lua, const char *bytes);

/* Pushes a document as a value that can be packed. It keeps the file and line of each part. */
void push_tree(lua_State *lua, const node *document);
/* That document, or NULL if the value at `index` is something else. */
node *tree_at(lua_State *lua, int index, workspace *work);

#endif
