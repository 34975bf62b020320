/* read.c: reads DCD in either byte order. */
#include "../amber.h"
#include "dcd.h"

typedef struct {
  orr_frame_source *source;
  bool is_swapped;
  dcd_control control;
} dcd_file;

static void swap_words(const dcd_file *file, void *words, size_t size, size_t width) {
  for (unsigned char *word = words; file->is_swapped && word < (unsigned char *)words + size; word += width)
    for (size_t k = 0; k < width / 2; k++) {
      const unsigned char byte = word[k];
      word[k] = word[width - 1 - k], word[width - 1 - k] = byte;
    }
}

static orr_status read_marker(const dcd_file *file, uint32_t *marker) {
  ORR_TRY(read_bytes(file->source, marker, sizeof *marker));
  swap_words(file, marker, sizeof *marker, sizeof *marker);
  return ORR_OK;
}

static orr_status expect_marker(const dcd_file *file, size_t size) {
  uint32_t marker;
  ORR_TRY(read_marker(file, &marker));
  return marker == size ? ORR_OK : reject_frame(file->source, "a record has the wrong length: the file is damaged");
}

static orr_status read_record(const dcd_file *file, void *words, size_t size, size_t width) {
  ORR_TRY(expect_marker(file, size));
  ORR_TRY(read_bytes(file->source, words, size));
  swap_words(file, words, size, width);
  return expect_marker(file, size);
}

static orr_status skip_record(const dcd_file *file) {
  uint32_t size;
  ORR_TRY(read_marker(file, &size));
  if (fseeko(file->source->stream, size, SEEK_CUR)) return reject_frame(file->source, strerror(errno));
  return expect_marker(file, size);
}

static orr_status read_header(dcd_file *file) {
  const orr_frame_source *source = file->source;
  dcd_control *control = &file->control;
  uint32_t marker;
  ORR_TRY(read_marker(file, &marker));
  file->is_swapped = marker != sizeof *control;
  rewind(source->stream);
  ORR_TRY(read_record(file, control, sizeof *control, 4));
  const char *unread = !control->version               ? "X-PLOR's header"
                       : control->fixed_atoms          ? "fixed atoms"
                       : control->has_fourth_dimension ? "a fourth dimension"
                       : control->has_charges          ? "fluctuating charges"
                                                       : NULL;
  if (unread) return orr->reject(source->context, NULL, "%s: DCD files with %s are not read", source->path, unread);
  int32_t atom_count;
  ORR_TRY(skip_record(file));
  ORR_TRY(read_record(file, &atom_count, sizeof atom_count, sizeof atom_count));
  return check_atom_count(source, atom_count);
}

/* The angles are cosines or degrees. A shape matrix, whose atoms are turned, cannot be told from those, and agrees with
 * them only for right angles. */
static orr_status read_box(const dcd_file *file, double box[3][3]) {
  double record[6], cell[6], largest = 0;
  ORR_TRY(read_record(file, record, sizeof record, sizeof *record));
  for (int k = 0; k < 6; k++) cell[k] = record[cell_places[k]];
  if (cell[0] == 0) return ORR_OK;
  for (int k = 3; k < 6; k++) largest = fmax(largest, fabs(cell[k]));
  if (file->control.version > NAMD_VERSION && largest > 1e-6 && !(cell[3] == 90 && cell[4] == 90 && cell[5] == 90))
    return reject_frame(file->source,
                        "this version of DCD may hold a skewed box as CHARMM's shape matrix, which is not "
                        "read; convert the file to NetCDF");
  for (int k = 3; k < 6 && largest <= 1; k++) cell[k] = degrees_of_cosine(cell[k]);
  /* In this version cpptraj writes the three lengths, then the three angles in degrees. */
  const bool is_in_order = largest > 1 && file->control.version == PLAIN_VERSION;
  return amber_box(is_in_order ? record : cell, box) ? ORR_OK : reject_frame(file->source, "the box has no volume");
}

orr_status dcd_read(orr_frame_source *source) {
  dcd_file file = {.source = source};
  const dcd_control *control = &file.control;
  const size_t count = (size_t)source->atom_count;
  ORR_TRY(read_header(&file));
  float *axis = orr->allocate(source->context, count, sizeof *axis);
  while (has_more(source) || source->frame_count < control->frame_count) {
    double box[3][3] = {{0}};
    if (control->has_cell) ORR_TRY(read_box(&file, box));
    for (int k = 0; k < 3; k++) {
      ORR_TRY(read_record(&file, axis, count * sizeof *axis, sizeof *axis));
      for (size_t atom = 0; atom < count; atom++) source->position[atom][k] = NM_PER_ANGSTROM * axis[atom];
    }
    const double step = control->first_step + (double)source->frame_count * control->interval;
    ORR_TRY(source->take(source, step * control->timestep * PS_PER_TIME_UNIT, box));
  }
  return ORR_OK;
}
