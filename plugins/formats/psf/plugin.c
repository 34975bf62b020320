/* plugin.c: CHARMM's structure file, with the parameter files that give its terms their values. */
#include "../elements.h"
#include "psf.h"

#include <orrery/plugin.h>

enum { BULK_WATERS = 100 }; /* fewer may be a cluster that is meant to be in vacuum */

typedef struct {
  orr_texts parameters;
} settings;

static const orr_parameter keys[] = {
    {"parameters", ORR_INPUT_FILES, offsetof(settings, parameters),
     .help = "CHARMM topology (.rtf), parameter (.prm) and stream (.str) files, in reading order"},
    {0}};

static bool recognizes(const char *path, const char *head, size_t length) {
  word_reader reader = {.text = {.next = orr_text_start(head), .end = head + length}};
  return (next_value(&reader) && word_is(&reader, "PSF")) || orr_has_extension(path, ".psf");
}

static void list_bonds(const psf *file) {
  orr_system *system = file->system;
  const psf_list *bonds = &file->terms[BOND];
  system->bond_count = bonds->count;
  system->bonds = orr->allocate(file->context, (size_t)bonds->count, sizeof *system->bonds);
  memcpy(system->bonds, bonds->atoms, (size_t)bonds->count * sizeof *system->bonds);
}

static orr_status read_system(psf *file, const settings *given) {
  ORR_TRY(psf_read_structure(file));
  for (int k = 0; k < given->parameters.count; k++) ORR_TRY(library_read(&file->library, given->parameters.items[k]));
  ORR_TRY(psf_assign_types(file));
  library_index(&file->library);
  ORR_TRY(psf_add_bonded(file));
  ORR_TRY(psf_add_nonbonded(file));
  list_bonds(file);
  find_elements(file->context, file->system, NULL);
  file->system->preset = "charmm36";
  return ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  psf file = {.context = context, .system = system, .library = {.context = context, .nbxmod = 5, .e14fac = 1}};
  orr_status status = orr_text_open(&file.reader.text, context, path);
  if (status == ORR_OK) status = read_system(&file, self);
  for (int kind = 0; kind < TERM_KINDS; kind++) orr->release(context, file.terms[kind].atoms);
  orr->release(context, file.exclusions.atoms);
  orr->release(context, file.next_rider);
  orr->release(context, file.is_lone_pair);
  library_free(&file.library);
  orr_text_close(&file.reader.text);
  return status;
}

/* Neither a psf nor a crd file holds a box, so it is easily forgotten. */
static orr_status verify(void *self, orr_context *context) {
  (void)self;
  const orr_system *system = orr->system(context);
  int waters = 0;
  for (int atom = 0; atom < system->atom_count && !system->periodic; atom++)
    waters += !strcmp(system->atom_name[atom].text, "OH2");
  if (waters >= BULK_WATERS)
    orr->note(context,
              "warning: the system has %d waters but no box, so it is a droplet in vacuum. Is system.box missing?",
              waters);
  return ORR_OK;
}

static const orr_format format = {.role = ORR_TOPOLOGY_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "psf", .summary = "Reads CHARMM structures (.psf) and their parameter files",
           .parameters = keys, .size = sizeof(settings), .interface = &format, .verify = verify);
