/* watch_cpu.h: the loop of `watch` on a CPU. It renews the references itself, then hands the body one atom at a time
 * and local copies of all else, so that the compiler works out the skins once for a block. */

enum { WATCH_AHEAD = 128 }; /* atoms; a block is too short for the processor to see the pattern */

ORR_FUNCTION void watch_groups(const watch_args *given, void (*body)(const watch_args *, orr_group *),
                               const orr_group *groups, int count) {
  const orr_group *end = groups + count;
  list_origin origins[2];
  ORR_UNROLLED (int list = WIDE; list <= TIGHT; list++) {
    origins[list].inverse_diagonal = given->list_origins[list].inverse_diagonal, origins[list].is_new = 0;
    orr_site *reference = given->reference + (int64_t)list * given->atom_count;
    for (const orr_group *group = groups; given->list_origins[list].is_new != 0 && group < end; group++)
      for (int k = 0; k < group->size; k++) reference[group->atom[k].index] = given->sites[group->atom[k].slot];
  }
  const orr_box box = *given->box;
  risk_sums risk = {{0, 0}};
  watch_args args = *given;
  args.box = &box, args.list_origins = origins, args.risk = &risk;
  args.launch.step = 1; /* the body adds to the sums of the next step, which are then the first */
  for (const orr_group *group = groups; group < end; group++) {
    __builtin_prefetch(args.reference + group->atom->index + WATCH_AHEAD);
    __builtin_prefetch(args.reference + args.atom_count + group->atom->index + WATCH_AHEAD);
    for (const orr_atom *atom = group->atom, *last = atom + group->size; atom < last; atom++) {
      orr_group alone;
      alone.size = 1;
      ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++)
        alone.atom[k].site = atom->site, alone.atom[k].index = atom->index, alone.atom[k].slot = atom->slot;
      body(&args, &alone);
    }
  }
  for (int list = WIDE; list <= TIGHT; list++)
    orr_add_common(&given->risk[(given->launch.step + 1) & 1].of_list[list], risk.of_list[list]);
}
