/* molecules.c: molecule types, their atoms, and the list of the system's molecules. */
#include "top.h"

#include <ctype.h>
#include <orrery/elements.h>

orr_status read_molecule_type(topology *top, listing unused) {
  (void)unused;
  molecule added = {.name = copy_of(top->context, word_at(top, 0)), .place = top->source.here};
  ORR_TRY(word_integer(&top->source, 1, "a name and then nrexcl", &added.exclusion_depth));
  if (added.exclusion_depth < 0) return reject_line(&top->source, "nrexcl must not be negative");
  int32_t *index = map_at_name(top->context, &top->molecule_of_name, added.name);
  if (*index != ABSENT) {
    const place first = top->molecules.items[*index].place;
    return reject_line(&top->source, "the molecule type %s was already defined at %s:%d", added.name,
                       top->source.paths.items[first.file], first.line);
  }
  *index = (int32_t)top->molecules.count;
  *APPEND(top->context, top->molecules) = added;
  return ORR_OK;
}

/* Masses may have been moved to hydrogens, so a light atom must also be called one. Beads weigh far more. */
static bool is_hydrogen(const atom *of, const atom_type *type) {
  if (type->element == HYDROGEN) return of->mass < 12;
  if (of->mass <= 0 || of->mass >= 6 || type->element == 2) return false;
  const char *name = of->name.text + strspn(of->name.text, "0123456789");
  return toupper((unsigned char)name[0]) == 'H' || toupper((unsigned char)type->name[0]) == 'H' ||
         fabs(of->mass - 1.008) < 0.002;
}

/* With no atomic number, an element needs both its mass and its initial. */
static int32_t element_of(const atom *of, const atom_type *type) {
  if (is_hydrogen(of, type)) return HYDROGEN;
  if (type->element > HYDROGEN && type->element <= ORR_LAST_ELEMENT) return type->element;
  const int initial = toupper((unsigned char)of->name.text[0]);
  for (int number = HYDROGEN + 1; number <= ORR_LAST_ELEMENT; number++) {
    const orr_element *element = orr_element_of(number);
    if (element->symbol[0] == initial && fmin(fabs(of->mass - element->mass), fabs(type->mass - element->mass)) < 0.1)
      return number;
  }
  return 0;
}

/* A residue number may end with an insertion code. */
static orr_status read_residue(const topology *top, const molecule *in, atom *added) {
  char *rest;
  const long number = strtol(word_at(top, 2), &rest, 10);
  if (rest == word_at(top, 2) || strlen(rest) > 1 || number < -999999999 || number > 999999999)
    return reject_line(&top->source, "expected a residue number, but found '%s'", word_at(top, 2));
  added->residue_number = (int32_t)number;
  added->insertion_code = *rest;
  added->residue_name = name_of(word_at(top, 3));
  if (!in->atoms.count) return ORR_OK;
  const atom *before = &in->atoms.items[in->atoms.count - 1];
  added->residue = before->residue + (before->residue_number != number || before->insertion_code != *rest ||
                                      strcmp(before->residue_name.text, added->residue_name.text) != 0);
  return ORR_OK;
}

static orr_status read_b_state(topology *top, const atom *added) {
  const source *text = &top->source;
  if (text->words.count <= 8) return ORR_OK;
  int32_t type;
  ORR_TRY(word_atom_type(top, 8, &type));
  double charge = top->atom_types.items[type].charge, mass = top->atom_types.items[type].mass;
  if (text->words.count > 9) ORR_TRY(word_real(text, 9, "the charge of state B", &charge));
  if (text->words.count > 10) ORR_TRY(word_real(text, 10, "the mass of state B", &mass));
  if (type != added->type || charge != added->charge || mass != added->mass) note_b_state(top);
  return ORR_OK;
}

orr_status read_atom(topology *top, listing unused) {
  (void)unused;
  const source *text = &top->source;
  molecule *in = last_molecule(top);
  int32_t number;
  ORR_TRY(expect_words(text, 6, "an atom's number, type, residue number, residue name, name and charge group"));
  ORR_TRY(word_integer(text, 0, "an atom number", &number));
  if (number != in->atoms.count + 1)
    return reject_line(text, "expected atom %d of %s, but found atom %d", (int)in->atoms.count + 1, in->name, number);
  atom added = {.name = name_of(word_at(top, 4)), .place = text->here};
  ORR_TRY(word_atom_type(top, 1, &added.type));
  ORR_TRY(read_residue(top, in, &added));
  ORR_TRY(word_integer(text, 5, "a charge group number", &number));
  const atom_type *type = &top->atom_types.items[added.type];
  added.charge = type->charge;
  added.mass = type->mass;
  if (text->words.count > 6) ORR_TRY(word_real(text, 6, "a charge", &added.charge));
  if (text->words.count > 7) ORR_TRY(word_real(text, 7, "a mass", &added.mass));
  ORR_TRY(read_b_state(top, &added));
  if (type->is_shell) mark_unsupported(top, "a shell particle (type %s)", type->name);
  added.element = element_of(&added, type);
  *APPEND(top->context, in->atoms) = added;
  return ORR_OK;
}

/* The case of a name may differ, if that leaves only one. */
static int32_t find_molecule(const topology *top, const char *name) {
  int32_t found = map_get_name(&top->molecule_of_name, name);
  if (found != ABSENT) return found;
  int matches = 0;
  for (int32_t k = 0; k < top->molecules.count; k++) {
    if (strcasecmp(name, top->molecules.items[k].name) != 0) continue;
    found = k;
    matches++;
  }
  return matches == 1 ? found : ABSENT;
}

orr_status read_block(topology *top, listing unused) {
  (void)unused;
  const source *text = &top->source;
  molecule_block block = {.molecule = find_molecule(top, word_at(top, 0))};
  if (block.molecule == ABSENT)
    return reject_line(text, "no [ moleculetype ] is named %s; is its .itp file included?", word_at(top, 0));
  ORR_TRY(word_integer(text, 1, "a name and then the number of molecules", &block.copies));
  if (block.copies < 0) return reject_line(text, "the number of molecules must not be negative");
  if (!block.copies) return ORR_OK;
  molecule *type = &top->molecules.items[block.molecule];
  if (!type->atoms.count) return reject_at(text, type->place, "the molecule type %s has no [ atoms ]", type->name);
  top->atom_count += block.copies * type->atoms.count;
  if (top->atom_count > ORR_MAX_ATOMS)
    return reject_line(text, "this makes %lld atoms, and the limit is %d", (long long)top->atom_count, ORR_MAX_ATOMS);
  type->copies += block.copies;
  *APPEND(top->context, top->blocks) = block;
  return ORR_OK;
}

void begin_whole_system(topology *top) {
  molecule whole = {.name = "the system", .place = top->source.here, .copies = 1, .is_whole_system = true};
  whole.atoms.items = orr->allocate(top->context, (size_t)top->atom_count, sizeof(atom));
  whole.atoms.capacity = top->atom_count;
  EACH(block, top->blocks) {
    for (int copy = 0; copy < block->copies; copy++)
      EACH(member, top->molecules.items[block->molecule].atoms) whole.atoms.items[whole.atoms.count++] = *member;
  }
  *APPEND(top->context, top->molecules) = whole;
}
