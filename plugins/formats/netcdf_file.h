/* netcdf_file.h: AMBER's NetCDF files. libnetcdf brings dozens of other libraries with it, so it is opened only when a
 * file needs it. */
#ifndef FORMATS_NETCDF_FILE_H
#define FORMATS_NETCDF_FILE_H

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <orrery/plugin.h>
#include <string.h>

#define NETCDF_FUNCTIONS(X) \
  X(nc_open_mem)            \
  X(nc_create)              \
  X(nc_close)               \
  X(nc_strerror)            \
  X(nc_inq_attlen)          \
  X(nc_get_att_text)        \
  X(nc_get_att_double)      \
  X(nc_inq_varid)           \
  X(nc_inq_varndims)        \
  X(nc_inq_vardimid)        \
  X(nc_inq_dimid)           \
  X(nc_inq_dimlen)          \
  X(nc_get_vara_double)     \
  X(nc_def_dim)             \
  X(nc_def_var)             \
  X(nc_put_att_text)        \
  X(nc_put_att_double)      \
  X(nc_enddef)              \
  X(nc_put_var_text)

enum { NETCDF_TEXT_SIZE = 64 };

typedef struct {
  orr_context *context;
  const char *path;
  int id;
  bool has_frames; /* each variable then has one more dimension, which is read at `frame` */
  size_t frame;
#define NETCDF_MEMBER(name) __typeof__(name) *name;
  NETCDF_FUNCTIONS(NETCDF_MEMBER)
} netcdf_file;

/* `instead` says what to do without it. The library stays loaded, as HDF5 leaves exit handlers. */
static inline orr_status netcdf_load(netcdf_file *file, const char *instead) {
  void *library = dlopen(NETCDF_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  bool loaded = library;
#define NETCDF_LOAD(name) loaded = loaded && (file->name = (__typeof__(name) *)dlsym(library, #name));
  NETCDF_FUNCTIONS(NETCDF_LOAD)
  if (loaded) return ORR_OK;
  orr->reject(file->context, NULL, "%s: a NetCDF file needs libnetcdf (%s). Install it, or %s", file->path, dlerror(),
              instead);
  return ORR_BAD_INPUT;
}

static inline orr_status netcdf_check(const netcdf_file *file, int result, const char *what) {
  if (result == NC_NOERR) return ORR_OK;
  /* Reading past the end of the bytes counts as an attempt to grow them. */
  orr->reject(file->context, NULL, "%s: cannot read %s: %s", file->path, what,
              result == EPERM ? "the file is cut short" : file->nc_strerror(result));
  return ORR_BAD_INPUT;
}

/* From a path the library would read zeros past the end of a file that is cut short, and would take some for URLs. */
static inline orr_status netcdf_open(netcdf_file *file, void *bytes, size_t size) {
  return netcdf_check(file, file->nc_open_mem("file", NC_NOWRITE, size, bytes, &file->id), "the NetCDF header");
}

/* Empty if it is absent, or is not a short text. */
static inline void netcdf_attribute(const netcdf_file *file, int variable, const char *name,
                                    char text[NETCDF_TEXT_SIZE]) {
  size_t length;
  memset(text, 0, NETCDF_TEXT_SIZE);
  if (file->nc_inq_attlen(file->id, variable, name, &length) == NC_NOERR && length < NETCDF_TEXT_SIZE)
    file->nc_get_att_text(file->id, variable, name, text);
}

static inline bool netcdf_has(const netcdf_file *file, const char *name) {
  int variable;
  return file->nc_inq_varid(file->id, name, &variable) == NC_NOERR;
}

/* A variable's shape in one frame: one number, three, or three for each atom. */
typedef struct {
  int rank;
  size_t lengths[2];
} netcdf_shape;

#define NETCDF_NUMBER ((netcdf_shape){0, {1, 1}})
#define NETCDF_TRIPLE ((netcdf_shape){1, {3, 1}})
#define NETCDF_VECTORS(atom_count) ((netcdf_shape){2, {(size_t)(atom_count), 3}})

static inline orr_status netcdf_check_shape(const netcdf_file *file, int variable, const char *name,
                                            netcdf_shape shape) {
  static const char *const words[] = {"a number", "three numbers", "three numbers for each atom"};
  int rank, dimensions[3];
  size_t lengths[2] = {1, 1};
  ORR_TRY(netcdf_check(file, file->nc_inq_varndims(file->id, variable, &rank), name));
  const bool has_rank = rank == shape.rank + file->has_frames;
  if (has_rank) ORR_TRY(netcdf_check(file, file->nc_inq_vardimid(file->id, variable, dimensions), name));
  for (int k = 0; has_rank && k < shape.rank; k++)
    ORR_TRY(netcdf_check(file, file->nc_inq_dimlen(file->id, dimensions[file->has_frames + k], &lengths[k]), name));
  if (!has_rank || (shape.rank && lengths[shape.rank - 1] != 3))
    return orr->reject(file->context, NULL, "%s: expected %s to be %s", file->path, name, words[shape.rank]);
  if (lengths[0] != shape.lengths[0])
    return orr->reject(file->context, NULL, "%s: the file has %zu atoms, but the topology has %zu", file->path,
                       lengths[0], shape.lengths[0]);
  return ORR_OK;
}

/* Reads a variable that is in `unit`, times its scale_factor and `factor`. */
static inline orr_status netcdf_read(const netcdf_file *file, const char *name, netcdf_shape shape, const char *unit,
                                     double factor, double *values) {
  static const double largest_value = 1e30; /* NetCDF fills what was never written with 1e37 */
  int variable;
  char stated[NETCDF_TEXT_SIZE];
  size_t scale_count = 0;
  double scale = 1;
  ORR_TRY(netcdf_check(file, file->nc_inq_varid(file->id, name, &variable), name));
  ORR_TRY(netcdf_check_shape(file, variable, name, shape));
  netcdf_attribute(file, variable, "units", stated);
  if (*stated && strncasecmp(stated, unit, strlen(unit)) != 0)
    return orr->reject(file->context, NULL, "%s: expected %s in %s, but its units are '%s'", file->path, name, unit,
                       stated);
  if (file->nc_inq_attlen(file->id, variable, "scale_factor", &scale_count) == NC_NOERR)
    ORR_TRY(netcdf_check(
        file, scale_count == 1 ? file->nc_get_att_double(file->id, variable, "scale_factor", &scale) : NC_EINVAL,
        "a scale_factor"));
  const size_t starts[] = {file->frame, 0, 0}, counts[] = {1, shape.lengths[0], shape.lengths[1]};
  const int first = !file->has_frames;
  ORR_TRY(
      netcdf_check(file, file->nc_get_vara_double(file->id, variable, starts + first, counts + first, values), name));
  for (size_t k = 0; k < shape.lengths[0] * shape.lengths[1]; k++) {
    values[k] *= scale * factor;
    if (!(fabs(values[k]) < largest_value))
      return orr->reject(file->context, NULL, "%s: entry %zu of %s is not finite, or was never written", file->path,
                         k / shape.lengths[1] + 1, name);
  }
  return ORR_OK;
}

/* As amber_box takes it. */
static inline orr_status netcdf_read_cell(const netcdf_file *file, double cell[6]) {
  ORR_TRY(netcdf_read(file, "cell_lengths", NETCDF_TRIPLE, "angstrom", 1, cell));
  return netcdf_read(file, "cell_angles", NETCDF_TRIPLE, "degree", 1, cell + 3);
}

#endif
