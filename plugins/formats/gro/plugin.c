/* plugin.c: the GROMACS coordinate format. */
#include "frame.h"

#include <orrery/plugin.h>

static bool recognizes(const char *path, const char *head, size_t length) {
  if (orr_has_extension(path, ".gro")) return true;
  orr_text text = {.next = head, .end = head + length};
  while (text.number < 3)
    if (!orr_text_next(&text)) return false;
  /* The third line has its first decimal point in column 25, and two more at equal steps. */
  enum { POINT = 24 };
  if (memchr(text.line, '.', text.length) != text.line + POINT) return false;
  const char *second = memchr(text.line + POINT + 1, '.', text.length - POINT - 1);
  const size_t third = second ? 2 * (size_t)(second - text.line) - POINT : text.length;
  return third < text.length && text.line[third] == '.';
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  return read_gro(context, path, system);
}

static const orr_format format = {
    .role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file, .names_atoms = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "gro", .summary = "Reads GROMACS coordinates and velocities (.gro)",
           .interface = &format);
