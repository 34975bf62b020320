/* import.c: the command `orrery import`, which is written in Lua. */
#include "cli/cli.h"

#include "lua/library.h"

orr_status command_import(workspace *work, int count, char **words) {
  if (count != 1 || words[0][0] == '-')
    return workspace_fail(work, ORR_BAD_INPUT, "`orrery import` takes one file: a GROMACS mdp or an AMBER mdin");
  const char *results[2];
  ORR_TRY(library_call(work, "import.main", node_scalar(work, words[0], &tree_defaults, 0), ORR_BAD_INPUT, results));
  fputs(results[0], stdout);
  fputs(results[1], stderr);
  return ORR_OK;
}
