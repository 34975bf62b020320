/* main.c: the program `orrery`. */
#include "cli/cli.h"

#include "config/spelling.h"
#include "network/ranks.h"

#include <errno.h>
#include <string.h>

static const char usage[] =
    "Orrery: molecular dynamics on the CPU and on CUDA.\n"
    "\n"
    "  orrery run FILE.yaml|FILE.lua [key.path=value ...]   run a simulation or a script\n"
    "  orrery energy FILE.yaml [key.path=value ...]         evaluate the coordinates as given\n"
    "  orrery check FILE.yaml [key.path=value ...]          read everything; print the run file with its defaults\n"
    "  orrery report DIR                                    write DIR/report.html, even while the run is going\n"
    "  orrery validate [--device NAME] [--seconds N]        check this machine's devices for faults\n"
    "  orrery import FILE.mdp|MDIN                          print a run file with the settings of GROMACS or AMBER\n"
    "  orrery plugins [NAME]                                list the plugins, or the keys of one\n"
    "  orrery plugins --markdown                            print the reference of all plugins\n"
    "  orrery plugin new NAME [--kind KIND]                 write a working plugin, by default a pair term\n"
    "  orrery plugin new NAME --from FILE [--term NAME]     write a run file's expression as a plugin\n"
    "  orrery plugin test FILE.so [RUN.yaml] [name=value]   check a plugin's forces, precisions, devices and speed\n"
    "  orrery --help | --version\n"
    "\n"
    "Options:\n"
    "  --device auto|cpu|cuda     auto takes a GPU if one is visible\n"
    "  --threads N                default: OMP_NUM_THREADS, or this rank's share of the cores\n"
    "  --precision mixed|double   default: mixed\n"
    "  --output DIR               run: the run's folder; default: the file's name with the ending .out\n"
    "  --overwrite                run: move an earlier run to DIR/previous-N and start again\n"
    "  --max-time 23h             run: write a checkpoint and stop within this time (s, min, h or d)\n"
    "  --profile                  run: print where a step's time goes\n"
    "  --forces OUT               energy: write the force on each atom, in kJ/mol/nm\n"
    "  --trajectory FILE          energy: evaluate each frame of an XTC, DCD or NetCDF file, and print CSV\n"
    "  --plot OUT.svg             plugin test: where the plot goes; default: NAME.svg\n"
    "\n"
    "Example: orrery run water.yaml run.seed=7 'run.duration=2 ns'\n"
    "Under mpirun or srun, run and energy use all the ranks.\n"
    "Exit status: 0 done, 1 the run failed, 2 bad input or usage, 3 stopped: the same command continues.\n";

static orr_status use_kit(workspace *work, int count, char **words) {
  if (count && strcmp(words[0], "new") == 0) return command_plugin_new(work, count - 1, words + 1);
  if (count && strcmp(words[0], "test") == 0) return command_plugin_test(work, count - 1, words + 1);
  return workspace_fail(work, ORR_BAD_INPUT, "write `orrery plugin new NAME` or `orrery plugin test FILE.so`");
}

static bool asks_for_help(int count, char **words) {
  for (int i = 0; i < count; i++)
    if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0 || strcmp(words[0], "help") == 0) return true;
  return false;
}

static orr_status dispatch(workspace *work, int count, char **words) {
  if (count == 0 || asks_for_help(count, words)) {
    fputs(usage, count ? stdout : stderr);
    return count ? ORR_OK : ORR_BAD_INPUT;
  }
  const char *command = words[0];
  if (strcmp(command, "--version") == 0) {
    printf("orrery %s (plugin ABI %d)\n", ORRERY_VERSION, ORR_ABI);
    return ORR_OK;
  }
  if (strcmp(command, "run") == 0) return command_run_file(work, JOB_RUN, count - 1, words + 1);
  if (strcmp(command, "energy") == 0) return command_run_file(work, JOB_ENERGY, count - 1, words + 1);
  if (strcmp(command, "check") == 0) return command_run_file(work, JOB_CHECK, count - 1, words + 1);
  if (strcmp(command, "import") == 0) return command_import(work, count - 1, words + 1);
  if (strcmp(command, "plugins") == 0)
    return count > 2 ? workspace_fail(work, ORR_BAD_INPUT, "`orrery plugins` takes at most one name")
                     : command_plugins(work, count == 2 ? words[1] : NULL);
  if (strcmp(command, "plugin") == 0) return use_kit(work, count - 1, words + 1);
  if (strcmp(command, "report") == 0) return command_report(work, count - 1, words + 1);
  if (strcmp(command, "validate") == 0) return command_validate(work, count - 1, words + 1);
  return workspace_fail(
      work, ORR_BAD_INPUT, "unknown command '%s'; %s", command,
      spelling_advice(work, command,
                      "run, energy, check, report, validate, import, plugins, plugin, --help, --version"));
}

/* Under a launcher, only `run` and `energy` use all the ranks. */
static orr_status launch(workspace *work, int count, char **words) {
  if (count && (strcmp(words[0], "run") == 0 || strcmp(words[0], "energy") == 0) && !asks_for_help(count, words)) {
    ORR_TRY(ranks_join(work, count, words));
    return dispatch(work, count, words);
  }
  return ranks_choose_one() ? dispatch(work, count, words) : ORR_OK;
}

int main(int count, char **words) {
  workspace work = {0};
  work.status = launch(&work, count - 1, words + 1);
  if ((fflush(stdout) != 0 || ferror(stdout)) && work.status == ORR_OK)
    workspace_fail(&work, ORR_FAILED, "cannot write to standard output: %s", strerror(errno));
  const int status = ranks_leave(&work);
  workspace_free(&work);
  return status;
}
