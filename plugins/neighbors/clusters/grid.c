/* grid.c: chooses the sorting grid. */
#include "grid.h"

#include "shared.h"
#include <orrery/cell.h>
#include <orrery/constants.h>
#include <orrery/pairs.h>

enum { LEAST_COLUMN_ATOMS = 128, LAYERS_PER_BRICK = 4, FEW_SLOTS = 100000 };

static int parts(double length, double part, double most) {
  return (int)fmax(1, fmin(rint(length / part), most));
}

/* Unlike the mean density, this is not diluted by empty space around a droplet or a slab. */
static double local_density(orr_context *context, const double box[3][3], const double (*position)[3], int atoms) {
  const double volume = orr_cell_volume(box), edge = fmax(1, cbrt(volume / atoms));
  int bins[3];
  size_t bin_count = 1;
  for (int k = 0; k < 3; k++) bin_count *= (size_t)(bins[k] = parts(box[k][k], edge, 8.0 * atoms / (double)bin_count));
  int32_t *counts = orr->allocate(context, bin_count, sizeof *counts);
  double companions = 0;
  for (int atom = 0; atom < atoms; atom++) {
    double fraction[3];
    orr_cell_fractions(box, position[atom], fraction);
    size_t bin = 0;
    for (int k = 0; k < 3; k++)
      bin = bin * (size_t)bins[k] + (size_t)((int)((fraction[k] - floor(fraction[k])) * bins[k]) % bins[k]);
    companions += 2 * counts[bin]++;
  }
  orr->release(context, counts);
  return fmax(atoms / volume, companions / atoms * (double)bin_count / volume);
}

static double cluster_edge(double density) {
  return cbrt(ORR_CLUSTER_ATOMS / density);
}

static int slots_for(int atoms, int columns) {
  return (atoms + (BRICK - 1) * columns) / BRICK * BRICK;
}

sort_grid choose_grid(orr_context *context) {
  const int atoms = orr->system(context)->atom_count;
  double box[3][3], (*position)[3] = orr->allocate(context, (size_t)atoms, sizeof *position);
  orr->positions(context, position, box);
  sort_grid grid = {.volume = orr_cell_volume(box), .density = local_density(context, box, position, atoms)};
  orr->release(context, position);

  /* Each column may waste a brick, and each cell costs memory, so a mostly empty box gets a coarser grid. */
  const double most_columns = fmax(1, fmin(atoms / 16.0, (SLOT_LIMIT - atoms) / (double)BRICK - 2));
  const double edge = cluster_edge(grid.density), width = fmax(2 * edge, sqrt(box[0][0] * box[1][1] / most_columns));
  grid.columns_a = parts(box[0][0], width, most_columns);
  grid.columns_b = parts(box[1][1], width, most_columns / grid.columns_a);
  const int columns = grid.columns_a * grid.columns_b;
  grid.layers = parts(box[2][2], edge / LAYERS_PER_BRICK, 4.0 * atoms / columns);
  grid.slot_count = slots_for(atoms, columns);
  return grid;
}

int most_own_columns(const sort_grid *grid, orr_context *context) {
  const orr_network *network = orr->domain(context)->network;
  const int share = orr->system(context)->atom_count / (network ? network->size : 1);
  return (int)fmin(grid->columns_a * grid->columns_b, 4 + (double)share / LEAST_COLUMN_ATOMS);
}

slot_counts count_slots(const sort_grid *grid, orr_context *context) {
  const orr_domain *domain = orr->domain(context);
  if (!domain->network) return (slot_counts){grid->slot_count, grid->slot_count, grid->slot_count};
  const int own = slots_for(domain->own_room, most_own_columns(grid, context));
  const int sorted =
      own + slots_for(domain->halo_room, (int)fmin(grid->columns_a * grid->columns_b, domain->halo_room));
  return (slot_counts){own, sorted, sorted + slots_for(domain->halo_room, 1)};
}

int expected_row_length(const sort_grid *grid, const double box[3][3], double radius) {
  /* Clusters lean as the box does, and so reach further. */
  double skew = 1;
  for (int k = 1; k < 3; k++) skew *= orr_cell_length(box, k) / box[k][k];
  const double reach = radius + 0.55 * cluster_edge(grid->density) * skew;
  /* Longer rows cost only memory, and growing them costs a GPU its graphs. */
  const double margin = grid->slot_count < FEW_SLOTS ? 2 : 1.25;
  return (int)fmin(grid->slot_count, 64 + margin * grid->density * 2 / 3 * ORR_PI * reach * reach * reach);
}
