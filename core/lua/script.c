/* script.c: the Lua interpreter around a script: its search path, its errors and its end. */
#include "lua/script.h"

#include "config/paths.h"
#include "lua/bindings.h"
#include "network/ranks.h"
#include "run/stop.h"

#include <lualib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* In Lua's registry: the text of the last error that the module raised. */
static const char raised_key[] = "orrery.raised";
enum { INSTRUCTIONS_BETWEEN_CHECKS = 100000 };

const char *script_position(lua_State *lua, int *line) {
  const script *host = script_of(lua);
  lua_Debug frame;
  for (int level = 1; lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sl", &frame); level++) {
    const char *name = frame.source + 1;
    *line = frame.currentline;
    if (frame.source[0] == '@' && strncmp(name, host->library_folder, strlen(host->library_folder)) != 0) return name;
  }
  *line = 0;
  return host->command ? host->command->name : host->options.script;
}

int script_raise(lua_State *lua, orr_status status) {
  script_of(lua)->raised_status = status;
  lua_pushvalue(lua, -1);
  lua_setfield(lua, LUA_REGISTRYINDEX, raised_key);
  int line;
  const char *name = script_position(lua, &line), *message = lua_tostring(lua, -1);
  if (line > 0 && strncmp(message, name, strlen(name)) != 0) lua_pushfstring(lua, "%s:%d: %s", name, line, message);
  return lua_error(lua);
}

bool script_has_raised(lua_State *lua, const char *message) {
  lua_getfield(lua, LUA_REGISTRYINDEX, raised_key);
  const bool has_raised = lua_isstring(lua, -1) && strstr(message, lua_tostring(lua, -1));
  lua_pop(lua, 1);
  return has_raised;
}

void script_reject(lua_State *lua, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(lua, format, arguments);
  va_end(arguments);
  script_raise(lua, ORR_BAD_INPUT);
  __builtin_unreachable();
}

int script_end_scratch(lua_State *lua, workspace *scratch) {
  const orr_status status = scratch->status;
  if (status != ORR_OK) lua_pushstring(lua, scratch->error);
  workspace_free(scratch);
  return status == ORR_OK ? 0 : script_raise(lua, status);
}

void script_check_stop(lua_State *lua) {
  script *host = script_of(lua);
  host->has_stopped |= stop_is_signalled();
  if (!host->is_already_done && !host->has_stopped) return;
  if (host->is_already_done)
    lua_pushliteral(lua, "this run is already finished");
  else
    lua_pushfstring(lua, "stopped %s", stop_cause());
  script_raise(lua, ORR_STOPPED);
}

/* Only a script with phases can be continued. */
static void fail_script(const script *host, orr_status status, const char *message) {
  const bool continues = status == ORR_STOPPED && host->has_phases;
  workspace_fail(host->work, status == ORR_STOPPED && !continues ? ORR_FAILED : status, "%s%s", message,
                 continues ? "; the same command continues the run" : "");
}

static void on_instructions(lua_State *lua, lua_Debug *frame) {
  (void)frame;
  script_check_stop(lua);
}

static void push_module(lua_State *lua, const char *name) {
  lua_getglobal(lua, "require");
  lua_pushstring(lua, name);
  lua_call(lua, 1, 1);
}

/* It gets the arguments of ensemble.dismiss. */
static int dismiss_servers(lua_State *lua) {
  push_module(lua, "orrery.ensemble");
  lua_getfield(lua, -1, "dismiss");
  lua_pushvalue(lua, 1), lua_pushvalue(lua, 2);
  lua_call(lua, 2, 0);
  return 0;
}

/* Turns any error into text and keeps it. A script's own faults gain a traceback. */
static int record_error(lua_State *lua) {
  const script *host = script_of(lua);
  const char *message = luaL_tolstring(lua, 1, NULL);
  const bool is_ours = script_has_raised(lua, message);
  if (!is_ours) luaL_traceback(lua, lua, message, 1);
  if (!host->is_already_done)
    fail_script(host, is_ours ? host->raised_status : ORR_FAILED, is_ours ? message : lua_tostring(lua, -1));
  lua_settop(lua, 1);
  return 1;
}

/* Closes what is open. The script's folder counts as finished only if all of the script went well. */
static orr_status conclude(lua_State *lua, const char *error, bool exits) {
  script *host = script_of(lua);
  lua_sethook(lua, NULL, 0, 0);
  if (host->is_spread && !host->is_server) {
    stop_defer(true);
    lua_pushcfunction(lua, record_error);
    lua_pushcfunction(lua, dismiss_servers);
    lua_pushstring(lua, error), lua_pushboolean(lua, exits);
    lua_pcall(lua, 2, 0, -4);
    stop_defer(false);
  }
  simulations_close(lua, error, host->work);
  const job *leader = host->leader;
  const bool had_failed = leader && leader->work.error;
  if (leader && !host->is_already_done && script_close_folder(host, error ? error : host->work->error) != ORR_OK &&
      !had_failed)
    workspace_fail(host->work, ORR_FAILED, "%s", leader->work.error);
  return host->work->status;
}

/* Lua's own os.exit would lose the final coordinates. */
static int exit_cleanly(lua_State *lua) {
  const int code = lua_isboolean(lua, 1) ? !lua_toboolean(lua, 1) : (int)luaL_optinteger(lua, 1, 0);
  conclude(lua, code ? "the script exited with a failure" : NULL, true);
  workspace *work = script_of(lua)->work;
  if (code) work->status = (orr_status)(code & UINT8_MAX);
  exit(ranks_leave(work));
}

/* The install comes first, so that a script may be named orrery.lua, and the working folder is left out. */
static void set_search_path(lua_State *lua, const script *host) {
  lua_getglobal(lua, "package");
  lua_pushfstring(lua, "%s?.lua;%s/?.lua;%s/?/init.lua;", host->library_folder, host->folder, host->folder);
  lua_getfield(lua, -2, "path");
  luaL_gsub(lua, lua_tostring(lua, -1), ";./?.lua;./?/init.lua", "");
  lua_remove(lua, -2);
  lua_concat(lua, 2);
  lua_setfield(lua, -2, "path");
  lua_pushfstring(lua, "%s/?.so;", path_installed(host->work, "lib/orrery/lua"));
  lua_getfield(lua, -2, "cpath");
  lua_concat(lua, 2);
  lua_setfield(lua, -2, "cpath");
  lua_pop(lua, 1);
}

static int run_protected(lua_State *lua) {
  script *host = script_of(lua);
  luaL_openlibs(lua);
  set_search_path(lua, host);
  luaL_requiref(lua, "orrery.core", open_orrery_core, false);
  lua_getglobal(lua, "os");
  lua_pushcfunction(lua, exit_cleanly);
  lua_setfield(lua, -2, "exit");
  lua_createtable(lua, 0, 1);
  lua_pushstring(lua, host->options.script);
  lua_rawseti(lua, -2, 0);
  lua_setglobal(lua, "arg");
  if (host->is_server) {
    push_module(lua, "orrery.server");
    lua_getfield(lua, -1, "serve");
    return lua_call(lua, 0, 0), 0;
  }
  if (luaL_loadfilex(lua, host->options.script, "t") != LUA_OK) return script_raise(lua, ORR_BAD_INPUT);
  script_find_progress(lua);
  push_module(lua, "orrery.progress"); /* it seeds math.random, and puts `pairs` in order */
  lua_pop(lua, 1);
  if (host->is_spread) push_module(lua, "orrery.ensemble"), lua_pop(lua, 1);
  lua_sethook(lua, on_instructions, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_CHECKS);
  if (host->command) host->command->push(lua, host->command->argument);
  lua_call(lua, host->command != NULL, 0);
  return 0;
}

/* Each replica holds several open. */
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static orr_status run_script(script host, const char *path) {
  workspace *work = host.work;
  const job *run_file = host.command ? host.command->run_file : NULL;
  host.folder = run_file ? run_file->document->source->folder : host.command ? "." : path_folder(work, path);
  host.library_folder = path_installed(work, "share/orrery/scripts/");
  host.options.purpose = JOB_SCRIPT;
  host.options.script = path;
  host.is_spread = ranks_network() && ranks_network()->size > 1 && (!host.command || (run_file && host.options.output));
  host.is_server = host.is_spread && !orr_leads(ranks_network());
  lua_State *lua = luaL_newstate();
  if (!lua) return workspace_fail(work, ORR_FAILED, "out of memory");
  *(script **)lua_getextraspace(lua) = &host;
  /* What the script prints stays in order with the messages on standard error. */
  setvbuf(stdout, NULL, _IOLBF, 0);
  stop_catch_signals();
  allow_many_files();

  lua_pushcfunction(lua, record_error);
  lua_pushcfunction(lua, run_protected);
  if (lua_pcall(lua, 0, 0, 1) != LUA_OK && !host.is_already_done)
    workspace_fail(work, ORR_FAILED, "%s: Lua ran out of memory or stack", path);
  stop_defer(false);
  if ((host.has_stopped || stop_is_signalled()) && !host.is_already_done && !host.is_server)
    fail_script(&host, ORR_STOPPED, workspace_format(work, "stopped %s", stop_cause()));
  conclude(lua, work->error, false);
  lua_close(lua);
  if (host.leader != run_file) job_destroy(host.leader);
  return host.is_spread ? ranks_agree(work) : work->status;
}

orr_status script_run(workspace *work, const char *path, const job_options *options, int override_count,
                      const char **overrides) {
  return run_script((script){work, *options, override_count, overrides, .command = NULL}, path);
}

orr_status script_run_command(workspace *work, const script_command *command, const job_options *options,
                              int override_count, const char **overrides) {
  const char *path = path_join(work, path_installed(work, "share/orrery/scripts"), command->file);
  return run_script((script){work, *options, override_count, overrides, .command = command}, path);
}
