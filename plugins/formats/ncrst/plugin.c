/* plugin.c: AMBER's NetCDF restarts. libnetcdf brings dozens of other libraries with it, so it is opened only when a
 * file needs it. */
#include "../amber.h"

#include <dlfcn.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <orrery/plugin.h>
#include <orrery/text.h>

#define NETCDF_FUNCTIONS(X) \
  X(nc_open_mem)            \
  X(nc_close)               \
  X(nc_strerror)            \
  X(nc_inq_attlen)          \
  X(nc_get_att_text)        \
  X(nc_get_att_double)      \
  X(nc_inq_varid)           \
  X(nc_inq_varndims)        \
  X(nc_inq_vardimid)        \
  X(nc_inq_dimlen)          \
  X(nc_get_var_double)

enum { TEXT_SIZE = 64 };

/* NetCDF fills what was never written with 1e37. */
static const double largest_value = 1e30;

typedef struct {
  orr_context *context;
  const char *path;
  int id;
#define MEMBER(name) __typeof__(name) *name;
  NETCDF_FUNCTIONS(MEMBER)
} restart;

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)path, (void)length;
  return is_netcdf(head);
}

/* The library stays loaded, as HDF5 leaves exit handlers. */
static orr_status load_library(restart *file) {
  void *library = dlopen(NETCDF_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  bool loaded = library;
#define LOAD(name) loaded = loaded && (file->name = (__typeof__(name) *)dlsym(library, #name));
  NETCDF_FUNCTIONS(LOAD)
  if (loaded) return ORR_OK;
  orr->reject(file->context, NULL,
              "%s: a NetCDF restart needs libnetcdf (%s). Install it, or convert the file to text with: cpptraj -p "
              "TOPOLOGY -y %s -x text.rst7",
              file->path, dlerror(), file->path);
  return ORR_BAD_INPUT;
}

static orr_status check(const restart *file, int result, const char *what) {
  if (result == NC_NOERR) return ORR_OK;
  /* Reading past the end of the bytes counts as an attempt to grow them. */
  orr->reject(file->context, NULL, "%s: cannot read %s: %s", file->path, what,
              result == EPERM ? "the file is cut short" : file->nc_strerror(result));
  return ORR_BAD_INPUT;
}

/* Empty if it is absent, or is not a short text. */
static void read_attribute(const restart *file, int variable, const char *name, char text[TEXT_SIZE]) {
  size_t length;
  memset(text, 0, TEXT_SIZE);
  if (file->nc_inq_attlen(file->id, variable, name, &length) == NC_NOERR && length < TEXT_SIZE)
    file->nc_get_att_text(file->id, variable, name, text);
}

static bool has_variable(const restart *file, const char *name) {
  int variable;
  return file->nc_inq_varid(file->id, name, &variable) == NC_NOERR;
}

/* With no atoms, the variable is three numbers. */
static orr_status check_shape(const restart *file, int variable, const char *name, size_t atom_count) {
  int rank, dimensions[2];
  size_t lengths[2] = {0, 0};
  ORR_TRY(check(file, file->nc_inq_varndims(file->id, variable, &rank), name));
  const int wanted = atom_count ? 2 : 1;
  if (rank == wanted) {
    ORR_TRY(check(file, file->nc_inq_vardimid(file->id, variable, dimensions), name));
    for (int k = 0; k < rank; k++)
      ORR_TRY(check(file, file->nc_inq_dimlen(file->id, dimensions[k], &lengths[k]), name));
  }
  if (lengths[wanted - 1] != 3)
    return orr->reject(file->context, NULL, "%s: expected %s to be three numbers%s", file->path, name,
                       atom_count ? " for each atom" : "");
  if (atom_count && lengths[0] != atom_count)
    return orr->reject(file->context, NULL, "%s: the file has %zu atoms, but the topology has %zu", file->path,
                       lengths[0], atom_count);
  return ORR_OK;
}

/* Reads a variable that is in `unit`, times its scale_factor and `factor`. */
static orr_status read_variable(const restart *file, const char *name, size_t atom_count, const char *unit,
                                double factor, double *values) {
  int variable;
  char stated[TEXT_SIZE];
  size_t scale_count = 0;
  double scale = 1;
  ORR_TRY(check(file, file->nc_inq_varid(file->id, name, &variable), name));
  ORR_TRY(check_shape(file, variable, name, atom_count));
  read_attribute(file, variable, "units", stated);
  if (*stated && strncasecmp(stated, unit, strlen(unit)) != 0)
    return orr->reject(file->context, NULL, "%s: expected %s in %s, but its units are '%s'", file->path, name, unit,
                       stated);
  if (file->nc_inq_attlen(file->id, variable, "scale_factor", &scale_count) == NC_NOERR)
    ORR_TRY(check(file,
                  scale_count == 1 ? file->nc_get_att_double(file->id, variable, "scale_factor", &scale) : NC_EINVAL,
                  "a scale_factor"));
  ORR_TRY(check(file, file->nc_get_var_double(file->id, variable, values), name));
  for (size_t k = 0; k < 3 * (atom_count ? atom_count : 1); k++) {
    values[k] *= scale * factor;
    if (!(fabs(values[k]) < largest_value))
      return orr->reject(file->context, NULL, "%s: entry %zu of %s is not finite, or was never written", file->path,
                         atom_count ? k / 3 + 1 : k + 1, name);
  }
  return ORR_OK;
}

static orr_status read_vectors(const restart *file, const char *name, int atom_count, const char *unit,
                               double (**vectors)[3]) {
  double *values = orr->allocate(file->context, (size_t)atom_count, sizeof **vectors);
  *vectors = (double(*)[3])values;
  return read_variable(file, name, (size_t)atom_count, unit, NM_PER_ANGSTROM, values);
}

static orr_status read_box(const restart *file, orr_system *system) {
  if (!has_variable(file, "cell_lengths"))
    return keep_topology_box(file->context, file->path, system)
               ? ORR_OK
               : orr->reject(file->context, NULL, "%s: the topology is periodic, but this file has no box", file->path);
  double cell[6] = {0};
  ORR_TRY(read_variable(file, "cell_lengths", 0, "angstrom", 1, cell));
  ORR_TRY(read_variable(file, "cell_angles", 0, "degree", 1, cell + 3));
  if (take_box(file->context, file->path, cell, system)) return ORR_OK;
  return orr->reject(file->context, NULL, "%s: " NO_VOLUME_FORMAT, file->path, cell[0], cell[1], cell[2], cell[3],
                     cell[4], cell[5]);
}

static orr_status read_state(const restart *file, orr_system *system) {
  char conventions[TEXT_SIZE];
  read_attribute(file, NC_GLOBAL, "Conventions", conventions);
  if (!strstr(conventions, "AMBERRESTART"))
    return orr->reject(file->context, NULL,
                       "%s: expected the Conventions AMBERRESTART, but found '%s'. To start from a frame of a "
                       "trajectory, write it as a restart with cpptraj",
                       file->path, conventions);
  ORR_TRY(read_vectors(file, "coordinates", system->atom_count, "angstrom", &system->position));
  if (has_variable(file, "velocities"))
    ORR_TRY(read_vectors(file, "velocities", system->atom_count, "angstrom/picosecond", &system->velocity));
  return read_box(file, system);
}

/* From a path the library would read zeros past the end of a file that is cut short, and would take some for URLs. */
static orr_status read_bytes(restart *file, const orr_text *whole, orr_system *system) {
  ORR_TRY(load_library(file));
  const size_t size = (size_t)(whole->end - whole->bytes);
  ORR_TRY(check(file, file->nc_open_mem("restart", NC_NOWRITE, size, whole->bytes, &file->id), "the NetCDF header"));
  const orr_status status = read_state(file, system);
  file->nc_close(file->id);
  return status;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  restart file = {.context = context, .path = path};
  orr_text whole;
  orr_status status = orr_text_open(&whole, context, path);
  if (status == ORR_OK) status = read_bytes(&file, &whole, system);
  orr_text_close(&whole);
  return status;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "ncrst", .summary = "Reads AMBER restarts in NetCDF (.ncrst)",
           .interface = &format);
