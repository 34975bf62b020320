/* atoms.c: each atom's parameters for charge equilibration, from the force field and the run file. */
#include "atoms.h"

#include <math.h>
#include <orrery/energy_units.h>

typedef struct {
  double values[ATOM_WORDS];
  const char *selection;
} item_keys;

/* The first rows are in the order of the words, and have the names of the force field's columns. */
static const orr_parameter keys[] = {
    {"electronegativity", ORR_NUMBER, offsetof(item_keys, values[ELECTRONEGATIVITY]), .unit = "kJ/mol"},
    {"hardness", ORR_NUMBER, offsetof(item_keys, values[HARDNESS]), .unit = "kJ/mol", .above = "0 kJ/mol"},
    {"shielding", ORR_NUMBER, offsetof(item_keys, values[SOFTENING]), .unit = "/nm", .above = "0 /nm"},
    {"atoms", ORR_SELECTION, offsetof(item_keys, selection), .fallback = "all"},
    {0}};

static orr_status read_item(orr_context *context, const orr_node *node, double (*atoms)[ATOM_WORDS]) {
  item_keys item = {0};
  orr_selection chosen;
  ORR_TRY(orr->check_keys(context, node, (const orr_parameter *const[]){keys, NULL}));
  ORR_TRY(orr->read_keys(context, node, keys, &item));
  ORR_TRY(orr->select(context, item.selection, &chosen));
  for (int k = 0; k < chosen.count; k++) memcpy(atoms[chosen.atoms[k]], item.values, sizeof item.values);
  return ORR_OK;
}

orr_status gather_atom_parameters(orr_context *context, const orr_node *items, double (*atoms)[ATOM_WORDS]) {
  const int count = orr->system(context)->atom_count;
  for (int word = 0; word < ATOM_WORDS; word++) {
    const orr_column *column = orr->find_column(context, keys[word].name);
    for (int atom = 0; column && atom < count; atom++) atoms[atom][word] = column->values[atom];
  }
  if (items && items->kind != ORR_NODE_LIST) return orr->reject_at(context, items, "expected a list");
  ORR_EACH_CHILD(item, items) ORR_TRY(read_item(context, item, atoms));
  for (int atom = 0; atom < count; atom++) {
    double *own = atoms[atom];
    if (!(own[HARDNESS] > 0 && own[SOFTENING] > 0))
      return orr->reject(context, "",
                         "%s has no positive hardness and shielding; give them in electrostatics.parameters",
                         orr->describe_atom(context, atom));
    own[ELECTRONEGATIVITY] /= ORR_ELECTRONVOLT, own[HARDNESS] /= ORR_ELECTRONVOLT;
    own[SOFTENING] = pow(own[SOFTENING], -1.5);
  }
  return ORR_OK;
}
