/* plugin.c: stands in for a topology file: it gives bare atoms their types, masses and charges. */
#include "../atom_types.h"

#include <orrery/plugin.h>

/* Pair terms keep a table of the square of this. */
enum { MAX_TYPES = 256 };

typedef struct {
  const orr_node *types;
  struct {
    orr_name name;
    atom_type given;
  } found[MAX_TYPES];
} typing;

static const orr_parameter parameters[] = {
    {"types", ORR_TREE, offsetof(typing, types), .optional = true, .help = ATOM_TYPES_HELP}, {0}};

/* Or the count of types. */
static int find_type(const typing *self, const orr_system *system, const char *name) {
  int type = 0;
  while (type < system->type_count && strcmp(self->found[type].name.text, name) != 0) type++;
  return type;
}

static orr_status assign_type(typing *self, orr_context *context, orr_system *system, int atom) {
  if (orr_child(self->types, system->atom_name[atom].text)) system->type_name[atom] = system->atom_name[atom];
  const char *name = system->type_name[atom].text;
  const int type = system->type[atom] = find_type(self, system, name);
  if (type < system->type_count) return ORR_OK;
  if (type == MAX_TYPES) return orr->reject(context, "coordinates", "it has more than %d types of atom", MAX_TYPES);
  self->found[system->type_count++].name = system->type_name[atom];
  return read_atom_type(context, self->types, name, &self->found[type].given);
}

static orr_status reject_unused(const typing *self, orr_context *context, const orr_system *system) {
  char names[MAX_TYPES * (sizeof(orr_name) + 2)] = "", *end = names;
  for (int type = 0; type < system->type_count; type++)
    end = stpcpy(stpcpy(end, type ? ", " : ""), self->found[type].name.text);
  ORR_EACH_CHILD(entry, self->types) {
    if (find_type(self, system, entry->key) == system->type_count)
      return orr->reject_at(context, entry, "no atom has this name or type; %s",
                            orr->advise(context, entry->key, names));
  }
  return ORR_OK;
}

/* The run file's values come before the coordinate file's. */
static orr_status assign_types(void *instance, orr_context *context, const char *path, orr_system *system) {
  (void)path;
  typing *self = instance;
  const size_t count = (size_t)system->atom_count;
  system->type = orr->allocate(context, count, sizeof *system->type);
  for (int atom = 0; atom < system->atom_count; atom++) ORR_TRY(assign_type(self, context, system, atom));
  ORR_TRY(reject_unused(self, context, system));

  const bool has_masses = system->mass != NULL;
  if (!system->mass) system->mass = orr->allocate(context, count, sizeof *system->mass);
  if (!system->charge) system->charge = orr->allocate(context, count, sizeof *system->charge);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const atom_type *given = &self->found[system->type[atom]].given;
    if (!isnan(given->charge)) system->charge[atom] = given->charge;
    if (!isnan(given->mass) || !has_masses) system->mass[atom] = given->mass;
    ORR_TRY(complete_mass(context, system->type_name[atom].text, system->element[atom], &system->mass[atom]));
  }
  system->preset = "plain";
  return ORR_OK;
}

static const orr_format format = {.role = ORR_TOPOLOGY_FILE, .read = assign_types};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "types",
           .summary = "Masses and charges by type, where there is no topology file", .parameters = parameters,
           .size = sizeof(typing), .interface = &format);
