/* points.c: turns groups of atoms into the edges from which their centres are summed. */
#include "points.h"

#include "layout.h"

#include <orrery/cell.h>

static const double NO_WEIGHT = 1e-13; /* what rounding leaves of weights that cancel */

typedef struct {
  orr_context *context;
  const orr_molecules *molecules;
  double (*whole)[3]; /* the input's positions, with molecules made whole */
  double *weight;     /* by atom; all zero between points */
  edge_row *rows;
  int row_count, room, edges_in_last;
} edge_table;

static void add_edge(edge_table *table, int centre, int from, int to, double weight) {
  if (fabs(weight) < NO_WEIGHT || from == to) return;
  if (!table->row_count || table->edges_in_last == EDGES_IN_ROW || table->rows[table->row_count - 1].centre != centre) {
    if (table->row_count == table->room) {
      edge_row *larger = orr->allocate(table->context, (size_t)(table->room *= 2), sizeof *larger);
      memcpy(larger, table->rows, (size_t)table->row_count * sizeof *larger);
      orr->release(table->context, table->rows);
      table->rows = larger;
    }
    table->rows[table->row_count++] = (edge_row){{to, to, to, to}, {to, to, to, to}, .centre = centre};
    table->edges_in_last = 0;
  }
  edge_row *row = &table->rows[table->row_count - 1];
  const int k = table->edges_in_last++;
  row->from[k] = from, row->to[k] = to, row->weight[k] = weight;
}

/* The part of a group that lies in one molecule. */
typedef struct {
  double weight;
  int middle; /* its atom that is nearest its centre */
} share;

static share share_of(const edge_table *table, int molecule) {
  const int32_t *first = table->molecules->atoms + table->molecules->starts[molecule];
  const int32_t *end = table->molecules->atoms + table->molecules->starts[molecule + 1];
  share found = {0, *first};
  double moment[3] = {0}, least = INFINITY;
  for (const int32_t *atom = first; atom < end; atom++) {
    found.weight += table->weight[*atom];
    for (int k = 0; k < 3; k++) moment[k] += table->weight[*atom] * table->whole[*atom][k];
  }
  for (const int32_t *atom = first; atom < end; atom++) {
    if (table->weight[*atom] == 0) continue;
    double square = 0;
    for (int k = 0; k < 3; k++) square += pow(table->whole[*atom][k] - moment[k] / found.weight, 2);
    if (square < least) least = square, found.middle = *atom;
  }
  return found;
}

/* A bond carries the weight of all the atoms beyond it, as seen from the middle one. */
static void add_bonds(edge_table *table, int centre, int molecule, share part) {
  const orr_molecules *molecules = table->molecules;
  table->weight[part.middle] -= part.weight;
  for (int n = molecules->starts[molecule + 1] - 1; n >= molecules->starts[molecule]; n--) {
    const int atom = molecules->atoms[n], parent = molecules->parent[atom];
    if (parent >= 0) add_edge(table, centre, parent, atom, table->weight[atom]);
    if (parent >= 0) table->weight[parent] += table->weight[atom];
    table->weight[atom] = 0;
  }
}

/* Each molecule is taken at its image nearest the heaviest one. Returns the atom from which the edges lead. */
static int add_centre(edge_table *table, const orr_point *point, int centre) {
  const int molecule_count = table->molecules->count;
  share *shares = orr->allocate(table->context, (size_t)molecule_count, sizeof *shares), hub = {0, 0};
  for (int k = 0; k < point->count; k++) table->weight[point->atoms[k]] = point->weights[k];
  for (int molecule = 0; molecule < molecule_count; molecule++) {
    shares[molecule] = share_of(table, molecule);
    if (shares[molecule].weight > hub.weight) hub = shares[molecule];
  }
  for (int molecule = 0; molecule < molecule_count; molecule++) {
    if (shares[molecule].weight == 0) continue;
    add_edge(table, centre, hub.middle, shares[molecule].middle, shares[molecule].weight);
    add_bonds(table, centre, molecule, shares[molecule]);
  }
  orr->release(table->context, shares);
  return hub.middle;
}

static edge_table open_table(orr_context *context) {
  const orr_system *system = orr->system(context);
  const size_t atoms = (size_t)system->atom_count;
  edge_table table = {context,
                      orr->molecules(context),
                      .whole = orr->allocate(context, atoms, sizeof *table.whole),
                      .weight = orr->allocate(context, atoms, sizeof *table.weight),
                      .rows = orr->allocate(context, 1, sizeof *table.rows),
                      .room = 1};
  memcpy(table.whole, system->position, atoms * sizeof *table.whole);
  if (system->periodic) orr_make_whole(table.molecules, system->box, table.whole);
  return table;
}

/* The box vectors that have a part along an axis that the variable uses. */
static int vectors_that_count(const orr_system *system, const orr_variable *variable) {
  const unsigned axes = ~variable->unused_axes & 7;
  unsigned vectors = axes;
  for (int vector = 1; system->periodic && vector < 3; vector++)
    for (int axis = 0; axis < vector; axis++)
      if (axes >> axis & 1 && system->box[vector][axis] != 0) vectors |= 1U << vector;
  return (int)vectors;
}

static orr_rows upload_rows(orr_context *context, const char *name, int arity, int count, size_t row_bytes,
                            const void *rows) {
  orr_array *array = orr_array_of(context, name, ORR_INT32, (size_t)count * row_bytes / sizeof(int32_t), rows);
  return (orr_rows){array, arity, .count = count};
}

static void upload_centres(orr_context *context, const orr_variables *all, int variable_count, point_tables *tables) {
  const size_t rows = (size_t)variable_count * ORR_MAX_POINTS;
  const bool is_divided = orr->domain(context)->network;
  int32_t(*points)[4] = orr->allocate(context, rows, sizeof *points);
  anchor_row *anchors = orr->allocate(context, rows, sizeof *anchors);
  edge_table edges = open_table(context);
  for (int biased = 1; biased >= 0; biased--) {
    ORR_EACH_VARIABLE(variable, all) {
      for (int k = 0; variable->is_biased == biased && k < variable->point_count; k++) {
        const orr_point *point = &variable->points[k];
        const int centre = point->count > 1 || is_divided ? tables->centre_count++ : -1;
        const int atom = point->count > 1 ? add_centre(&edges, point, centre) : point->atoms[0];
        const int32_t row[] = {is_divided ? -1 : atom, centre, vectors_that_count(orr->system(context), variable)};
        memcpy(points[ORR_MAX_POINTS * variable->base.reading + k], row, sizeof row);
        if (is_divided) anchors[centre] = (anchor_row){atom, centre};
      }
    }
    tables->edges[biased] = upload_rows(context, biased ? "biased_edges" : "other_edges", 2 * EDGES_IN_ROW,
                                        edges.row_count, sizeof(edge_row), edges.rows);
    edges.row_count = 0;
  }
  tables->anchors = upload_rows(context, "anchors", 1, is_divided ? tables->centre_count : 0, sizeof *anchors, anchors);
  orr_array_of(context, "points", ORR_INT32, 4 * rows, points);
  tables->centres = orr->array(context, "centres", ORR_INT64, 3 * (size_t)tables->centre_count);
  void *const spent[] = {points, anchors, edges.rows, edges.weight, edges.whole};
  for (size_t k = 0; k < sizeof spent / sizeof *spent; k++) orr->release(context, spent[k]);
}

static int pushed_points(const orr_variable *variable) {
  return variable->is_biased && is_function_of_points(variable) ? variable->point_count : 0;
}

static orr_rows upload_members(orr_context *context, const orr_variables *all) {
  size_t count = 0, next = 0;
  ORR_EACH_VARIABLE(variable, all) {
    for (int k = 0; k < pushed_points(variable); k++) count += (size_t)variable->points[k].count;
  }
  int32_t(*members)[4] = orr->allocate(context, count, sizeof *members);
  double *weights = orr->allocate(context, count, sizeof *weights);
  ORR_EACH_VARIABLE(variable, all) {
    for (int k = 0; k < pushed_points(variable); k++)
      for (int n = 0; n < variable->points[k].count; n++, next++) {
        const int32_t row[] = {variable->points[k].atoms[n], variable->base.reading, k, k == 0 && n == 0};
        memcpy(members[next], row, sizeof row);
        weights[next] = variable->points[k].weights[n];
      }
  }
  orr_rows rows = upload_rows(context, "members", 1, (int)count, sizeof *members, members);
  rows.with[0] = orr_array_of(context, "member_weights", ORR_REAL, count, weights);
  orr->release(context, members);
  orr->release(context, weights);
  return rows;
}

void upload_points(orr_context *context, const orr_variables *all, int variable_count, point_tables *tables) {
  *tables = (point_tables){.members = upload_members(context, all)};
  upload_centres(context, all, variable_count, tables);
  orr->divide_rows(context, &tables->members);
  orr->divide_rows(context, &tables->anchors);
  for (int biased = 0; biased < 2; biased++) orr->divide_rows(context, &tables->edges[biased]);
}
