/* watch_cpu.h: `watch` on a CPU. It lists the atoms of a batch of groups, and sums their risks an atom to a lane. */
#include <orrery/kernel/simd.h>

enum { WATCHED_ATOMS = ORR_BATCH * ORR_GROUP_SIZE };
enum { WATCH_AHEAD = 128 }; /* atoms; a block is too short for the processor to see the pattern */

ORR_FUNCTION orr_real risk_of_atoms(const watch_args *args, int list, const orr_atom *const *atoms, int count) {
  orr_site *reference = args->reference + (int64_t)list * args->atom_room;
  if (args->list_origins[list].is_new != 0)
    for (int k = 0; k < count; k++) reference[atoms[k]->index] = args->sites[atoms[k]->slot];
  orr_quad ticks[WATCHED_ATOMS + ORR_LANES];
  for (int k = 0; k < count; k++) {
    __builtin_prefetch(reference + atoms[k]->index + WATCH_AHEAD);
    ticks[k] = *(const orr_quad *)&atoms[k]->site - *(const orr_quad *)(reference + atoms[k]->index);
  }
  ORR_UNROLLED (int k = 0; k < ORR_LANES; k++) ticks[count + k] = (orr_quad){0};

  const orr_triangle tick = args->box->tick;
  const allowance allowed = allowance_of(args, tick, list);
  orr_real_lanes risk = {{0}};
  for (int first = 0; first < count; first += ORR_LANES) {
    const orr_vecs moved = orr_separations(tick, orr_load_sites((const orr_site *)ticks + first), (orr_site){0});
    const orr_real_lanes squared = {moved.x * moved.x + moved.y * moved.y + moved.z * moved.z};
    ORR_EACH_LANE(k) risk.lane[k] += risk_of(allowed, squared.lane[k]);
  }
  return orr_min(orr_sum_lanes(risk.all), allowed.certain);
}

/* Slots are scattered, and other threads have read them, so they are asked for early and written last. */
ORR_FUNCTION void watch_batch(const watch_args *args, const orr_group *groups, int group_count) {
  const orr_atom *atoms[WATCHED_ATOMS];
  int count = 0;
  for (const orr_group *group = groups; group < groups + group_count; group++)
    ORR_EACH_ATOM (group, k) {
      __builtin_prefetch(args->sites + group->atom[k].slot, 1);
      atoms[count++] = group->atom + k;
    }
  for (int list = WIDE; list <= TIGHT; list++) add_risk(args, list, risk_of_atoms(args, list, atoms, count));
  for (int k = 0; k < count; k++) args->sites[atoms[k]->slot] = atoms[k]->site;
}

ORR_BLOCK_OP_ON(watch, watch, WATCH_FIELDS) {
  for (int first = 0; first < count; first += ORR_BATCH)
    watch_batch(args, groups + first, orr_min_int(count - first, ORR_BATCH));
}
