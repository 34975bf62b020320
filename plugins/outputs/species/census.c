/* census.c: finds the molecules of one frame, and counts them by formula. */
#include "species.h"

#include <stdlib.h>

static int32_t root_of(int32_t *parent, int32_t atom) {
  while (parent[atom] != atom) atom = parent[atom] = parent[parent[atom]];
  return atom;
}

/* Numbers the molecules from 0, and returns how many there are. */
static int find_molecules(int atoms, const orr_bond_order *bonds, int64_t bond_count, int32_t *molecule) {
  for (int atom = 0; atom < atoms; atom++) molecule[atom] = atom;
  for (const orr_bond_order *bond = bonds; bond < bonds + bond_count; bond++) {
    const int32_t a = root_of(molecule, bond->atoms[0]), b = root_of(molecule, bond->atoms[1]);
    molecule[a > b ? a : b] = a > b ? b : a;
  }
  int count = 0; /* a parent comes before its children, so it has its number by then */
  for (int atom = 0; atom < atoms; atom++) molecule[atom] = molecule[atom] == atom ? count++ : molecule[molecule[atom]];
  return count;
}

/* A composition is a count for each element, and ends with -1. */
static int compare_compositions(const void *first, const void *second) {
  const int32_t *a = first, *b = second;
  while (*a == *b && *a >= 0) a++, b++;
  return *b - *a;
}

void write_census(orr_context *context, FILE *stream, const orr_frame *frame, const element_list *elements,
                  const orr_bond_order *bonds, int64_t bond_count) {
  const int atoms = orr->system(context)->atom_count;
  int32_t *molecule = orr->allocate(context, (size_t)atoms, sizeof *molecule);
  const size_t count = (size_t)find_molecules(atoms, bonds, bond_count, molecule), width = (size_t)elements->count + 1;
  int32_t *compositions = orr->allocate(context, count * width, sizeof *compositions);
  for (int atom = 0; atom < atoms; atom++)
    compositions[(size_t)molecule[atom] * width + (size_t)elements->of_atom[atom]]++;
  for (size_t k = 1; k <= count; k++) compositions[k * width - 1] = -1;
  qsort(compositions, count, width * sizeof *compositions, compare_compositions);
  for (size_t first = 0, end = 0; first < count; first = end) {
    const int32_t *own = compositions + first * width;
    while (end < count && !compare_compositions(own, compositions + end * width)) end++;
    fprintf(stream, "%lld %.14g %zu ", (long long)frame->step, frame->time, end - first);
    for (int k = 0; k < elements->count; k++) {
      if (own[k]) fputs(elements->symbols[k], stream);
      if (own[k] > 1) fprintf(stream, "%d", own[k]);
    }
    fputc('\n', stream);
  }
  orr->release(context, compositions);
  orr->release(context, molecule);
}
