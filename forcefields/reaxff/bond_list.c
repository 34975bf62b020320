/* bond_list.c: reads the bonds back from the device, and gathers those of all ranks. */
#include "bond_list.h"

#include <orrery/device.h>
#include <stdlib.h>
#include <string.h>

static int compare_bonds(const void *first, const void *second) {
  const orr_bond_order *a = first, *b = second;
  if (a->atoms[0] != b->atoms[0]) return a->atoms[0] - b->atoms[0];
  return a->atoms[1] != b->atoms[1] ? a->atoms[1] - b->atoms[1] : (a->order < b->order) - (a->order > b->order);
}

static void *read_whole(orr_context *context, const orr_array *array, size_t word_bytes) {
  void *values = orr->allocate(context, array->count, word_bytes);
  orr->read(context, array, values);
  return values;
}

static int count_own_atoms(orr_context *context) {
  const orr_live own = orr->domain(context)->own_atoms;
  if (!own.array) return orr->system(context)->atom_count;
  int32_t *words = read_whole(context, own.array, sizeof *words);
  const int count = words[own.index];
  orr->release(context, words);
  return count;
}

/* Those whose first atom is this rank's. */
static orr_bond_order *list_own_bonds(orr_context *context, double least, int64_t *count) {
  const int atoms = count_own_atoms(context);
  int32_t(*spans)[4] = read_whole(context, orr->find_array(context, "spans"), sizeof(int32_t));
  int32_t *id_of = read_whole(context, orr->find_array(context, "id_of_place"), sizeof *id_of);
  int32_t *partner = read_whole(context, orr->find_array(context, "bond_partner"), sizeof *partner);
  double *order = read_whole(context, orr->find_array(context, "bond_order"), sizeof *order);
  orr_bond_order *bonds = NULL;
  for (int pass = 0; pass < 2; pass++) { /* the first only counts */
    if (pass) bonds = orr->allocate(context, (size_t)*count + 1, sizeof *bonds);
    *count = 0;
    for (int place = 0; place < atoms; place++)
      for (int k = spans[place][0]; k < spans[place][0] + spans[place][1]; k++) {
        if (order[k] <= least || id_of[place] > id_of[partner[k]]) continue;
        if (pass) bonds[*count] = (orr_bond_order){{id_of[place], id_of[partner[k]]}, order[k]};
        ++*count;
      }
  }
  void *const scratch[] = {spans, id_of, partner, order};
  for (size_t k = 0; k < sizeof scratch / sizeof *scratch; k++) orr->release(context, scratch[k]);
  return bonds;
}

/* Takes a rank's own bonds, and returns all of them on rank 0 and none elsewhere. */
static orr_bond_order *gather_bonds(orr_context *context, const orr_network *network, orr_bond_order *own,
                                    int64_t *count) {
  int64_t *counts = orr->allocate(context, (size_t)network->size, sizeof *counts), total = 0;
  network->gather(count, sizeof *count, counts);
  for (int rank = 0; network->rank == 0 && rank < network->size; rank++) total += counts[rank];
  orr_bond_order *all = orr->allocate(context, (size_t)total + 1, sizeof *all), *next = all;
  if (network->rank == 0) {
    memcpy(all, own, (size_t)*count * sizeof *own);
    for (int rank = 1; rank < network->size; rank++)
      network->start_receive(rank, next += counts[rank - 1], (size_t)counts[rank] * sizeof *all);
  } else {
    network->start_send(0, own, (size_t)*count * sizeof *own);
  }
  network->await();
  orr->release(context, counts);
  orr->release(context, own);
  *count = total;
  return all;
}

orr_bond_order *list_bonds(orr_context *context, double least, int64_t *count) {
  const orr_network *network = orr->domain(context)->network;
  orr_bond_order *bonds = list_own_bonds(context, least, count);
  if (network) bonds = gather_bonds(context, network, bonds, count);
  qsort(bonds, (size_t)*count, sizeof *bonds, compare_bonds);
  return bonds;
}
