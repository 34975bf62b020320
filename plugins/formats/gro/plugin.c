/* plugin.c: the GROMACS coordinate format. */
#include "frame.h"

#include <orrery/plugin.h>

static bool recognizes(const char *path, const char *head, size_t length) {
  if (orr_has_extension(path, ".gro")) return true;
  orr_text text = {.next = head, .end = head + length};
  while (text.number < 3)
    if (!orr_text_next(&text)) return false;
  return text.length >= 44 && !memchr(text.line, '.', 24) && text.line[24] == '.' && text.line[32] == '.' &&
         text.line[40] == '.';
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  return read_gro(context, path, system);
}

static const orr_format format = {
    .role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file, .names_atoms = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "gro", .summary = "Reads GROMACS coordinates and velocities (.gro)",
           .interface = &format);
