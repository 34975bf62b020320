/* atom_types.h: what the formats of systems with no topology file share: the key system.types, and bare atoms. */
#ifndef FORMATS_ATOM_TYPES_H
#define FORMATS_ATOM_TYPES_H

#include <math.h>
#include <orrery/elements.h>
#include <orrery/host.h>
#include <stdio.h>

#define ATOM_TYPES_HELP "Each type's mass and charge, as in {Na: {mass: 22.99 u, charge: 1 e}}"

/* A number that is not given is NAN. */
typedef struct {
  double mass, charge;
} atom_type;

/* `types` may be NULL, and need not list `name`. */
static inline orr_status read_atom_type(orr_context *context, const orr_node *types, const char *name,
                                        atom_type *type) {
  static const orr_parameter keys[] = {
      {"mass", ORR_NUMBER, offsetof(atom_type, mass), .unit = "u", .optional = true, .above = "0 u"},
      {"charge", ORR_NUMBER, offsetof(atom_type, charge), .unit = "e", .optional = true},
      {0}};
  *type = (atom_type){NAN, NAN};
  if (types && types->kind != ORR_NODE_MAPPING && (types->count || types->text))
    return orr->reject_at(context, types, "expected a mapping, such as {Na: {mass: 22.99 u, charge: 1 e}}");
  const orr_node *entry = orr_child(types, name);
  if (!entry) return ORR_OK;
  ORR_TRY(orr->check_keys(context, entry, (const orr_parameter *const[]){keys, NULL}));
  return orr->read_keys(context, entry, keys, type);
}

/* Replaces a mass that is NAN by the element's. */
static inline orr_status complete_mass(orr_context *context, const char *name, int element, double *mass) {
  if (isnan(*mass) && element) *mass = orr_element_of(element)->mass;
  if (!isnan(*mass)) return ORR_OK;
  return orr->reject(context, "types",
                     "the element of '%s' is not known, so it needs a mass: types: {%s: {mass: 12 u}}", name, name);
}

/* Makes room for what a coordinate format gives when there is no topology. */
static inline void allocate_bare_atoms(orr_context *context, orr_system *system, int32_t count) {
  system->atom_count = count;
#define ALLOCATE(column) system->column = orr->allocate(context, (size_t)count, sizeof *system->column)
  ALLOCATE(element);
  ALLOCATE(residue);
  ALLOCATE(atom_name);
  ALLOCATE(residue_name);
  ALLOCATE(type_name);
#undef ALLOCATE
}

/* The atom is a residue of its own. `species` must fit in an orr_name. */
static inline void name_lone_atom(orr_system *system, int32_t atom, const char *species, int element) {
  orr_name *name = &system->atom_name[atom];
  memcpy(name->text, species, strnlen(species, sizeof name->text - 1));
  system->residue_name[atom] = system->type_name[atom] = *name;
  system->element[atom] = element;
  system->residue[atom] = atom;
}

#endif
