/* plugin.c: takes the reference positions of position restraints from a file of their own. */
#include "../gro/frame.h"

#include <orrery/cell.h>
#include <orrery/plugin.h>
#include <orrery/restraints.h>

static const orr_parameter parameters[] = {
    {"restraint_reference", ORR_INPUT_FILE, 0, .optional = true,
     .help = "A gro file of the positions to which [ position_restraints ] hold atoms; by default the starting ones"},
    {0}};

/* A reference keeps its place relative to the box, if the two files have different ones. */
static void set_offset(const orr_system *system, const orr_system *reference, int32_t atom, double offset[3]) {
  double place[3], fraction[3];
  memcpy(place, reference->position[atom], sizeof place);
  if (system->periodic && reference->periodic) {
    orr_cell_fractions(reference->box, reference->position[atom], fraction);
    orr_cell_position(system->box, fraction, place);
  }
  for (int k = 0; k < 3; k++) offset[k] = place[k] - system->position[atom][k];
  if (system->periodic) orr_cell_separation(system->box, place, system->position[atom], offset);
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  orr_system reference = {.atom_count = system->atom_count, .atom_name = system->atom_name};
  ORR_TRY(read_gro(context, path, &reference));
  bool is_used = false;
  for (const orr_table *table = system->tables; table; table = table->next) {
    if (strcmp(table->form, ORR_RESTRAINT_FORM) != 0) continue;
    is_used = true;
    for (int64_t row = 0; row < table->count; row++)
      set_offset(system, &reference, table->atoms[row],
                 table->parameters + row * ORR_RESTRAINT_COLUMNS + ORR_RESTRAINT_OFFSET);
  }
  if (!is_used)
    orr->note(context,
              "warning: %s is not used, as the topology has no position restraints. Is POSRES in system.defines?",
              path);
  orr->release(context, reference.position);
  orr->release(context, reference.velocity);
  return ORR_OK;
}

static const orr_format format = {.role = ORR_FURTHER_FILE, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "restraint-reference",
           .summary = "Reads the reference positions of position restraints (.gro)", .parameters = parameters,
           .size = sizeof(const char *), .interface = &format);
