/* cells.c: sorts both sets of atoms into the cells of one grid, and pairs each cell with those within reach. */
#include "cells.h"

#include <orrery/cell.h>

enum { CELLS_PER_RANGE = 2, FEWEST_ATOMS_PER_CELL = 4, BATCH = 512 };

typedef struct {
  const double (*box)[3];
  int size[3], reach[3], count;
} grid;

typedef struct {
  double at[3]; /* in the box */
  int32_t family, cell;
} point;

typedef struct {
  int32_t *starts; /* by cell */
  point *points;
} sorted_atoms;

static grid choose_grid(const double box[3][3], double range, int atom_count) {
  const double edge = fmax(range / CELLS_PER_RANGE, cbrt(FEWEST_ATOMS_PER_CELL * orr_cell_volume(box) / atom_count));
  grid cells = {.box = box, .count = 1};
  for (int k = 0; k < 3; k++) {
    const double width = orr_cell_width(box, k);
    cells.count *= cells.size[k] = (int)fmax(1, width / edge);
    cells.reach[k] = (int)ceil(range * cells.size[k] / width);
  }
  return cells;
}

static point locate(const grid *cells, const double position[3], int32_t family) {
  point found = {.family = family};
  double fraction[3];
  orr_cell_fractions(cells->box, position, fraction);
  for (int k = 0; k < 3; k++) {
    fraction[k] -= floor(fraction[k]); /* which may round to 1 */
    found.cell = found.cell * cells->size[k] + (int)fmin(fraction[k] * cells->size[k], cells->size[k] - 1);
  }
  orr_cell_position(cells->box, fraction, found.at);
  return found;
}

static sorted_atoms sort_atoms(orr_context *context, const grid *cells, const orr_selection *atoms,
                               const int32_t *family, const double (*position)[3]) {
  point *points = orr->allocate(context, (size_t)atoms->count, sizeof *points);
  const sorted_atoms sorted = {orr->allocate(context, (size_t)cells->count + 2, sizeof *sorted.starts),
                               orr->allocate(context, (size_t)atoms->count, sizeof *points)};
  for (int32_t n = 0; n < atoms->count; n++) {
    points[n] = locate(cells, position[atoms->atoms[n]], family[atoms->atoms[n]]);
    sorted.starts[points[n].cell + 2]++;
  }
  for (int cell = 0; cell < cells->count; cell++) sorted.starts[cell + 2] += sorted.starts[cell + 1];
  for (int32_t n = 0; n < atoms->count; n++) sorted.points[sorted.starts[points[n].cell + 1]++] = points[n];
  orr->release(context, points);
  return sorted;
}

/* Squared distances that wait to be counted. Collecting them first keeps branches out of the loop over pairs. */
typedef struct {
  const pair_histogram *histogram;
  int weight, count;
  double squares[BATCH];
} tally;

static void count_batch(tally *batch) {
  const pair_histogram *histogram = batch->histogram;
  const double per_bin = 1 / histogram->bin;
  for (int n = 0; n < batch->count; n++) {
    const int bin = (int)(sqrt(batch->squares[n]) * per_bin);
    if (bin < histogram->bin_count) histogram->counts[bin] += batch->weight;
  }
  batch->count = 0;
}

/* The partners are moved by `shift`. */
static void collect(tally *batch, const point *own, const point *partner, const point *end, const double shift[3]) {
  const double range = batch->histogram->bin * batch->histogram->bin_count;
  const double x = own->at[0] - shift[0], y = own->at[1] - shift[1], z = own->at[2] - shift[2];
  for (; partner < end; partner++) {
    const double dx = partner->at[0] - x, dy = partner->at[1] - y, dz = partner->at[2] - z;
    const double squared = batch->squares[batch->count] = dx * dx + dy * dy + dz * dz;
    batch->count += (squared < range * range) & (partner->family != own->family);
    if (batch->count == BATCH) count_batch(batch);
  }
}

/* Pairs each cell with the one at `offset` from it. */
static void count_offset(const pair_histogram *histogram, const grid *cells, sorted_atoms from, sorted_atoms to,
                         const int offset[3], int weight) {
  const int *size = cells->size;
  tally batch = {.histogram = histogram, .weight = weight};
  for (int cell = 0; cell < cells->count; cell++) {
    const int place[3] = {cell / size[2] / size[1], cell / size[2] % size[1], cell % size[2]};
    double boxes[3], shift[3];
    int other = 0;
    for (int k = 0; k < 3; k++) {
      const int lifted = place[k] + offset[k] + cells->reach[k] * size[k], turns = lifted / size[k];
      other = other * size[k] + lifted % size[k];
      boxes[k] = turns - cells->reach[k];
    }
    orr_cell_position(cells->box, boxes, shift);
    for (int32_t n = from.starts[cell]; n < from.starts[cell + 1]; n++)
      collect(&batch, from.points + n, to.points + to.starts[other], to.points + to.starts[other + 1], shift);
  }
  count_batch(&batch);
}

/* Within one set, opposite offsets give the same pairs. */
void count_pairs(const pair_histogram *histogram, orr_context *context, const orr_frame *frame) {
  const bool is_one_set = histogram->from.atoms == histogram->to.atoms;
  const grid cells = choose_grid(frame->box, histogram->bin * histogram->bin_count, histogram->to.count);
  const sorted_atoms from = sort_atoms(context, &cells, &histogram->from, histogram->family, frame->position);
  const sorted_atoms to =
      is_one_set ? from : sort_atoms(context, &cells, &histogram->to, histogram->family, frame->position);
  for (int a = -cells.reach[0]; a <= cells.reach[0]; a++)
    for (int b = -cells.reach[1]; b <= cells.reach[1]; b++)
      for (int c = -cells.reach[2]; c <= cells.reach[2]; c++) {
        const int leading = a ? a : b ? b : c, weight = !is_one_set || !leading ? 1 : leading > 0 ? 2 : 0;
        if (weight) count_offset(histogram, &cells, from, to, (int[]){a, b, c}, weight);
      }
  orr->release(context, from.starts), orr->release(context, from.points);
  if (!is_one_set) orr->release(context, to.starts), orr->release(context, to.points);
}
