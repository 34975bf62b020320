/* energy.c: the command `orrery energy`. */
#include "cli/cli.h"

#include "cli/frames.h"

#include <errno.h>
#include <inttypes.h>
#include <orrery/csv.h>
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

/* Says on the first frame if it and the system disagree on having a box. */
static bool takes_box(job *self, const char *path, int64_t number, const orr_frame *frame) {
  const bool has_box = frame->box[0][0] != 0 || frame->box[1][1] != 0 || frame->box[2][2] != 0;
  if (number == 1 && has_box != job_system(self)->periodic)
    journal_say(&self->talk,
                has_box ? "the system has no box, so that of %s is not used"
                        : "%s has no box: using the system's, which is right only if it did not change",
                path);
  return has_box && job_system(self)->periodic;
}

/* Files keep times as floats, whose noise is rounded off at 0.1 fs. */
static orr_status print_frame(job *self, const char *path, int64_t number, const orr_frame *frame) {
  sim_evaluation result;
  orr_status status =
      sim_set_frame(self->sim, takes_box(self, path, number, frame) ? frame->box : NULL, frame->position);
  if (status == ORR_OK) status = sim_evaluate(self->sim, &result, NULL);
  if (status != ORR_OK)
    return workspace_fail(&self->work, status, "%s: frame %" PRId64 ": %s", path, number, sim_error(self->sim));
  if (!orr_leads(self->options.network)) return ORR_OK;
  if (number == 1) {
    fputs("frame,time (ps),total (kJ/mol)", stdout);
    orr_csv_end_header(stdout, result.terms, result.term_count);
  }
  printf("%" PRId64 ",%.14g,%.12g", number, rint(frame->time * 1e4) / 1e4, result.potential);
  orr_csv_end_row(stdout, result.terms, result.term_count);
  if (!ferror(stdout)) return ORR_OK;
  return workspace_fail(&self->work, ORR_FAILED, "cannot write to standard output: %s", strerror(errno));
}

static orr_status evaluate_input(job *self, const char *forces_path) {
  struct stat existing;
  if (forces_path && stat(forces_path, &existing) == 0 && is_an_input(self->document, &existing))
    return workspace_fail(&self->work, ORR_BAD_INPUT, "--forces would overwrite the input file %s", forces_path);
  ORR_TRY(job_setup(self));
  const orr_system *system = job_system(self);
  double(*forces)[3] =
      forces_path ? workspace_allocate(&self->work, (size_t)system->atom_count * sizeof *forces) : NULL;
  sim_evaluation result;
  ORR_TRY(job_check(self, sim_evaluate(self->sim, &result, forces)));
  if (!orr_leads(self->options.network)) return ORR_OK;
  if (forces) ORR_TRY(write_forces(self, forces_path, forces));
  print_evaluation(system, &result);
  return ORR_OK;
}

orr_status command_energy(job *self, const command_line *line) {
  if (!line->trajectory) return evaluate_input(self, line->forces);
  if (line->forces) return workspace_fail(&self->work, ORR_BAD_INPUT, "give either --forces or --trajectory");
  ORR_TRY(job_setup(self));
  return read_trajectory(self, line->trajectory, print_frame);
}
