/* values.c: what Lua's operators and the math functions do with traced values. */
#include "algebra.h"
#include "guards.h"
#include "trace.h"

#include <orrery/constants.h>

static const char VALUE[] = "traced value", CONDITION[] = "traced comparison", HALF_RELATION[] = "half a comparison";

/* A comparison, and its first operand once that is known. */
typedef struct {
  operation op;
  bool swaps;
  int left;
} relation;

static int refuse_branch(lua_State *lua) {
  return luaL_error(lua, "an expression cannot branch on a value that varies with the atoms or the time, nor test it "
                         "with == or use it as an index; write where(r < 0.5, a, b), which is a where the comparison "
                         "holds and b elsewhere");
}

static int push_traced(lua_State *lua, int node, const char *type) {
  if (graph_of(lua)->is_too_large) return luaL_error(lua, "the expression is too large or too deeply nested");
  const graph_node *n = graph_of(lua)->nodes + node;
  if (n->op != OP_CONSTANT) {
    *(int *)lua_newuserdatauv(lua, sizeof node, 0) = node;
    luaL_setmetatable(lua, type);
  } else if (type == CONDITION) {
    lua_pushboolean(lua, node != ZERO);
  } else {
    lua_pushnumber(lua, n->number);
  }
  return 1;
}

int push_value(lua_State *lua, int node) {
  return push_traced(lua, node, VALUE);
}

int check_value(lua_State *lua, int index) {
  if (lua_type(lua, index) == LUA_TNUMBER) return graph_constant(graph_of(lua), lua_tonumber(lua, index));
  const int *node = luaL_testudata(lua, index, VALUE);
  if (node) return *node;
  if (luaL_testudata(lua, index, CONDITION)) return refuse_branch(lua);
  return luaL_error(lua, "a number is needed where there is %s%s", lua_isnoneornil(lua, index) ? "" : "a ",
                    lua_isnoneornil(lua, index) ? "nothing" : luaL_typename(lua, index));
}

/* Formulas of one or two values. */

static int negative(graph *g, int a) {
  return scale(g, -1, a);
}
static int tangent(graph *g, int a) {
  return divide(g, call(g, OP_SIN, a), call(g, OP_COS, a));
}
static int hyperbolic_cosine(graph *g, int a) {
  return scale(g, 0.5, add(g, call(g, OP_EXP, a), call(g, OP_EXP, negative(g, a))));
}
/* The difference of two exponentials would lose the digits of a small argument. */
static int hyperbolic_sine(graph *g, int a) {
  return multiply(g, call(g, OP_TANH, a), hyperbolic_cosine(g, a));
}
static int ceiling(graph *g, int a) {
  return negative(g, call(g, OP_FLOOR, negative(g, a)));
}
static int radians(graph *g, int a) {
  return scale(g, ORR_PI / 180, a);
}
static int degrees(graph *g, int a) {
  return scale(g, 180 / ORR_PI, a);
}
static int other_leg(graph *g, int a) {
  return call(g, OP_SQRT, multiply(g, subtract(g, ONE, a), add(g, ONE, a)));
}
static int arctangent(graph *g, int y, int x) {
  return graph_apply(g, OP_ATAN2, y, x, ZERO);
}
static int arcsine(graph *g, int a) {
  return arctangent(g, a, other_leg(g, a));
}
static int arccosine(graph *g, int a) {
  return arctangent(g, other_leg(g, a), a);
}
static int quotient(graph *g, int a, int b) {
  return call(g, OP_FLOOR, divide(g, a, b));
}
static int modulo(graph *g, int a, int b) {
  return subtract(g, a, multiply(g, b, quotient(g, a, b)));
}
static int least(graph *g, int a, int b) {
  return where(g, graph_apply(g, OP_BELOW, b, a, ZERO), b, a);
}
static int greatest(graph *g, int a, int b) {
  return where(g, graph_apply(g, OP_BELOW, a, b, ZERO), b, a);
}
static int logarithm(graph *g, int a, int base) {
  return divide(g, call(g, OP_LOG, a), call(g, OP_LOG, base));
}

/* With one argument it applies `op` or `unary`, and with two `binary`. */
typedef struct {
  const char *name;
  operation op;
  int (*unary)(graph *, int);
  int (*binary)(graph *, int, int);
  bool takes_more; /* and folds them from the left */
} function;

static int arctangent_of_ratio(graph *g, int a) {
  return arctangent(g, a, ONE);
}

static const function functions[] = {
    {"exp", .op = OP_EXP},
    {"log", .op = OP_LOG, .binary = logarithm},
    {"sqrt", .op = OP_SQRT},
    {"pow", .binary = power},
    {"sin", .op = OP_SIN},
    {"cos", .op = OP_COS},
    {"tan", .unary = tangent},
    {"asin", .unary = arcsine},
    {"acos", .unary = arccosine},
    {"atan", .unary = arctangent_of_ratio, .binary = arctangent},
    {"rad", .unary = radians},
    {"deg", .unary = degrees},
    {"sinh", .unary = hyperbolic_sine},
    {"cosh", .unary = hyperbolic_cosine},
    {"tanh", .op = OP_TANH},
    {"erf", .op = OP_ERF},
    {"erfc", .op = OP_ERFC},
    {"abs", .op = OP_ABS},
    {"floor", .op = OP_FLOOR},
    {"ceil", .unary = ceiling},
    {"min", .binary = least, .takes_more = true},
    {"max", .binary = greatest, .takes_more = true},
    {0},
};

static const function operators[] = {
    {"__add", .binary = add},      {"__sub", .binary = subtract},
    {"__mul", .binary = multiply}, {"__div", .binary = divide},
    {"__pow", .binary = power},    {"__idiv", .binary = quotient},
    {"__mod", .binary = modulo},   {0},
};

static const struct {
  const char *name;
  relation relation;
} relations[] = {{"lt", {.op = OP_BELOW}},
                 {"le", {.op = OP_AT_MOST}},
                 {"gt", {.op = OP_BELOW, .swaps = true}},
                 {"ge", {.op = OP_AT_MOST, .swaps = true}}};

static int on_function(lua_State *lua) {
  const function *f = lua_touserdata(lua, lua_upvalueindex(1));
  graph *g = graph_of(lua);
  const int count = lua_gettop(lua);
  const bool takes_one = f->op || f->unary;
  if (!(count == 1 && takes_one) && !(count == 2 && f->binary) && !(count > 2 && f->takes_more))
    return luaL_error(lua, "%s takes %s, not %d", f->name,
                      f->takes_more ? "2 or more arguments"
                      : !f->binary  ? "1 argument"
                      : takes_one   ? "1 or 2 arguments"
                                    : "2 arguments",
                      count);
  int result = check_value(lua, 1);
  if (count == 1) result = f->unary ? f->unary(g, result) : call(g, f->op, result);
  for (int k = 2; k <= count; k++) result = f->binary(g, result, check_value(lua, k));
  return push_value(lua, result);
}

static int on_minus(lua_State *lua) {
  return push_value(lua, negative(graph_of(lua), check_value(lua, 1)));
}

static int on_where(lua_State *lua) {
  const int *traced = luaL_testudata(lua, 1, CONDITION);
  if (lua_gettop(lua) != 3 || !(traced || lua_isboolean(lua, 1)))
    return luaL_error(lua, "where takes a comparison and two values, as in where(r < 0.5, a, b)");
  const int condition = traced ? *traced : lua_toboolean(lua, 1) ? ONE : ZERO;
  return push_value(lua, where(graph_of(lua), condition, check_value(lua, 2), check_value(lua, 3)));
}

static int push_comparison(lua_State *lua, const relation *how, int left, int right) {
  const int node = graph_apply(graph_of(lua), how->op, how->swaps ? right : left, how->swaps ? left : right, ZERO);
  return push_traced(lua, node, CONDITION);
}

static int on_comparison(lua_State *lua) {
  if (lua_gettop(lua) != 2) return luaL_error(lua, "a comparison takes 2 arguments, not %d", lua_gettop(lua));
  return push_comparison(lua, lua_touserdata(lua, lua_upvalueindex(1)), check_value(lua, 1), check_value(lua, 2));
}

static relation *push_relation(lua_State *lua, relation how) {
  relation *copy = lua_newuserdatauv(lua, sizeof *copy, 0);
  *copy = how;
  luaL_setmetatable(lua, HALF_RELATION);
  return copy;
}

/* Called twice for `a ~RELATION~ b`. */
static int on_relation(lua_State *lua) {
  const relation *half = luaL_testudata(lua, 1, HALF_RELATION);
  if (half) return push_comparison(lua, half, half->left, check_value(lua, 2));
  const int left = check_value(lua, 1);
  push_relation(lua, *(relation *)luaL_checkudata(lua, 2, HALF_RELATION))->left = left;
  return 1;
}

/* Returns the operand that is not the guard. Its upvalues are the guard, and whether traced numbers pass. */
static int on_guard(lua_State *lua) {
  const int guarded = lua_rawequal(lua, 1, lua_upvalueindex(1)) ? 2 : 1;
  const bool passes = lua_toboolean(lua, lua_upvalueindex(2)) && luaL_testudata(lua, guarded, VALUE);
  if (lua_isuserdata(lua, guarded) && !passes) return refuse_branch(lua);
  lua_pushvalue(lua, guarded);
  return 1;
}

/* Sets a field of the table on top of the stack. */
static void set_closure(lua_State *lua, const char *name, lua_CFunction body, const void *upvalue) {
  lua_pushlightuserdata(lua, (void *)upvalue);
  lua_pushcclosure(lua, body, 1);
  lua_setfield(lua, -2, name);
}

static void define_traced(lua_State *lua, const char *type) {
  luaL_newmetatable(lua, type);
  for (const function *f = operators; f->name; f++) set_closure(lua, f->name, on_function, f);
  set_closure(lua, "__unm", on_minus, NULL);
  lua_pop(lua, 1);
}

static void define_guard(lua_State *lua, const char *name, bool passes_numbers) {
  static const luaL_Reg methods[] = {{"__bor", on_guard}, {"__pow", on_guard}, {0}};
  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushvalue(lua, -2);
  lua_pushboolean(lua, passes_numbers);
  luaL_setfuncs(lua, methods, 2);
  lua_setmetatable(lua, -2);
  lua_setglobal(lua, name);
}

void open_values(lua_State *lua) {
  define_traced(lua, VALUE);
  define_traced(lua, CONDITION);
  define_guard(lua, GUARD, false);
  define_guard(lua, LOGIC_GUARD, true);
  luaL_newmetatable(lua, HALF_RELATION);
  set_closure(lua, "__bxor", on_relation, NULL);
  lua_pop(lua, 1);

  lua_newtable(lua);
  for (const function *f = functions; f->name; f++) set_closure(lua, f->name, on_function, f);
  for (size_t k = 0; k < sizeof relations / sizeof *relations; k++) {
    set_closure(lua, relations[k].name, on_comparison, &relations[k].relation);
    const char *global = lua_pushfstring(lua, RELATION "%s", relations[k].name);
    push_relation(lua, relations[k].relation);
    lua_setglobal(lua, global);
    lua_pop(lua, 1);
  }
  set_closure(lua, "where", on_where, NULL);
  lua_pushnumber(lua, ORR_PI);
  lua_setfield(lua, -2, "pi");
}

void list_functions(luaL_Buffer *names) {
  luaL_addstring(names, "pi, where");
  for (const function *f = functions; f->name; f++) luaL_addstring(names, ", "), luaL_addstring(names, f->name);
  for (size_t k = 0; k < sizeof relations / sizeof *relations; k++)
    luaL_addstring(names, ", "), luaL_addstring(names, relations[k].name);
}
