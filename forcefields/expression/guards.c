/* guards.c: splits Lua text into tokens, and puts guards around some. */
#include "guards.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* Tokens with no replacement would upset the guards' precedence, or make long strings. */
static const struct {
  const char *token, *replacement;
} rewrites[] = {
    {"and", " |" LOGIC_GUARD " and " LOGIC_GUARD "| "},
    {"or", " |" LOGIC_GUARD " or " LOGIC_GUARD "| "},
    {"not", "not " GUARD "^ "},
    {"==", " |" GUARD " == " GUARD "| "},
    {"~=", " |" GUARD " ~= " GUARD "| "},
    {"if", "if " GUARD "| "},
    {"elseif", "elseif " GUARD "| "},
    {"while", "while " GUARD "| "},
    {"until", "until " GUARD "| "},
    {"[", "[" GUARD "| ("},
    {"]", ")]"},
    {"<", " ~" RELATION "lt~ "},
    {"<=", " ~" RELATION "le~ "},
    {">", " ~" RELATION "gt~ "},
    {">=", " ~" RELATION "ge~ "},
    {"|", NULL},
    {"~", NULL},
    {"..", NULL},
};

/* The end of a long bracket such as [==[ ]==] that opens at `at`, or NULL if none does. */
static const char *after_long_bracket(const char *at) {
  if (*at != '[') return NULL;
  const size_t level = strspn(at + 1, "=");
  if (at[1 + level] != '[') return NULL;
  for (; *at; at++)
    if (*at == ']' && strspn(at + 1, "=") == level && at[1 + level] == ']') return at + level + 2;
  return at;
}

static const char *after_string(const char *at) {
  const char quote = *at++;
  while (*at && *at != quote) at += *at == '\\' && at[1] ? 2 : 1;
  return *at ? at + 1 : at;
}

/* The end of `<const>`, or NULL. */
static const char *after_attribute(const char *at) {
  if (*at != '<') return NULL;
  at += 1 + strspn(at + 1, " \t");
  if (strncmp(at, "const", strlen("const")) != 0) return NULL;
  at += strlen("const") + strspn(at + strlen("const"), " \t");
  return *at == '>' ? at + 1 : NULL;
}

static bool is_in_word(char letter) {
  return isalnum((unsigned char)letter) || letter == '_';
}

static const char *after_token(const char *at) {
  static const char *const long_symbols[] = {"...", "..", "==", "~=", "<=", ">=", "<<", ">>"};
  const bool is_comment = at[0] == '-' && at[1] == '-';
  const char *end = after_long_bracket(is_comment ? at + 2 : at);
  if (end) return end;
  if (is_comment) return at + strcspn(at, "\r\n");
  if (*at == '"' || *at == '\'') return after_string(at);
  end = after_attribute(at);
  if (end) return end;
  for (size_t k = 0; k < sizeof long_symbols / sizeof *long_symbols; k++)
    if (!strncmp(at, long_symbols[k], strlen(long_symbols[k]))) return at + strlen(long_symbols[k]);
  for (end = at; is_in_word(*end);) end++;
  return end > at ? end : at + 1;
}

static void add_token(luaL_Buffer *out, const char *token, size_t length) {
  for (size_t k = 0; k < sizeof rewrites / sizeof *rewrites; k++) {
    if (strlen(rewrites[k].token) != length || strncmp(rewrites[k].token, token, length) != 0) continue;
    if (rewrites[k].replacement)
      luaL_addstring(out, rewrites[k].replacement);
    else
      luaL_error(out->L, "an expression cannot use the operator %s", rewrites[k].token);
    return;
  }
  luaL_addlstring(out, token, length);
}

void push_guarded(lua_State *lua, const char *text) {
  luaL_Buffer out;
  luaL_buffinit(lua, &out);
  while (*text) {
    const char *end = after_token(text);
    add_token(&out, text, (size_t)(end - text));
    text = end;
  }
  luaL_pushresult(&out);
}
