/* plugin.c: AMBER's NetCDF restarts. */
#include "../amber.h"
#include "../netcdf_file.h"

#include <orrery/text.h>

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)path, (void)length;
  return is_netcdf(head);
}

static orr_status read_vectors(const netcdf_file *file, const char *name, int atom_count, const char *unit,
                               double (**vectors)[3]) {
  double *values = orr->allocate(file->context, (size_t)atom_count, sizeof **vectors);
  *vectors = (double(*)[3])values;
  return netcdf_read(file, name, NETCDF_VECTORS(atom_count), unit, NM_PER_ANGSTROM, values);
}

static orr_status read_box(const netcdf_file *file, orr_system *system) {
  if (!netcdf_has(file, "cell_lengths"))
    return keep_topology_box(file->context, file->path, system)
               ? ORR_OK
               : orr->reject(file->context, NULL, "%s: the topology is periodic, but this file has no box", file->path);
  double cell[6] = {0};
  ORR_TRY(netcdf_read_cell(file, cell));
  if (take_box(file->context, file->path, cell, system)) return ORR_OK;
  return orr->reject(file->context, NULL, "%s: " NO_VOLUME_FORMAT, file->path, cell[0], cell[1], cell[2], cell[3],
                     cell[4], cell[5]);
}

static orr_status read_state(const netcdf_file *file, orr_system *system) {
  char conventions[NETCDF_TEXT_SIZE];
  netcdf_attribute(file, NC_GLOBAL, "Conventions", conventions);
  if (!strstr(conventions, "AMBERRESTART"))
    return orr->reject(file->context, NULL,
                       "%s: expected the Conventions AMBERRESTART, but found '%s'. To start from a frame of a "
                       "trajectory, write it as a restart with cpptraj",
                       file->path, conventions);
  ORR_TRY(read_vectors(file, "coordinates", system->atom_count, "angstrom", &system->position));
  if (netcdf_has(file, "velocities"))
    ORR_TRY(read_vectors(file, "velocities", system->atom_count, "angstrom/picosecond", &system->velocity));
  return read_box(file, system);
}

static orr_status read_bytes(netcdf_file *file, const orr_text *whole, orr_system *system) {
  ORR_TRY(netcdf_load(file, "convert the file to text with: cpptraj -p TOPOLOGY -y FILE -x text.rst7"));
  ORR_TRY(netcdf_open(file, whole->bytes, (size_t)(whole->end - whole->bytes)));
  const orr_status status = read_state(file, system);
  file->nc_close(file->id);
  return status;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  netcdf_file file = {.context = context, .path = path};
  orr_text whole;
  orr_status status = orr_text_open(&whole, context, path);
  if (status == ORR_OK) status = read_bytes(&file, &whole, system);
  orr_text_close(&whole);
  return status;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "ncrst", .summary = "Reads AMBER restarts in NetCDF (.ncrst)",
           .interface = &format);
