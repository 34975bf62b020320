/* trace.h: runs Lua text on traced values, in a sandbox, to find the formula that it computes. */
#ifndef EXPRESSION_TRACE_H
#define EXPRESSION_TRACE_H

#include "graph.h"

#include <lauxlib.h>

/* What the text sees besides the math functions. */
typedef struct {
  int count;
  const char *const *names; /* those that are known beforehand */
  void *user;
  int (*find)(void *user, const char *name); /* a node, or -1; called at a name's first use */
} vocabulary;

/* Traces a scalar of the run file. Errors name its line. */
orr_status trace(graph *g, const orr_node *text, const vocabulary *words, int *result);

/* The rest joins trace.c, the sandbox, with values.c, its arithmetic. */

static inline graph *graph_of(lua_State *lua) {
  return *(graph **)lua_getextraspace(lua);
}

/* A constant becomes a plain number. Returns 1. */
int push_value(lua_State *lua, int node);
/* The node of a number or traced value on the stack; anything else raises an error. */
int check_value(lua_State *lua, int index);
/* Defines the traced values' operators and the guards, and pushes a table of the math functions. */
void open_values(lua_State *lua);
/* Appends their names to a list, as "a, b". */
void list_functions(luaL_Buffer *names);

#endif
