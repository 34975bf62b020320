/* plugin.c: stands in for a coordinate file, since a LAMMPS data file holds its own positions. */
#include <orrery/plugin.h>

static const orr_parameter keys[] = {{"units", ORR_TEXT, 0, .help = "As for the plugin lammps"}, {0}};

static orr_status keep_positions(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self, (void)path;
  return system->position ? ORR_OK : orr->reject(context, "units", "this key is only for a LAMMPS data file");
}

static const orr_format format = {.role = ORR_COORDINATE_FILE, .read = keep_positions};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "lammps-coordinates", .summary = "Takes the positions of a LAMMPS data file",
           .parameters = keys, .size = sizeof(const char *), .interface = &format);
