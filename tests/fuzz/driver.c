/* driver.c: gives libFuzzer's inputs to the parser that FUZZ_TARGET names. See README.md. */
#include "cli/frames.h"
#include "config/fill.h"
#include "config/paths.h"
#include "config/units.h"
#include "config/yaml_io.h"
#include "lua/library.h"
#include "run/assemble.h"
#include "select/select.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static workspace lasting;
static registry plugins;
static const char *target, *input_name;
static node *run_file, *keywords;
static job *sample; /* holds the system of a target whose input is no file */

static void require(bool holds, const char *promise, const char *detail) {
  if (holds) return;
  fprintf(stderr, "broken promise: %s\n%s\n", promise, detail ? detail : "");
  abort();
}

static job *new_job(void) {
  job *made = job_create(&(job_options){.purpose = JOB_CHECK, .device = "cpu", .threads = 1, .is_quiet = true});
  made->plugins = plugins;
  return made;
}

static orr_status read_system(job *self) {
  self->document = node_copy(&self->work, run_file);
  return assemble_system(self, node_get(self->document, "system"));
}

static void require_atoms(const orr_system *system, const int32_t *atoms, int64_t count, const char *what) {
  for (int64_t k = 0; k < count; k++) require(atoms[k] < system->atom_count, "rows name atoms of the system", what);
}

/* What the rest of the program takes on trust. Some tables fill unused places with -1. */
static void check_system(const orr_system *system) {
  require(system->atom_count >= 0 && system->atom_count <= ORR_MAX_ATOMS, "the atom count is in range", NULL);
  for (int atom = 0; atom < system->atom_count; atom++) {
    for (int k = 0; k < 3; k++) require(isfinite(system->position[atom][k]), "positions are finite", NULL);
    require(system->type[atom] >= 0 && system->type[atom] < system->type_count, "types are in range", NULL);
  }
  require_atoms(system, (const int32_t *)system->bonds, 2 * system->bond_count, "bonds");
  for (const orr_table *table = system->tables; table; table = table->next)
    require_atoms(system, table->atoms, table->count * table->arity, table->form);
}

static orr_status drop_frame(job *self, const char *path, int64_t number, const orr_frame *frame) {
  (void)self, (void)path, (void)number, (void)frame;
  return ORR_OK;
}

static void write_input(const char *name, const uint8_t *bytes, size_t size) {
  remove(name); /* some file systems wait for the disk when a file is overwritten */
  FILE *file = fopen(name, "wb");
  require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "the input can be written", name);
}

static void fuzz_format(const uint8_t *bytes, size_t size) {
  write_input(input_name, bytes, size);
  job *self = new_job();
  orr_status status = read_system(self);
  if (status == ORR_OK) check_system(job_system(self));
  if (status == ORR_OK && node_get(run_file, "trajectory")) status = read_trajectory(self, input_name, drop_frame);
  node *forcefield = node_get(self->document, "forcefield");
  if (status == ORR_OK && forcefield) status = add_section(self, forcefield, ORR_FORCEFIELD, true);
  node *neighbors = node_get(self->document, "neighbors");
  if (status == ORR_OK && neighbors) status = add_section(self, neighbors, ORR_NEIGHBORS, true);
  if (status == ORR_OK && forcefield) status = job_check(self, sim_prepare(self->sim));
  require(status != ORR_FAILED, "a bad file is refused as bad input", self->work.error);
  require(status == ORR_OK || !getenv("FUZZ_SEEDS_ONLY"), "a seed is valid", self->work.error);
  job_destroy(self);
}

/* With a wrong checksum the parser would look no further. */
static void fuzz_checkpoint(uint8_t *bytes, size_t size) {
  if (size >= sizeof(uint64_t)) {
    const uint64_t digest = XXH64(bytes, size - sizeof digest, 0);
    memcpy(bytes + size - sizeof digest, &digest, sizeof digest);
  }
  fuzz_format(bytes, size);
}

/* Reads every value as every type of key, and sees that the result is printed as valid input. */
static void fill_every_way(workspace *work, const node *value) {
  static const orr_parameter any = {.unit = "nm", .may_be_none = true, .at_least = "0", .choices = "a | none"};
  for (orr_parameter row = any; value->parent && row.type <= ORR_TREE; row.type++) {
    int64_t field[3];
    fill_value(work, &row, node_copy(work, value), 0.002, field);
  }
  EACH_CHILD(child, value) fill_every_way(work, child);
}

static void print_and_read(workspace *work, const node *document) {
  char *text = NULL;
  size_t length = 0;
  FILE *file = open_memstream(&text, &length);
  const bool is_printed = tree_print(document, file);
  fclose(file);
  node *again;
  require(is_printed, "a document can be printed", NULL);
  if (length < YAML_MAX_BYTES)
    require(tree_parse(work, text, length, document->source, true, &again) == ORR_OK, "it reads back", work->error);
  free(text);
}

static void fuzz_run_file(workspace *work, const uint8_t *bytes, size_t size) {
  job *self = new_job();
  node *document;
  const tree_source *source = tree_source_new(work, "run.yaml", ".");
  if (tree_parse(&self->work, (const char *)bytes, size, source, true, &document) == ORR_OK) {
    print_and_read(work, document);
    fill_every_way(work, document);
    /* An input must not get code loaded. */
    if (!node_get(document, "plugins")) job_load(self, document);
  }
  job_destroy(self);
}

/* A fault of the Lua code would begin with a script's name, not the input's. */
static void fuzz_import(workspace *work, const uint8_t *bytes, size_t size) {
  static const char name[] = "settings";
  const char *results[2];
  node *document;
  write_input(name, bytes, size);
  if (library_call(work, "import.main", node_scalar(work, name, &tree_defaults, 0), ORR_BAD_INPUT, results) != ORR_OK) {
    require(strncmp(work->error, name, strlen(name)) == 0, "a refusal names the file", work->error);
    require(!getenv("FUZZ_SEEDS_ONLY"), "a seed is valid", work->error);
    return;
  }
  const tree_source *source = tree_source_new(work, "run.yaml", ".");
  require(tree_parse(work, results[0], strlen(results[0]), source, true, &document) == ORR_OK, "the result is YAML",
          results[0]);
}

static void fuzz_units(workspace *work, const char *text) {
  static const char *const units[] = {NULL, "nm", "kJ/mol/nm^2", "bar", "g/mL", ORR_ANY_UNIT};
  for (size_t k = 0; k < COUNT_OF(units); k++) {
    double value = 0;
    require(units_convert(work, text, units[k], &value) || isfinite(value), "a quantity is finite", text);
  }
}

static void fuzz_selection(workspace *work, const char *text) {
  const orr_system *system = job_system(sample);
  selection_evaluate(work, keywords, system, text, workspace_allocate(work, (size_t)system->atom_count));
}

/* The value in the run file that starts with "input.", or NULL. */
static const char *find_input(const node *value) {
  const char *found = value->text && strncmp(value->text, "input.", strlen("input.")) == 0 ? value->text : NULL;
  EACH_CHILD(child, value) found = found ? found : find_input(child);
  return found;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  target = getenv("FUZZ_TARGET");
  require(target, "tests/fuzz/run starts this program", NULL);
  registry_scan(&lasting, &plugins);
  if (strcmp(target, "units") == 0 || strcmp(target, "run-file") == 0 || strcmp(target, "import") == 0) return 0;
  require(tree_read(&lasting, "run.yaml", false, &run_file) == ORR_OK, "the target has a run file", lasting.error);
  input_name = find_input(run_file);
  if (input_name) return 0;
  require(strcmp(target, "selection") == 0, "run.yaml names a file input.EXTENSION", NULL);
  sample = new_job();
  require(read_system(sample) == ORR_OK, "the sample is valid", sample->work.error);
  require(selection_keywords(&lasting, &keywords) == ORR_OK, "the keywords are installed", lasting.error);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  workspace work = {0};
  char *text = memcpy(workspace_allocate(&work, size + 1), bytes, size);
  if (input_name && path_has_suffix(input_name, ".orr"))
    fuzz_checkpoint((uint8_t *)text, size);
  else if (input_name)
    fuzz_format(bytes, size);
  else if (sample)
    fuzz_selection(&work, text);
  else if (strcmp(target, "units") == 0)
    fuzz_units(&work, text);
  else if (strcmp(target, "import") == 0)
    fuzz_import(&work, bytes, size);
  else
    fuzz_run_file(&work, bytes, size);
  workspace_free(&work);
  return 0;
}
