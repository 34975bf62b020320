/* molecules.h: the system's molecules, and their geometry in a periodic box on the host. */
#ifndef ORRERY_MOLECULES_H
#define ORRERY_MOLECULES_H

#include <orrery/cell.h>
#include <stdint.h>

/* Sets of atoms that bonds, constraints and virtual sites tie together. */
typedef struct {
  int32_t count;
  /* Molecule m is atoms[starts[m]] up to atoms[starts[m + 1]], breadth first from its lowest atom. */
  const int32_t *starts, *atoms;
  const int32_t *parent;  /* by atom: the earlier one that it is tied to, or -1 */
  const int32_t *of_atom; /* by atom: its molecule */
} orr_molecules;

/* Puts each atom at the image nearest its parent. A molecule that is bonded to its own image stays one cell's worth of
 * atoms, cut at the bonds that are farthest from its first atom. */
static inline void orr_make_whole(const orr_molecules *molecules, const double box[3][3], double (*position)[3]) {
  const double reach = orr_cell_least_width(box) / 2;
  for (int32_t n = 0; n < molecules->starts[molecules->count]; n++) {
    const int32_t atom = molecules->atoms[n], parent = molecules->parent[atom];
    if (parent < 0) continue;
    double *at = position[atom], *anchor = position[parent];
    double bond[3] = {at[0] - anchor[0], at[1] - anchor[1], at[2] - anchor[2]};
    if (bond[0] * bond[0] + bond[1] * bond[1] + bond[2] * bond[2] < reach * reach) continue;
    orr_cell_separation(box, at, anchor, bond);
    for (int k = 0; k < 3; k++) at[k] = anchor[k] + bond[k];
  }
}

/* Moves all atoms by `shift`, then each molecule by box vectors so that the mean of its positions lies in the box. */
static inline void orr_wrap_molecules(const orr_molecules *molecules, const double box[3][3], const double shift[3],
                                      double (*position)[3]) {
  for (int32_t m = 0; m < molecules->count; m++) {
    const int32_t *first = molecules->atoms + molecules->starts[m], *end = molecules->atoms + molecules->starts[m + 1];
    double x = 0, y = 0, z = 0, cells[3], back[3];
    for (const int32_t *atom = first; atom < end; atom++)
      x += position[*atom][0], y += position[*atom][1], z += position[*atom][2];
    const double share = 1.0 / (double)(end - first);
    orr_cell_fractions(box, (double[]){share * x + shift[0], share * y + shift[1], share * z + shift[2]}, cells);
    orr_cell_position(box, (double[]){floor(cells[0]), floor(cells[1]), floor(cells[2])}, back);
    x = shift[0] - back[0], y = shift[1] - back[1], z = shift[2] - back[2];
    for (const int32_t *atom = first; atom < end; atom++)
      position[*atom][0] += x, position[*atom][1] += y, position[*atom][2] += z;
  }
}

#endif
