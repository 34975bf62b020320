/* kernels.h: the operations of the embedded-atom method: densities, embedding, then forces. See formulas.h. */
#include "formulas.h"

#if ORR_GPU
#include "pairs_gpu.h"
#else
#include "pairs_cpu.h"
#endif

ORR_KERNEL_OP_ON(sum_densities, eam, DENSITY_FIELDS) {
  WALK_PAIRS(DENSITY_PASS);
}

ORR_KERNEL_OP_ON(add_forces, eam, FORCE_FIELDS) {
  WALK_PAIRS(FORCE_PASS);
}

#define EMBED_FIELDS(X)               \
  X(READS, orr_site, sites)           \
  X(READS, int32_t, slot_type)        \
  X(READS, piece, embedding_table)    \
  X(WRITES, int64_t, density)         \
  X(WRITES, orr_site, embedded_sites) \
  X(WRITES, int32_t, is_past_table)   \
  X(ADDS, orr_sum, energy)            \
  X(CONSTANT, int32_t, wants_energy)  \
  X(VALUE, int32_t, energy_index)     \
  X(VALUE, int32_t, embedding_pieces) \
  X(VALUE, int32_t, stops_past_table) \
  X(VALUE, double, pieces_per_density)

/* The items are slots. It leaves the densities at zero for the next step. */
ORR_ITEM_OP(embed, EMBED_FIELDS) {
  const int element = args->slot_type[item], last = args->embedding_pieces - 1;
  const double place = (double)args->density[item] * args->pieces_per_density;
  const int index = place < 0 ? 0 : place < last ? (int)place : last;
  const piece embedding = args->embedding_table[orr_max_int(element, 0) * args->embedding_pieces + index];
  const orr_real t = (orr_real)(place - index);
  orr_site site = args->sites[item];
  site.charge = SLOPE_AT(embedding, t) * (orr_real)args->pieces_per_density;
  args->embedded_sites[item] = site;
  args->density[item] = 0;
  if (element < 0) return;
  if (index == last) orr_atomic_max(args->is_past_table, 1);
  if (index == last && args->stops_past_table) orr_raise(args->launch, 1, -1, 0);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)VALUE_AT(embedding, t));
}

/* A fault may have cut a step short between the first two operations. */
#define CLEAR_FIELDS(X) X(WRITES, int64_t, density)
ORR_ITEM_OP(clear_densities, CLEAR_FIELDS) {
  args->density[item] = 0;
}
