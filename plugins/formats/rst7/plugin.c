/* plugin.c: AMBER's text coordinates and restarts: a title, the atom count, positions, then perhaps velocities and a
 * box, as six numbers of twelve columns to a line. */
#include "../amber.h"
#include "../columns.h"

#include <orrery/plugin.h>
#include <orrery/text.h>

enum { WIDTH = 12, PER_LINE = 6, POINT_COLUMN = 4 };

static bool recognizes(const char *path, const char *head, size_t length) {
  if (is_netcdf(head)) return false;
  if (orr_has_extension(path, ".rst7") || orr_has_extension(path, ".inpcrd")) return true;
  orr_text text = {.next = head, .end = head + length};
  while (text.number < 3)
    if (!orr_text_next(&text)) return false;
  return text.length >= (size_t)3 * WIDTH && text.line[POINT_COLUMN] == '.' && text.line[WIDTH + POINT_COLUMN] == '.';
}

/* The time and the replica temperature that may follow the count are not used. */
static orr_status read_heading(orr_text *text, const orr_system *system) {
  while (text->number < 2)
    if (!orr_text_next(text)) return orr_text_reject(text, "the file ends before the atom count on its second line");
  char line[ORR_MAX_FIELD_WIDTH + 1], *rest;
  orr_text_field(text, 0, ORR_MAX_FIELD_WIDTH, line);
  const long long count = strtoll(line, &rest, 10);
  if (rest == line || (*rest && *rest != ' '))
    return orr_text_reject(text, "expected the atom count, but found '%s'", line);
  if (count != system->atom_count)
    return orr_text_reject(text, "the file has %lld atoms, but the topology has %d", count, system->atom_count);
  return ORR_OK;
}

static orr_status read_line(const orr_text *text, size_t count, double *values) {
  for (size_t k = 0; k < count; k++) ORR_TRY(orr_text_real(text, k * WIDTH, WIDTH, &values[k]));
  if (text->length > count * WIDTH) return orr_text_reject(text, "expected the line to end after %zu numbers", count);
  return ORR_OK;
}

/* `unit` is the file's unit in ours. */
static orr_status read_vectors(orr_text *text, const char *what, int atom_count, double unit, double (**vectors)[3]) {
  *vectors = orr->allocate(text->context, (size_t)atom_count, sizeof **vectors);
  for (int atom = 0; atom < atom_count; atom += 2) {
    if (!orr_text_next_filled(text))
      return orr_text_reject(text, "the file is cut short: it has the %s of %d atoms out of %d", what, atom,
                             atom_count);
    const size_t count = atom + 1 < atom_count ? PER_LINE : 3;
    double values[PER_LINE];
    ORR_TRY(read_line(text, count, values));
    for (size_t k = 0; k < count; k++) (*vectors)[(size_t)atom + k / 3][k % 3] = unit * values[k];
  }
  return ORR_OK;
}

/* A single line after the positions is the box, unless it could be all the velocities and the topology has no box. */
static bool velocities_follow(orr_text text, const orr_system *system) {
  if (!orr_text_next_filled(&text)) return false;
  const bool fits = system->atom_count <= 2 && text.length == (size_t)system->atom_count * 3 * WIDTH;
  return orr_text_next_filled(&text) || (fits && !system->periodic);
}

static orr_status read_box(orr_text *text, orr_system *system) {
  /* Old files leave out right angles. */
  const bool tilted = system->periodic && (system->box[0][0] == 0 || system->box[1][0] != 0);
  double cell[6] = {0, 0, 0, 90, 90, 90};
  ORR_TRY(read_line(text, text->length == (size_t)3 * WIDTH && !tilted ? 3 : 6, cell));
  if (!take_box(text->context, text->path, cell, system))
    return orr_text_reject(text, NO_VOLUME_FORMAT, cell[0], cell[1], cell[2], cell[3], cell[4], cell[5]);
  if (orr_text_next_filled(text))
    return orr_text_reject(text, "expected the file to end after the box. It may hold only one frame");
  return ORR_OK;
}

static orr_status read_state(orr_text *text, orr_system *system) {
  ORR_TRY(read_heading(text, system));
  ORR_TRY(read_vectors(text, "positions", system->atom_count, NM_PER_ANGSTROM, &system->position));
  if (velocities_follow(*text, system))
    ORR_TRY(read_vectors(text, "velocities", system->atom_count, AMBER_VELOCITY_UNIT, &system->velocity));
  if (orr_text_next_filled(text)) return read_box(text, system);
  if (keep_topology_box(text->context, text->path, system)) return ORR_OK;
  return orr_text_reject(text, "the topology is periodic, but this file ends without a box: is it cut short?");
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  orr_text text;
  orr_status status = open_columns(&text, context, path);
  if (status == ORR_OK) status = read_state(&text, system);
  orr_text_close(&text);
  return status;
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "rst7",
           .summary = "Reads AMBER coordinates and restarts as text (.rst7, .inpcrd)", .interface = &format);
