/* guards.h: Lua lets no metamethod see a truth test or `==`, nor return anything but a boolean from `<`. So the text of
 * a formula is rewritten to pass every value that is tested, compared or used as an index through operators that do
 * have metamethods:
 *
 *   if a == b then     if GUARD| a |GUARD == GUARD| b then
 *   not a              not GUARD^ a
 *   a < b              a ~RELATION_lt~ b
 *
 * `and` and `or` get LOGIC_GUARD, which lets a traced number pass: like any number, it is true.
 * These operators bind just more tightly than what they guard, so the formula keeps its meaning and its lines. */
#ifndef EXPRESSION_GUARDS_H
#define EXPRESSION_GUARDS_H

#include <lauxlib.h>

#define GUARD "_guard"
#define LOGIC_GUARD "_logic_guard"
#define RELATION "_relation_"

/* Pushes the guarded form of valid Lua text, or raises an error. */
void push_guarded(lua_State *lua, const char *text);

#endif
