/* tables.c: writes the interactions of every molecule into the system's tables. */
#include "top.h"

#include <orrery/cmap.h>
#include <orrery/restraints.h>
#include <orrery/sites.h>

#define MAX_ROWS 1000000000

static const struct {
  const char *form, *energy;
  int arity, columns;
} layouts[TABLE_COUNT] = {
    [EXCLUSION_TABLE] = {"exclusion", "", 2, 0},
    [HARMONIC_BOND_TABLE] = {"harmonic-bond", "bond", 2, 2},
    [QUARTIC_BOND_TABLE] = {"quartic-bond", "bond", 2, 2},
    [MORSE_BOND_TABLE] = {"morse-bond", "bond", 2, 3},
    [FENE_TABLE] = {"fene", "bond", 2, 2},
    [SPRING_TABLE] = {"urey-bradley", "bond", 2, 2}, /* the spring that never becomes a constraint */
    [FLAT_BOND_TABLE] = {"distance-restraint", "restraint", 2, 4},
    [HARMONIC_ANGLE_TABLE] = {"harmonic-angle", "angle", 3, 2},
    [COSINE_ANGLE_TABLE] = {"cosine-angle", "angle", 3, 2},
    [RESTRICTED_ANGLE_TABLE] = {"restricted-angle", "angle", 3, 2},
    [QUARTIC_ANGLE_TABLE] = {"quartic-angle", "angle", 3, 6},
    [UREY_BRADLEY_TABLE] = {"urey-bradley", "angle", 2, 2},
    [PERIODIC_TORSION_TABLE] = {"periodic-torsion", "torsion", 4, 3},
    [HARMONIC_TORSION_TABLE] = {"harmonic-torsion", "torsion", 4, 2},
    [RYCKAERT_BELLEMANS_TABLE] = {"ryckaert-bellemans", "torsion", 4, 6},
    [RESTRICTED_TORSION_TABLE] = {"restricted-torsion", "torsion", 4, 2},
    [BENDING_TORSION_TABLE] = {"bending-torsion", "torsion", 4, 5},
    [CMAP_TABLE] = {"cmap", "cmap", ORR_CMAP_ATOMS, 1},
    [PAIR_TABLE] = {"scaled-pair", "vdw", 2, 3},
    [CONSTRAINT_TABLE] = {"constraint", "", 2, 1},
    [WATER_TABLE] = {"rigid-water", "", 3, 2},
    [POSITION_RESTRAINT_TABLE] = {ORR_RESTRAINT_FORM, "restraint", 1, ORR_RESTRAINT_COLUMNS},
    [TORSION_RESTRAINT_TABLE] = {"torsion-restraint", "restraint", 4, 3},
};

struct writer {
  const topology *top;
  int32_t copies;     /* while counting, how often each row will be written; then 0 */
  int32_t first_atom; /* of the molecule that is being written */
  int64_t rows[TABLE_COUNT], site_rows;
  orr_table *tables[TABLE_COUNT];
  orr_site_tables sites;
  bool *uses_grid; /* by CMAP type */
  double *grid_column;
};

void put_row(writer *to, table_id table, const int32_t *atoms, const double *row) {
  if (to->copies) {
    to->rows[table] += to->copies;
    return;
  }
  orr_table *filled = to->tables[table];
  for (int k = 0; k < filled->arity; k++) filled->atoms[filled->count * filled->arity + k] = to->first_atom + atoms[k];
  for (int k = 0; k < filled->columns; k++) filled->parameters[filled->count * filled->columns + k] = row[k];
  filled->count++;
}

void write_cmap(writer *to, const interaction *term, const double *values) {
  (void)values;
  to->uses_grid[term->values] = true;
  put_row(to, CMAP_TABLE, term->atoms, &to->grid_column[term->values]);
}

static orr_site_kind kind_of_site(const function *of) {
  static const orr_site_kind of_three[] = {ORR_SITE_LINEAR, ORR_SITE_IN_PLANE, ORR_SITE_RELATIVE,
                                           ORR_SITE_OUT_OF_PLANE};
  if (of->listing == SITES_N) return ORR_SITE_WEIGHTED;
  if (of->listing == SITES_4) return ORR_SITE_ON_NORMAL;
  if (of->listing == SITES_3) return of_three[of->number - 1];
  return of->number == 1 ? ORR_SITE_LINEAR : ORR_SITE_ON_LINE;
}

void write_site(writer *to, const interaction *term, const double *values) {
  to->site_rows += to->copies;
  if (to->copies) return;
  const orr_site_kind kind = kind_of_site(term->function);
  const int count = atoms_in(term->function->listing);
  int32_t atoms[MAX_ATOMS];
  double row[3] = {0};
  for (int k = 0; k < count; k++) atoms[k] = to->first_atom + term->atoms[k];
  for (int k = 0; k < term->function->value_count; k++) row[k] = values[k];
  if (kind == ORR_SITE_RELATIVE) {
    const double angle = remainder(row[0], 2 * ORR_PI);
    row[0] = row[1];
    row[1] = fabs(angle);
    row[2] = angle < 0 ? ORR_PI : 0;
  }
  orr_add_site(to->top->context, &to->sites, kind, count - 1, atoms, row[0], row[1], row[2]);
}

static void write_interaction(writer *to, const molecule *in, const interaction *term) {
  const function *of = term->function;
  if (!of->write && of->table == NO_TABLE) return;
  const double *values = of->value_count ? to->top->values.items + term->values : NULL;
  if (of->write) {
    of->write(to, term, values);
    return;
  }
  double row[MAX_VALUES] = {0};
  for (int k = 0; values && k < layouts[of->table].columns; k++) row[k] = values[of->columns[k]];
  const bool is_light_first = of->table == CONSTRAINT_TABLE && in->atoms.items[term->atoms[0]].element == HYDROGEN;
  put_row(to, of->table, is_light_first ? (int32_t[MAX_ATOMS]){term->atoms[1], term->atoms[0]} : term->atoms, row);
}

static void write_molecule(writer *to, const molecule *of) {
  EACH(pair, of->exclusions) put_row(to, EXCLUSION_TABLE, pair->atoms, (double[MAX_VALUES]){0});
  EACH(term, of->interactions) write_interaction(to, of, term);
}

static orr_table *make_cmap_table(writer *to) {
  const topology *top = to->top;
  int64_t points = 0;
  for (int k = 0; k < top->cmap_types.count; k++)
    if (to->uses_grid[k]) points += (int64_t)top->cmap_types.items[k].size * top->cmap_types.items[k].size;
  orr_table *table = orr_add_cmap_table(top->context, to->rows[CMAP_TABLE], top->cmap_types.count, points);
  for (int k = 0; k < top->cmap_types.count; k++) {
    const cmap_type *type = &top->cmap_types.items[k];
    if (to->uses_grid[k])
      to->grid_column[k] = orr_add_cmap_grid(table, type->size, top->values.items + type->values, 1);
  }
  return table;
}

static orr_status make_tables(writer *to) {
  const topology *top = to->top;
  EACH(type, top->molecules) {
    to->copies = type->copies;
    if (to->copies) write_molecule(to, type);
  }
  to->copies = 0;
  int64_t total = to->site_rows;
  for (int k = 0; k < TABLE_COUNT; k++) total += to->rows[k];
  if (total > MAX_ROWS)
    return reject_line(&top->source, "the system has %lld terms and exclusions, and the limit is %d", (long long)total,
                       MAX_ROWS);
  for (int k = 0; k < TABLE_COUNT; k++) {
    if (!to->rows[k]) continue;
    to->tables[k] = k == CMAP_TABLE ? make_cmap_table(to)
                                    : orr->add_table(top->context, layouts[k].form, layouts[k].energy, layouts[k].arity,
                                                     layouts[k].columns, to->rows[k]);
    to->tables[k]->count = 0;
  }
  return ORR_OK;
}

orr_status build_tables(const topology *top) {
  writer to = {.top = top,
               .uses_grid = orr->allocate(top->context, (size_t)top->cmap_types.count, sizeof *to.uses_grid),
               .grid_column = orr->allocate(top->context, (size_t)top->cmap_types.count, sizeof *to.grid_column)};
  ORR_TRY(make_tables(&to));
  EACH(block, top->blocks) {
    const molecule *type = &top->molecules.items[block->molecule];
    for (int copy = 0; copy < block->copies; copy++, to.first_atom += (int32_t)type->atoms.count)
      write_molecule(&to, type);
  }
  to.first_atom = 0;
  if (last_molecule(top)->is_whole_system) write_molecule(&to, last_molecule(top));
  return ORR_OK;
}
