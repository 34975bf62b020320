/* plugin.c: the AMBER topology format, prmtop or parm7. */
#include "prmtop.h"

#include <orrery/plugin.h>

#define OCTAHEDRON_ANGLE 109.47122063449069 /* degrees: arccos(-1/3) */

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)length;
  head = orr_text_start(head);
  head += strspn(head, " \r\n");
  return !strncmp(head, "%VERSION", 8) || !strncmp(head, "%FLAG", 5) || orr_has_extension(path, ".prmtop") ||
         orr_has_extension(path, ".parm7");
}

/* The file keeps one angle, which fixes only a rectangular box or a truncated octahedron. Any other periodic system
 * keeps a box of zeros, for the coordinate file to replace. */
static orr_status read_box(prmtop *file, orr_system *system) {
  system->periodic = file->pointers[IFBOX] > 0;
  if (!system->periodic) return ORR_OK;
  const double *values;
  ORR_TRY(prmtop_reals(file, "BOX_DIMENSIONS", 4, &values));
  const bool rectangular = values[0] == 90 && file->pointers[IFBOX] == 1;
  if (!rectangular && fabs(values[0] - OCTAHEDRON_ANGLE) > 0.01) return ORR_OK;
  const double angle = rectangular ? 90 : OCTAHEDRON_ANGLE;
  amber_box((double[]){values[1], values[2], values[3], angle, angle, angle}, system->box);
  return ORR_OK;
}

static orr_status read_system(prmtop *file, orr_system *system) {
  ORR_TRY(prmtop_read_pointers(file));
  ORR_TRY(prmtop_check_ending(file));
  ORR_TRY(prmtop_read_atoms(file, system));
  ORR_TRY(prmtop_read_bonds(file, system));
  ORR_TRY(prmtop_read_elements(file, system));
  ORR_TRY(prmtop_read_extra_points(file, system));
  ORR_TRY(prmtop_read_lennard_jones(file, system));
  ORR_TRY(prmtop_read_exclusions(file, system));
  ORR_TRY(prmtop_read_angles_and_dihedrals(file, system));
  ORR_TRY(prmtop_read_corrections(file, system));
  system->preset = file->is_chamber ? "charmm36" : "amber";
  return read_box(file, system);
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  prmtop file = {0};
  orr_status status = prmtop_open(&file, context, path);
  if (status == ORR_OK) status = read_system(&file, system);
  prmtop_close(&file);
  return status;
}

static const orr_format format = {.role = ORR_TOPOLOGY_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "prmtop", .summary = "Reads AMBER topologies (.prmtop, .parm7)",
           .interface = &format);
