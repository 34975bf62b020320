/* plugin.c: solute tempering (REST2). Energies within the solute are multiplied by the scale, and those between solute
 * and solvent by its root, so the solute behaves as if its temperature were divided by the scale. */
#include <math.h>
#include <orrery/cmap.h>
#include <orrery/plugin.h>
#include <orrery/sites.h>
#include <string.h>

#define KEY "solute_tempering"

typedef struct {
  const orr_node *node;
  const char *atoms;
  double scale;
  const bool *is_solute; /* by atom */
} tempering;

static const orr_parameter parameters[] = {
    {KEY, ORR_TREE, offsetof(tempering, node),
     .help = "{atoms: SELECTION, scale: 0.6}: scales the solute's pairs and torsions, and its pairs with the rest by "
             "the root"},
    {0}};

static const orr_parameter keys[] = {{"atoms", ORR_SELECTION, offsetof(tempering, atoms), .help = "The solute"},
                                     {"scale", ORR_NUMBER, offsetof(tempering, scale), .above = "0",
                                      .help = "The bath's temperature over the solute's effective one"},
                                     {0}};

/* Forms whose energy is proportional to their first `columns` parameters. */
static const struct {
  const char *name;
  int columns;
} scaled_forms[] = {{"lennard-jones", 2},    {"lennard-jones-c4", 3},   {"scaled-pair", 3},
                    {"periodic-torsion", 1}, {"ryckaert-bellemans", 6}, {"restricted-torsion", 1},
                    {"bending-torsion", 5}};

static int count_scaled_columns(const orr_table *table) {
  for (size_t k = 0; k < sizeof scaled_forms / sizeof *scaled_forms; k++)
    if (!strcmp(table->form, scaled_forms[k].name)) return scaled_forms[k].columns;
  return 0;
}

/* What holds a molecule's shape, and restraints. */
static bool is_left_alone(const orr_table *table) {
  return !strcmp(table->energy, "bond") || !strcmp(table->energy, "angle") || !strcmp(table->energy, "restraint") ||
         !strcmp(table->form, "harmonic-torsion") || !strcmp(table->form, "exclusion") ||
         !strcmp(table->form, ORR_SITE_FORM) || orr_holds_constraints(table);
}

/* How many of a row's first and last atoms are in the solute. */
static int count_solute_ends(const tempering *self, const orr_table *table, int64_t row) {
  const int32_t *atoms = table->atoms + row * table->arity;
  return self->is_solute[atoms[0]] + self->is_solute[atoms[table->arity - 1]];
}

static double factor_of(const tempering *self, int solute_ends) {
  return solute_ends == 2 ? self->scale : solute_ends == 1 ? sqrt(self->scale) : 1;
}

static void scale_rows(const tempering *self, orr_table *table, int columns) {
  for (int64_t row = 0; row < table->count; row++)
    for (int k = 0; k < columns; k++)
      table->parameters[row * table->columns + k] *= factor_of(self, count_solute_ends(self, table, row));
}

/* The solute's types are a second set after the system's own. The force field keeps only those that occur. */
static void double_types(const tempering *self, orr_context *context, orr_table *table, int64_t types) {
  const int columns = table->columns;
  double *rows = orr->allocate(context, (size_t)(4 * types * types), (size_t)columns * sizeof *rows);
  for (int64_t first = 0; first < 2 * types; first++)
    for (int64_t second = 0; second < 2 * types; second++)
      for (int k = 0; k < columns; k++)
        rows[(first * 2 * types + second) * columns + k] =
            table->parameters[(first % types * types + second % types) * columns + k] *
            factor_of(self, (first >= types) + (second >= types));
  table->parameters = rows;
  table->count = 4 * types * types;
}

/* Each grid that the solute uses gets a scaled copy, for one end in the solute or for both; see orrery/cmap.h. */
static void scale_cmap(const tempering *self, orr_context *context, orr_table *table) {
  const size_t given = (size_t)table->data_count;
  int64_t(*copies)[2] = orr->allocate(context, given, sizeof *copies); /* their places, by the grid's; 0 for none */
  table->data = memcpy(orr->allocate(context, 3 * given, sizeof(double)), table->data, given * sizeof(double));
  for (int64_t row = 0; row < table->count; row++) {
    const int ends = count_solute_ends(self, table, row);
    if (!ends) continue;
    const int64_t place = (int64_t)table->parameters[row];
    int64_t *copy = &copies[place][ends - 1];
    if (!*copy) {
      const int size = (int)table->data[place];
      *copy = (int64_t)orr_add_cmap_grid(table, size, table->data + place + 1, factor_of(self, ends));
    }
    table->parameters[row] = (double)*copy;
  }
  orr->release(context, copies);
}

static bool touches_solute(const tempering *self, const orr_table *table) {
  for (int64_t k = 0; k < table->count * table->arity; k++)
    if (self->is_solute[table->atoms[k]]) return true;
  return table->arity == 0;
}

static orr_status scale_table(const tempering *self, orr_context *context, orr_table *table) {
  const int columns = count_scaled_columns(table);
  if (columns && table->arity == 0)
    double_types(self, context, table, orr->system(context)->type_count);
  else if (columns)
    scale_rows(self, table, columns);
  else if (!strcmp(table->form, "cmap"))
    scale_cmap(self, context, table);
  else if (!is_left_alone(table) && touches_solute(self, table))
    return orr->reject(context, KEY, "solute tempering cannot scale the topology's %s terms", table->form);
  return ORR_OK;
}

static orr_status check_force_field(orr_context *context) {
  if (orr->number(context, "added_pair_terms", 0) != 0)
    return orr->reject(context, KEY,
                       "solute tempering cannot scale forcefield.terms that act on pairs or replace others");
  for (const orr_table *table = orr->system(context)->tables; table; table = table->next)
    if (table->arity == 0) return ORR_OK;
  return orr->reject(context, KEY, "solute tempering needs a topology with Lennard-Jones parameters");
}

static orr_status prepare(void *instance, orr_context *context) {
  tempering *self = instance;
  orr_system *system = orr->system(context);
  ORR_TRY(orr->check_keys(context, self->node, (const orr_parameter *const[]){keys, NULL}));
  ORR_TRY(orr->read_keys(context, self->node, keys, self));
  ORR_TRY(check_force_field(context));
  orr_selection solute;
  ORR_TRY(orr->select(context, self->atoms, &solute));
  self->is_solute = solute.contains;
  for (orr_table *table = system->tables; table; table = table->next) ORR_TRY(scale_table(self, context, table));
  for (int k = 0; k < solute.count; k++) {
    system->charge[solute.atoms[k]] *= sqrt(self->scale);
    system->type[solute.atoms[k]] += system->type_count;
  }
  system->type_count *= 2;
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "solute-tempering",
           .summary = "Weakens a solute's interactions, for replica exchange with solute tempering (REST2)",
           .parameters = parameters, .size = sizeof(tempering), .prepare = prepare,
           .citation = "Wang, Friesner and Berne, J. Phys. Chem. B 115, 9431 (2011). doi:10.1021/jp204407d");
