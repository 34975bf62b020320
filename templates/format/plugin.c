/* plugin.c: a file format. This one reads coordinates: a line "my-plugin COUNT EDGE" for the atoms and the edge of a
 * cubic box, then a line "NAME X Y Z" for each atom. Lengths are in nm. */
#include <orrery/elements.h>
#include <orrery/plugin.h>
#include <orrery/text.h>

#define MAGIC "my-plugin "

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)path, (void)length;
  return !strncmp(orr_text_start(head), MAGIC, strlen(MAGIC));
}

/* Reads the next line: a name, then `count` numbers. */
static orr_status read_line(orr_text *text, char name[64], int count, double *numbers) {
  char line[256], *rest;
  if (!orr_text_next(text)) return orr_text_reject(text, "the file ends before its last atom");
  snprintf(line, sizeof line, "%.*s", (int)text->length, text->line);
  int used = 0;
  bool is_sound = text->length < sizeof line && sscanf(line, "%63s%n", name, &used) == 1;
  for (int k = 0; k < count && is_sound; k++, used = (int)(rest - line)) {
    numbers[k] = strtod(line + used, &rest);
    is_sound = rest > line + used && isfinite(numbers[k]);
  }
  return is_sound && !line[used] ? ORR_OK : orr_text_reject(text, "expected a name and %d numbers", count);
}

/* With no topology file, the coordinates also say what the atoms are. */
static void make_atoms(orr_context *context, orr_system *system, size_t count) {
  system->atom_count = (int32_t)count;
  system->element = orr->allocate(context, count, sizeof *system->element);
  system->residue = orr->allocate(context, count, sizeof *system->residue);
  system->atom_name = orr->allocate(context, count, sizeof *system->atom_name);
  system->residue_name = orr->allocate(context, count, sizeof *system->residue_name);
  system->type_name = orr->allocate(context, count, sizeof *system->type_name);
}

static orr_status read_atoms(orr_text *text, orr_system *system) {
  char name[64];
  double heading[2] = {0};
  ORR_TRY(read_line(text, name, 2, heading));
  if (heading[0] < 1 || heading[0] > ORR_MAX_ATOMS || !(heading[1] > 0))
    return orr_text_reject(text, "expected a count of atoms and a box edge above 0");
  const bool names_atoms = !system->atom_count;
  if (names_atoms) make_atoms(text->context, system, (size_t)heading[0]);
  if (system->atom_count != heading[0]) return orr_text_reject(text, "expected %d atoms", system->atom_count);
  system->periodic = true;
  memcpy(system->box, (double[3][3]){{heading[1]}, {0, heading[1]}, {0, 0, heading[1]}}, sizeof system->box);
  system->position = orr->allocate(text->context, (size_t)system->atom_count, sizeof *system->position);
  for (int atom = 0; atom < system->atom_count; atom++) {
    ORR_TRY(read_line(text, name, 3, system->position[atom]));
    if (!names_atoms) continue;
    if (strlen(name) >= sizeof(orr_name)) return orr_text_reject(text, "the name is too long");
    memcpy(system->atom_name[atom].text, name, strlen(name));
    system->residue_name[atom] = system->type_name[atom] = system->atom_name[atom];
    system->element[atom] = orr_element_number(name);
    system->residue[atom] = atom;
  }
  return orr_text_next_filled(text) ? orr_text_reject(text, "the file goes on after its last atom") : ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  orr_text text;
  orr_status status = orr_text_open(&text, context, path);
  if (status == ORR_OK) status = read_atoms(&text, system);
  orr_text_close(&text);
  return status;
}

static const orr_format format = {
    .role = ORR_COORDINATE_FILE, .recognizes = recognizes, .read = read_file, .names_atoms = true};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "my-plugin", .summary = "Reads a plain list of atoms", .interface = &format);
