/* energy.c: the command `orrery energy`. */
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* The point, which '#' keeps, makes YAML 1.1 read a float. */
#define YAML_FLOAT "%#.12g"

static bool is_same_file(const char *path, const struct stat *other) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

static bool is_an_input(const node *value, const struct stat *file) {
  if (value->is_input_file && is_same_file(value->text, file)) return true;
  EACH_CHILD(child, value) {
    if (is_an_input(child, file)) return true;
  }
  return !value->parent && is_same_file(value->source->name, file);
}

static orr_status write_forces(job *self, const char *path, double (*forces)[3]) {
  FILE *file = fopen(path, "w");
  if (!file) return workspace_fail(&self->work, ORR_BAD_INPUT, "cannot create %s: %s", path, strerror(errno));
  const int atom_count = job_system(self)->atom_count;
  for (int i = 0; i < atom_count; i++) fprintf(file, "%.9e %.9e %.9e\n", forces[i][0], forces[i][1], forces[i][2]);
  const bool had_error = ferror(file);
  if (fclose(file) == 0 && !had_error) return ORR_OK;
  return workspace_fail(&self->work, ORR_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static void print_evaluation(const orr_system *system, const sim_evaluation *result) {
  static const char *const axes[] = {"xx", "yy", "zz", "xy", "xz", "yz"};
  printf("atoms: %d\nenergy: # kJ/mol\n  total: " YAML_FLOAT "\n", system->atom_count, result->potential);
  for (int i = 0; i < result->term_count; i++)
    printf("  %s: " YAML_FLOAT "\n", result->terms[i].name, result->terms[i].value);
  if (!system->periodic) return;
  puts("pressure_tensor: # bar; the virial part");
  for (int k = 0; k < 6; k++)
    printf("  %s: " YAML_FLOAT "\n", axes[k], result->virial[k] / result->volume * ORR_BAR_PER_PRESSURE);
}

orr_status command_energy(job *self, const char *forces_path) {
  struct stat existing;
  if (forces_path && stat(forces_path, &existing) == 0 && is_an_input(self->document, &existing))
    return workspace_fail(&self->work, ORR_BAD_INPUT, "--forces would overwrite the input file %s", forces_path);
  ORR_TRY(job_setup(self));
  const orr_system *system = job_system(self);
  double(*forces)[3] =
      forces_path ? workspace_allocate(&self->work, (size_t)system->atom_count * sizeof *forces) : NULL;
  sim_evaluation result;
  ORR_TRY(job_check(self, sim_evaluate(self->sim, &result, forces)));
  if (forces) ORR_TRY(write_forces(self, forces_path, forces));
  print_evaluation(system, &result);
  return ORR_OK;
}
