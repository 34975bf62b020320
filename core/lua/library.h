/* library.h: what the commands that are written in Lua share. */
#ifndef CORE_LUA_LIBRARY_H
#define CORE_LUA_LIBRARY_H

#include "config/tree.h"

struct lua_State;

/* Pushes a document as tables. Scalars stay text. */
void push_node(struct lua_State *lua, const node *value);

/* Calls the function that an installed module returns, in an interpreter with no simulations. `results` gets the texts
 * that it returns, or NULL for each nil. A Lua error counts as `on_error`. */
orr_status library_call(workspace *work, const char *module, const node *argument, orr_status on_error,
                        const char *results[2]);

#endif
