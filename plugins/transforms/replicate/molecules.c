/* molecules.c: join bonded atoms into trees that record each atom's periodic image. */
#include "molecules.h"

#include <orrery/cell.h>

typedef struct {
  int64_t shift[3]; /* in box vectors, on top of the parent's; zero for a root */
  int32_t parent;
  bool endless; /* of a root */
} node;

void nearest_image(const orr_system *system, int32_t to, int32_t from, int64_t shift[3]) {
  double separation[3], fraction[3];
  for (int k = 0; k < 3; k++) separation[k] = system->position[to][k] - system->position[from][k];
  orr_cell_fractions(system->box, separation, fraction);
  for (int k = 0; k < 3; k++) shift[k] = -llrint(fraction[k]);
}

/* Also sums the shifts on the way, and halves the path. */
static int32_t find_root(node *nodes, int32_t atom, int64_t shift[3]) {
  shift[0] = shift[1] = shift[2] = 0;
  for (; nodes[atom].parent != atom; atom = nodes[atom].parent) {
    const node *parent = &nodes[nodes[atom].parent];
    for (int k = 0; k < 3; k++) {
      nodes[atom].shift[k] += parent->shift[k];
      shift[k] += nodes[atom].shift[k];
    }
    nodes[atom].parent = parent->parent;
  }
  return atom;
}

/* The lower root stays, so that a molecule's first atom does not move. */
static void join(node *nodes, const orr_system *system, int32_t first, int32_t second) {
  int64_t first_shift[3], second_shift[3], gap[3];
  const int32_t first_root = find_root(nodes, first, first_shift), second_root = find_root(nodes, second, second_shift);
  nearest_image(system, second, first, gap);
  for (int k = 0; k < 3; k++) gap[k] += first_shift[k] - second_shift[k];
  if (first_root == second_root) {
    nodes[first_root].endless |= gap[0] || gap[1] || gap[2];
    return;
  }
  const bool first_stays = first_root < second_root;
  node *root = &nodes[first_stays ? first_root : second_root], *child = &nodes[first_stays ? second_root : first_root];
  for (int k = 0; k < 3; k++) child->shift[k] = first_stays ? gap[k] : -gap[k];
  child->parent = root->parent;
  root->endless |= child->endless;
}

int32_t *make_molecules_whole(orr_context *context, orr_system *system) {
  node *nodes = orr->allocate(context, (size_t)system->atom_count, sizeof *nodes);
  int32_t *molecule = orr->allocate(context, (size_t)system->atom_count, sizeof *molecule);
  for (int atom = 0; atom < system->atom_count; atom++) nodes[atom].parent = atom;
  for (int64_t k = 0; k < system->bond_count; k++) join(nodes, system, system->bonds[k][0], system->bonds[k][1]);
  for (int atom = 0; atom < system->atom_count; atom++) {
    int64_t shift[3];
    double move[3];
    const int32_t root = find_root(nodes, atom, shift);
    molecule[atom] = nodes[root].endless ? -1 : root;
    orr_cell_position(system->box, (double[]){(double)shift[0], (double)shift[1], (double)shift[2]}, move);
    for (int k = 0; k < 3; k++) system->position[atom][k] += move[k];
  }
  orr->release(context, nodes);
  return molecule;
}
