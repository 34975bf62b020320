/* types.c: gives each atom its type. Every name is a type of its own, since NBFIX can part two that look alike. */
#include "psf.h"

#include <search.h>

#define MASS_TOLERANCE 0.01 /* u */

enum { MAX_TYPES = 2000, MAX_TYPE_NUMBER = 99999 };

typedef struct {
  const entry *mass;
  const entry *rival; /* another type with the same number */
} numbered_type;

static int compare_texts(const void *first, const void *second) {
  return strcmp(first, second);
}

static void keep(void *name) {
  (void)name;
}

/* By number. CHARMM gives a new type of number -1 the one after the highest so far. */
static numbered_type *number_types(const library *self) {
  numbered_type *numbered = orr->allocate(self->context, MAX_TYPE_NUMBER + 1, sizeof *numbered);
  const entry_list *masses = &self->lists[MASS];
  void *names = NULL;
  int highest = 0;
  for (int64_t k = 0; k < masses->count; k++) {
    const entry *mass = &masses->items[k];
    const char *name = mass->names->text;
    const char *const *known = tsearch(name, &names, compare_texts);
    const bool is_new = known && *known == name;
    const int number = mass->values[0] < 0 && is_new ? highest + 1 : (int)mass->values[0];
    if (number < 1 || number > MAX_TYPE_NUMBER) continue;
    if (number > highest) highest = number;
    if (!numbered[number].mass)
      numbered[number].mass = mass;
    else if (strcmp(numbered[number].mass->names->text, name) != 0)
      numbered[number].rival = mass;
  }
  tdestroy(names, keep);
  return numbered;
}

static bool is_number(const orr_name *type) {
  return !type->text[strspn(type->text, "0123456789")];
}

static orr_status name_type(psf *file, const numbered_type *numbered, int32_t atom) {
  orr_name *type = &file->system->type_name[atom];
  const long number = strtol(type->text, NULL, 10);
  const numbered_type found = numbered[number <= MAX_TYPE_NUMBER ? number : 0];
  const double mass = file->system->mass[atom];
  /* A number that depends on the order of the files is trusted only if the mass agrees. */
  if (found.mass && !found.rival &&
      (found.mass->values[0] > 0 || fabs(found.mass->values[1] - mass) < MASS_TOLERANCE)) {
    *type = found.mass->names[0];
    return ORR_OK;
  }
  const orr_text line = psf_atom_line(file, atom);
  if (!found.mass)
    return orr_text_reject(&line,
                           "atom %d has type number %s, which no MASS line gives. Add the topology files that "
                           "made the psf to system.parameters",
                           atom + 1, type->text);
  if (found.rival)
    return orr_text_reject(&line, "type number %s is both %s (%s:%lld) and %s (%s:%lld)", type->text,
                           found.mass->names->text, found.mass->path, found.mass->line, found.rival->names->text,
                           found.rival->path, found.rival->line);
  return orr_text_reject(&line,
                         "atom %d weighs %g, but in the order of these files type number %s is %s, which weighs "
                         "%g. Give the topology files in the order that made the psf, or write it with XPLOR",
                         atom + 1, mass, type->text, found.mass->names->text, found.mass->values[1]);
}

static orr_status name_types(psf *file) {
  numbered_type *numbered = NULL;
  orr_status status = ORR_OK;
  for (int32_t atom = 0; atom < file->system->atom_count && status == ORR_OK; atom++) {
    if (!is_number(&file->system->type_name[atom])) continue;
    if (!numbered) numbered = number_types(&file->library);
    status = name_type(file, numbered, atom);
  }
  orr->release(file->context, numbered);
  return status;
}

static void insert_type(library *self, const orr_name *name) {
  int place = self->type_count++;
  for (; place && strcmp(self->types[place - 1].text, name->text) > 0; place--)
    self->types[place] = self->types[place - 1];
  self->types[place] = *name;
}

orr_status psf_assign_types(psf *file) {
  orr_system *system = file->system;
  library *known = &file->library;
  if (!file->is_xplor) ORR_TRY(name_types(file));
  known->types = orr->allocate(file->context, MAX_TYPES, sizeof *known->types);
  for (int32_t atom = 0; atom < system->atom_count; atom++) {
    if (library_type(known, &system->type_name[atom]) >= 0) continue;
    if (known->type_count == MAX_TYPES) {
      const orr_text line = psf_atom_line(file, atom);
      return orr_text_reject(&line, "the system has more than %d atom types", MAX_TYPES);
    }
    insert_type(known, &system->type_name[atom]);
  }
  system->type_count = known->type_count;
  for (int32_t atom = 0; atom < system->atom_count; atom++)
    system->type[atom] = library_type(known, &system->type_name[atom]);
  return ORR_OK;
}
