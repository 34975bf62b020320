/* write.c: libnetcdf lays out a trajectory of no frames. It cannot write to the run's stream, so the frames are added
 * here: a record is each variable's big-endian numbers, in the order of their definition. */
#include "../unit_cell.h"
#include "nc.h"

#include <sys/mman.h>
#include <unistd.h>

enum { RECORD_COUNT_OFFSET = 4 };

typedef struct {
  netcdf_file file;
  int error; /* the first */
} layout;

static void check(layout *out, int result) {
  if (!out->error) out->error = result;
}

static int add_dimension(layout *out, const char *name, size_t length) {
  int dimension = 0;
  check(out, out->file.nc_def_dim(out->file.id, name, length, &dimension));
  return dimension;
}

static void add_text(layout *out, int variable, const char *name, const char *text) {
  check(out, out->file.nc_put_att_text(out->file.id, variable, name, strlen(text), text));
}

static int add_variable(layout *out, const char *name, nc_type type, int rank, const int *shape, const char *unit) {
  int variable = 0;
  check(out, out->file.nc_def_var(out->file.id, name, type, rank, shape, &variable));
  if (unit) add_text(out, variable, "units", unit);
  return variable;
}

static void add_labels(layout *out, const char *name, const char *labels) {
  int variable = 0;
  check(out, out->file.nc_inq_varid(out->file.id, name, &variable));
  check(out, out->file.nc_put_var_text(out->file.id, variable, labels));
}

static void define_cell(layout *out, int frame) {
  const int lengths = add_dimension(out, "cell_spatial", 3), angles = add_dimension(out, "cell_angular", 3);
  add_variable(out, "cell_spatial", NC_CHAR, 1, &lengths, NULL);
  add_variable(out, "cell_angular", NC_CHAR, 2, (int[]){angles, add_dimension(out, "label", 5)}, NULL);
  add_variable(out, "cell_lengths", NC_DOUBLE, 2, (int[]){frame, lengths}, "angstrom");
  add_variable(out, "cell_angles", NC_DOUBLE, 2, (int[]){frame, angles}, "degree");
}

/* The time is a double, as a float cannot tell picoseconds apart after 17 microseconds. */
static void define(layout *out, const orr_frame_sink *sink) {
  add_text(out, NC_GLOBAL, "Conventions", "AMBER");
  add_text(out, NC_GLOBAL, "ConventionVersion", "1.0");
  add_text(out, NC_GLOBAL, "program", "Orrery");
  add_text(out, NC_GLOBAL, "programVersion", ORRERY_VERSION);
  const int frame = add_dimension(out, "frame", NC_UNLIMITED), axis = add_dimension(out, "spatial", 3);
  const int vectors[] = {frame, add_dimension(out, "atom", (size_t)sink->atom_count), axis};
  add_variable(out, "spatial", NC_CHAR, 1, &axis, NULL);
  add_variable(out, "time", NC_DOUBLE, 1, &frame, "picosecond");
  if (sink->periodic) define_cell(out, frame);
  add_variable(out, "coordinates", NC_FLOAT, 3, vectors, "angstrom");
  if (sink->holds & ORR_WANTS_VELOCITIES) {
    const int variable = add_variable(out, "velocities", NC_FLOAT, 3, vectors, "angstrom/picosecond");
    const double scale = AMBER_VELOCITY_UNIT / NM_PER_ANGSTROM;
    check(out, out->file.nc_put_att_double(out->file.id, variable, "scale_factor", NC_DOUBLE, 1, &scale));
  }
  if (sink->holds & ORR_WANTS_FORCES) add_variable(out, "forces", NC_FLOAT, 3, vectors, "kilocalorie/mole/angstrom");
  check(out, out->file.nc_enddef(out->file.id));
  add_labels(out, "spatial", "xyz");
  if (sink->periodic) add_labels(out, "cell_spatial", "abc"), add_labels(out, "cell_angular", "alphabeta gamma");
}

static orr_status write_header(const orr_frame_sink *sink) {
  layout out = {.file = {.context = sink->context, .path = sink->path}};
  ORR_TRY(netcdf_load(&out.file, WITHOUT_NETCDF));
  const int memory = memfd_create("header", MFD_CLOEXEC);
  if (memory < 0) return orr->fail(sink->context, "cannot write %s: %s", sink->path, strerror(errno));
  char path[32], header[4096];
  snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
  check(&out, out.file.nc_create(path, NC_64BIT_OFFSET, &out.file.id));
  if (!out.error) {
    define(&out, sink);
    check(&out, out.file.nc_close(out.file.id));
  }
  const ssize_t size = read(memory, header, sizeof header);
  close(memory);
  if (size <= 0 || size == sizeof header) check(&out, NC_EIO);
  if (out.error) return orr->fail(sink->context, "cannot write %s: %s", sink->path, out.file.nc_strerror(out.error));
  fwrite(header, 1, (size_t)size, sink->stream);
  return ORR_OK;
}

orr_status verify_sink(const orr_frame_sink *sink) {
  return netcdf_load(&(netcdf_file){.context = sink->context, .path = sink->path}, WITHOUT_NETCDF);
}

static void write_vectors(const orr_frame_sink *sink, const double (*vectors)[3], double scale) {
  put_big_vectors(sink->scratch, vectors, sink->atom_count, scale);
  fwrite(sink->scratch, sizeof(float[3]), (size_t)sink->atom_count, sink->stream);
}

orr_status append_record(orr_frame_sink *sink, const orr_frame *frame) {
  if (!sink->frame_count) ORR_TRY(write_header(sink));
  unsigned char head[7 * sizeof(double)], *at = put_big_double(head, frame->time);
  if (sink->periodic) {
    const unit_cell cell = unit_cell_of(frame->box);
    for (int k = 0; k < 3; k++) at = put_big_double(at, cell.lengths[k]);
    for (int k = 0; k < 3; k++) at = put_big_double(at, cell.degrees[k]);
  }
  fwrite(head, 1, (size_t)(at - head), sink->stream);
  if (!sink->scratch) sink->scratch = orr->allocate(sink->context, (size_t)sink->atom_count, sizeof(float[3]));
  write_vectors(sink, frame->position, ANGSTROMS_PER_NM);
  if (sink->holds & ORR_WANTS_VELOCITIES) write_vectors(sink, frame->velocity, 1 / AMBER_VELOCITY_UNIT);
  if (sink->holds & ORR_WANTS_FORCES) write_vectors(sink, frame->force, NM_PER_ANGSTROM / KJ_PER_KCAL);
  return ORR_OK;
}

void count_records(const orr_frame_sink *sink) {
  unsigned char start[RECORD_COUNT_OFFSET + 4] = {'C', 'D', 'F', NC_FORMAT_64BIT_OFFSET};
  put_big_word(start + RECORD_COUNT_OFFSET, (uint32_t)sink->frame_count);
  fwrite(start, 1, sizeof start, sink->stream);
}
