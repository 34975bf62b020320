/* read.c: reads the frames of a NetCDF trajectory. */
#include "nc.h"

#include <sys/mman.h>

static orr_status read_frame(const netcdf_file *file, orr_frame_source *source) {
  double time = 0, cell[6] = {0}, box[3][3] = {{0}};
  ORR_TRY(netcdf_read(file, "coordinates", NETCDF_VECTORS(source->atom_count), "angstrom", NM_PER_ANGSTROM,
                      (double *)source->position));
  if (netcdf_has(file, "time")) ORR_TRY(netcdf_read(file, "time", NETCDF_NUMBER, "picosecond", 1, &time));
  if (netcdf_has(file, "cell_lengths")) ORR_TRY(netcdf_read_cell(file, cell));
  if (cell[0] != 0 && !amber_box(cell, box)) return reject_frame(source, "the box has no volume");
  return source->take(source, time, box);
}

static orr_status read_frames(netcdf_file *file, orr_frame_source *source) {
  int dimension;
  size_t count;
  if (file->nc_inq_dimid(file->id, "frame", &dimension) != NC_NOERR)
    return orr->reject(file->context, NULL, "%s has no frames; a restart belongs under system.coordinates", file->path);
  ORR_TRY(netcdf_check(file, file->nc_inq_dimlen(file->id, dimension, &count), "the count of frames"));
  const size_t size = strlen(source->path) + 32;
  char *place = orr->allocate(file->context, size, 1);
  for (file->path = place; file->frame < count; file->frame++) {
    snprintf(place, size, "%s: frame %zu", source->path, file->frame + 1);
    ORR_TRY(read_frame(file, source));
  }
  return ORR_OK;
}

orr_status read_records(orr_frame_source *source) {
  netcdf_file file = {.context = source->context, .path = source->path, .has_frames = true};
  ORR_TRY(netcdf_load(&file, WITHOUT_NETCDF));
  const size_t size = (size_t)source->size;
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(source->stream), 0);
  if (bytes == MAP_FAILED) return reject_frame(source, strerror(errno));
  orr_status status = netcdf_open(&file, bytes, size);
  if (status == ORR_OK) {
    status = read_frames(&file, source);
    file.nc_close(file.id);
  }
  munmap(bytes, size);
  return status;
}
