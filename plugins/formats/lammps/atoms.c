/* atoms.c: the sections Atoms, Masses and Velocities. Atoms are put in the order of their ids. */
#include "../atom_types.h"
#include "lammps.h"

typedef struct {
  const char *name;
  bool has_molecule, has_charge;
} atom_style;

static const atom_style atom_styles[] = {{"atomic", false, false}, {"charge", false, true}, {"molecular", true, false},
                                         {"full", true, true},     {"bond", true, false},   {"angle", true, false}};

enum { ATOMIC_COLUMNS = 5, IMAGE_COLUMNS = 3 };

/* Only the style atomic is known by its columns: charge and molecular both have six. */
static orr_status choose_atom_style(const data_file *file, atom_style *chosen) {
  const section *atoms = &file->sections[LISTS + ATOM];
  const char *given = file->given->atom_style, *name = given ? given : atoms->style;
  const size_t length = strcspn(name, "/"); /* less an accelerator's suffix */
  word_reader first = atoms->heading;
  next_record(&first);
  *chosen = atom_styles[0];
  if (!length && (count_words(first) == ATOMIC_COLUMNS || count_words(first) == ATOMIC_COLUMNS + IMAGE_COLUMNS))
    return ORR_OK;
  if (!length)
    return orr_text_reject(&atoms->heading.text, "the heading does not name the atom style; set system.atom_style to "
                                                 "atomic, charge, molecular or full");
  if (*atoms->style && strncmp(atoms->style, name, length) != 0)
    return orr_text_reject(&atoms->heading.text, "the atom style is %s here, but %s in the run file", atoms->style,
                           name);
  for (size_t k = 0; k < sizeof atom_styles / sizeof *atom_styles; k++) {
    *chosen = atom_styles[k];
    if (strlen(chosen->name) == length && !strncmp(name, chosen->name, length)) return ORR_OK;
  }
  return orr_text_reject(&atoms->heading.text,
                         "the atom style %s is not supported. The choices are: atomic, charge, molecular, full", name);
}

static int compare_ids(const void *a, const void *b) {
  return (*(const int32_t *)a > *(const int32_t *)b) - (*(const int32_t *)a < *(const int32_t *)b);
}

static orr_status sort_ids(data_file *file) {
  const int32_t count = file->counts[ATOM];
  word_reader reader = file->sections[LISTS + ATOM].heading;
  file->ids = orr->allocate(file->context, (size_t)count, sizeof *file->ids);
  for (int32_t line = 0; line < count && next_record(&reader); line++)
    ORR_TRY(shift_integer(&reader, "an atom's id", 1, INT32_MAX, &file->ids[line]));
  qsort(file->ids, (size_t)count, sizeof *file->ids, compare_ids);
  if (file->ids[count - 1] > count)
    orr->note(file->context, "%s: the ids have gaps, so atoms are numbered anew in their order", reader.text.path);
  return ORR_OK;
}

orr_status shift_atom(const data_file *file, word_reader *reader, int32_t *atom) {
  int32_t id = 0;
  ORR_TRY(shift_integer(reader, "an atom's id", 1, INT32_MAX, &id));
  const int32_t count = file->counts[ATOM], *found = id <= count ? file->ids + id - 1 : NULL;
  if (!found || *found != id) found = bsearch(&id, file->ids, (size_t)count, sizeof id, compare_ids);
  *atom = found ? (int32_t)(found - file->ids) : 0;
  return found ? ORR_OK : orr_text_reject(&reader->text, "no atom has the id %d", id);
}

static orr_status shift_vector(word_reader *reader, const char *what, double unit, double vector[3]) {
  for (int k = 0; k < 3; k++) {
    ORR_TRY(shift_real(reader, what, &vector[k]));
    vector[k] *= unit;
  }
  return ORR_OK;
}

static orr_status add_images(const orr_system *system, word_reader *reader, double position[3]) {
  for (int row = 0; row < 3; row++) {
    int32_t image = 0;
    ORR_TRY(shift_integer(reader, "an image flag", -(1 << 20), 1 << 20, &image));
    for (int k = 0; k < 3; k++) position[k] += image * system->box[row][k];
  }
  return ORR_OK;
}

static orr_status read_atom(const data_file *file, atom_style columns, word_reader *reader) {
  orr_system *system = file->system;
  const int wanted = ATOMIC_COLUMNS + columns.has_molecule + columns.has_charge, found = count_words(*reader);
  if (found != wanted && found != wanted + IMAGE_COLUMNS)
    return orr_text_reject(&reader->text,
                           "the atom style %s has %d columns, or %d with image flags, but this line has %d",
                           columns.name, wanted, wanted + IMAGE_COLUMNS, found);
  int32_t atom = 0, type = 0;
  ORR_TRY(shift_atom(file, reader, &atom));
  if (system->type_name[atom].text[0])
    return orr_text_reject(&reader->text, "a second atom has the id %d", file->ids[atom]);
  if (columns.has_molecule)
    ORR_TRY(shift_integer(reader, "a molecule's id", 0, INT32_MAX, &system->residue_number[atom]));
  ORR_TRY(shift_integer(reader, "an atom type", 1, system->type_count, &type));
  system->type[atom] = type - 1;
  snprintf(system->type_name[atom].text, sizeof(orr_name), "%d", type);
  system->atom_name[atom] = system->type_name[atom];
  if (columns.has_charge) ORR_TRY(shift_real(reader, "a charge", &system->charge[atom]));
  system->charge[atom] *= file->units.charge;
  ORR_TRY(shift_vector(reader, "a coordinate", file->units.length, system->position[atom]));
  return found > wanted ? add_images(system, reader, system->position[atom]) : ORR_OK;
}

/* A residue is a run of atoms with one molecule id, which is its number. The id 0 stands for no molecule. */
static void find_residues(orr_system *system) {
  const int32_t *molecule = system->residue_number;
  for (int atom = 0; atom < system->atom_count; atom++) {
    const bool is_in_molecule = molecule && molecule[atom];
    if (atom)
      system->residue[atom] = system->residue[atom - 1] + !(is_in_molecule && molecule[atom] == molecule[atom - 1]);
    if (is_in_molecule) system->residue_name[atom] = (orr_name){"MOL"};
  }
}

typedef struct {
  double mass; /* 0 until it is known */
  int element;
} type_facts;

static orr_status read_masses(const data_file *file, type_facts *types) {
  word_reader reader = file->sections[MASSES].heading;
  for (int line = 0; line < file->type_counts[ATOM] && next_record(&reader); line++) {
    int32_t type = 1;
    ORR_TRY(shift_integer(&reader, "an atom type", 1, file->type_counts[ATOM], &type));
    double *mass = &types[type - 1].mass;
    if (*mass > 0) return orr_text_reject(&reader.text, "type %d already has a mass", type);
    ORR_TRY(shift_real(&reader, "a mass", mass));
    if (!(*mass > 0)) return orr_text_reject(&reader.text, "a mass must be above 0");
    ORR_TRY(expect_line_end(&reader));
  }
  return ORR_OK;
}

static orr_status read_elements(const data_file *file, type_facts *types) {
  const orr_texts symbols = file->given->elements;
  if (symbols.count != file->type_counts[ATOM])
    return orr->reject(file->context, "elements", "the file has %d atom types, but %d elements are listed",
                       file->type_counts[ATOM], symbols.count);
  for (int type = 0; type < symbols.count; type++) {
    const char *name = symbols.items[type];
    const int element = types[type].element = orr_element_number(name);
    if (!element && (types[type].mass == 0 || !*name || strlen(name) >= sizeof(orr_name)))
      return orr->reject(file->context, "elements", "'%s' is no element's symbol", name);
    const double mass = types[type].mass, usual = element ? orr_element_of(element)->mass : mass;
    if (mass == 0) types[type].mass = usual;
    if (mass > 0 && !file->units.is_reduced && fabs(mass - usual) > 0.5)
      orr->note(file->context, "warning: type %d is listed as %s, but its mass is %g u. Is system.elements in order?",
                type + 1, name, mass);
  }
  return ORR_OK;
}

static orr_status describe_types(const data_file *file) {
  orr_system *system = file->system;
  if (!file->sections[MASSES].is_present && !file->given->elements.count)
    return orr_text_reject(&file->reader.text, "the file has no section Masses; add one, or list system.elements");
  type_facts *types = orr->allocate(file->context, (size_t)system->type_count, sizeof *types);
  if (file->sections[MASSES].is_present) ORR_TRY(read_masses(file, types));
  if (file->given->elements.count) ORR_TRY(read_elements(file, types));
  for (int atom = 0; atom < system->atom_count; atom++) {
    system->mass[atom] = types[system->type[atom]].mass;
    system->element[atom] = types[system->type[atom]].element;
  }
  orr->release(file->context, types);
  return ORR_OK;
}

/* LAMMPS writes zeros for a system that has not yet been given velocities. */
static orr_status read_velocities(const data_file *file) {
  orr_system *system = file->system;
  word_reader reader = file->sections[VELOCITIES].heading;
  double(*velocity)[3] = orr->allocate(file->context, (size_t)system->atom_count, sizeof *velocity);
  bool *is_read = orr->allocate(file->context, (size_t)system->atom_count, sizeof *is_read);
  for (int line = 0; line < system->atom_count && next_record(&reader); line++) {
    int32_t atom = 0;
    ORR_TRY(shift_atom(file, &reader, &atom));
    if (is_read[atom]) return orr_text_reject(&reader.text, "the atom %d already has a velocity", file->ids[atom]);
    is_read[atom] = true;
    ORR_TRY(shift_vector(&reader, "a velocity", file->units.velocity, velocity[atom]));
    ORR_TRY(expect_line_end(&reader));
    if (velocity[atom][0] != 0 || velocity[atom][1] != 0 || velocity[atom][2] != 0) system->velocity = velocity;
  }
  if (!system->velocity) orr->release(file->context, velocity);
  orr->release(file->context, is_read);
  return ORR_OK;
}

orr_status read_atoms(data_file *file) {
  orr_system *system = file->system;
  atom_style columns;
  ORR_TRY(choose_atom_style(file, &columns));
  ORR_TRY(sort_ids(file));
  allocate_bare_atoms(file->context, system, file->counts[ATOM]);
#define ALLOCATE(column) \
  system->column = orr->allocate(file->context, (size_t)system->atom_count, sizeof *system->column)
  ALLOCATE(position);
  ALLOCATE(mass);
  ALLOCATE(charge);
  ALLOCATE(type);
  if (columns.has_molecule) ALLOCATE(residue_number);
#undef ALLOCATE
  system->type_count = file->type_counts[ATOM];
  word_reader reader = file->sections[LISTS + ATOM].heading;
  for (int line = 0; line < system->atom_count && next_record(&reader); line++)
    ORR_TRY(read_atom(file, columns, &reader));
  find_residues(system);
  ORR_TRY(describe_types(file));
  return file->sections[VELOCITIES].is_present ? read_velocities(file) : ORR_OK;
}
