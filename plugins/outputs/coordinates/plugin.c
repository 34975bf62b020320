/* plugin.c: the final positions, velocities and box, as an AMBER text restart. */
#include "../../formats/amber.h"
#include "../output_file.h"

#include <limits.h>
#include <orrery/text.h>
#include <unistd.h>

enum { WIDTH = 12, DECIMALS = 7, PER_LINE = 6 };

typedef struct {
  const char *name;
} coordinates;

static const orr_parameter parameters[] = {{"file", ORR_OUTPUT_FILE, offsetof(coordinates, name),
                                            .fallback = "final.rst7",
                                            .help = "The file to write; its name must end in .rst7, .rst or .inpcrd"},
                                           {0}};

static orr_status verify(void *instance, orr_context *context) {
  const char *name = ((const coordinates *)instance)->name;
  if (orr_has_extension(name, ".rst7") || orr_has_extension(name, ".rst") || orr_has_extension(name, ".inpcrd"))
    return ORR_OK;
  return orr->reject(context, "file", "the format of %s is not supported yet: use a name that ends in .rst7", name);
}

static int64_t period(const void *self) {
  (void)self;
  return 0;
}

typedef struct {
  orr_context *context;
  output_file file;
  bool shortened; /* some number lost decimals */
} restart;

/* A number too wide for its field gives up decimals: Fortran follows the point that it finds. */
static orr_status write_number(restart *out, double value) {
  char field[WIDTH + 1];
  for (int decimals = DECIMALS; decimals > 0 && isfinite(value); decimals--) {
    if (snprintf(field, sizeof field, "%*.*f", WIDTH, decimals, value) == WIDTH) {
      fputs(field, out->file.stream);
      return ORR_OK;
    }
    out->shortened = true;
  }
  return orr->fail(out->context, "cannot write %s: the value %g does not fit the format", out->file.path, value);
}

static orr_status write_vectors(restart *out, const double (*vectors)[3], int count, double scale) {
  const int64_t numbers = 3 * (int64_t)count;
  for (int64_t k = 0; k < numbers; k++) {
    ORR_TRY(write_number(out, scale * vectors[k / 3][k % 3]));
    if ((k + 1) % PER_LINE == 0 || k + 1 == numbers) fputc('\n', out->file.stream);
  }
  return ORR_OK;
}

static orr_status write_box(restart *out, const double box[3][3]) {
  const unit_cell cell = unit_cell_of(box);
  double line[2][3];
  for (int k = 0; k < 3; k++) {
    line[0][k] = cell.lengths[k];
    line[1][k] = acos(cell.cosines[k]) * 180 / ORR_PI;
  }
  return write_vectors(out, line, 2, 1);
}

static orr_status write_contents(restart *out, const orr_frame *frame) {
  const orr_system *system = orr->system(out->context);
  fprintf(out->file.stream, "Written by Orrery at step %lld\n%5d%15.7E\n", (long long)frame->step, system->atom_count,
          frame->time);
  ORR_TRY(write_vectors(out, frame->position, system->atom_count, ANGSTROMS_PER_NM));
  if (frame->velocity) ORR_TRY(write_vectors(out, frame->velocity, system->atom_count, 1 / AMBER_VELOCITY_UNIT));
  if (system->periodic) ORR_TRY(write_box(out, frame->box));
  ORR_TRY(output_flush(&out->file, out->context));
  if (fsync(fileno(out->file.stream))) return output_failed(&out->file, out->context);
  return output_close(&out->file, out->context);
}

/* The file gets its name only when it is whole and on the disk. */
static orr_status write_restart(void *self, orr_context *context, const orr_frame *frame) {
  const char *path = orr->output_path(context, ((const coordinates *)self)->name);
  char temporary[PATH_MAX + sizeof ".partial"];
  snprintf(temporary, sizeof temporary, "%s.partial", path);
  restart out = {.context = context};
  ORR_TRY(output_open(&out.file, context, temporary));
  if (write_contents(&out, frame) != ORR_OK) {
    output_release(&out.file);
    remove(temporary);
    return ORR_FAILED;
  }
  if (rename(temporary, path))
    return orr->fail(context, "cannot rename %s to %s: %s", temporary, path, strerror(errno));
  if (out.shortened) orr->note(context, "%s: values outside -999 to 9999 have fewer than %d decimals", path, DECIMALS);
  return ORR_OK;
}

static orr_status finish(void *self, orr_context *context) {
  (void)self, (void)context;
  return ORR_OK;
}

static const orr_output output = {ORR_WANTS_POSITIONS | ORR_WANTS_VELOCITIES, period, write_restart, .finish = finish};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "coordinates",
           .summary = "Writes the final positions, velocities and box as an AMBER restart", .parameters = parameters,
           .size = sizeof(coordinates), .interface = &output, .verify = verify);
