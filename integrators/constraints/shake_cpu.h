/* shake_cpu.h: the loops over constrained sets on a CPU. The solver makes one iteration a call, and these repeat it. */
#include "lanes_cpu.h"

/* Stars of up to three points, such as any that bonds to hydrogen make, are solved in vector lanes. */
enum { SMALL_STAR_PAIRS = 3, SMALL_STAR_ATOMS = 4, SMALL_STAR = (1 << SMALL_STAR_PAIRS) - 1 };

typedef void (*set_solver)(const shake_args *args, orr_group *group);

ORR_FUNCTION void solve_sets(const shake_args *args, set_solver solver, orr_group *groups, int count) {
  for (count = clip_block(&groups, count, args->first, args->end); count > 0; count--, groups++) {
    const int size = groups->size;
    int iterations = 0;
    do {
      groups->size = size;
      solver(args, groups);
    } while (IS_UNSOLVED(groups) && ++iterations < MAX_ITERATIONS);
    if (IS_UNSOLVED(groups)) orr_raise(args->launch, FAULT_UNSOLVED, groups->atom[0].index, 0);
    groups->size = size;
  }
}

ORR_FUNCTION void solve_star_lane(const shake_args *given, const orr_box *box, set_solver solver,
                                  const orr_real_lanes *squared, group_lanes *lanes, int lane) {
  const orr_real own[] = {squared[0].lane[lane], squared[1].lane[lane], squared[2].lane[lane]};
  const shake_args args = {
      .box = box, .end = 1, .timestep = given->timestep, .squared_lengths = own, .pairs_used = SMALL_STAR};
  orr_group group;
  group.index = 0;
  take_lane(lanes, lane, SMALL_STAR_ATOMS, &group);
  solver(&args, &group);
  put_lane(lanes, lane, SMALL_STAR_ATOMS, &group);
}

/* A group is stored as soon as it is solved, so its result does not depend on the other lanes. */
ORR_FUNCTION void solve_star_vector(const shake_args *args, set_solver solver, orr_group *groups, int count) {
  const orr_box box = *args->box;
  orr_real_lanes squared[SMALL_STAR_PAIRS];
  for (int lane = 0; lane < ORR_LANES; lane++) {
    const int64_t row = groups[orr_min_int(lane, count - 1)].index - args->first;
    for (int k = 0; k < SMALL_STAR_PAIRS; k++)
      squared[k].lane[lane] = args->squared_lengths[row * args->pair_count + k];
  }
  group_lanes lanes;
  load_lanes(groups, count, SMALL_STAR_ATOMS, &lanes);
  unsigned open = (1U << count) - 1;
  for (int iteration = 0; open && iteration < MAX_ITERATIONS; iteration++) {
    ORR_EACH_LANE(lane) solve_star_lane(args, &box, solver, squared, &lanes, lane);
    const unsigned unsolved = orr_bits_of(lanes.unsolved.all);
    for (unsigned solved = open & ~unsolved; solved; solved &= solved - 1)
      store_lane(&lanes, __builtin_ctz(solved), SMALL_STAR_ATOMS, groups + __builtin_ctz(solved));
    open &= unsolved;
  }
  if (open) orr_raise(args->launch, FAULT_UNSOLVED, groups[__builtin_ctz(open)].atom[0].index, 0);
}

ORR_FUNCTION void solve_stars_or_sets(const shake_args *args, set_solver solver, orr_group *groups, int count) {
  if (ORR_LANES < 8 || args->pairs_used > SMALL_STAR) {
    solve_sets(args, solver, groups, count);
    return;
  }
  for (count = clip_block(&groups, count, args->first, args->end); count > 0; count -= ORR_LANES, groups += ORR_LANES)
    solve_star_vector(args, solver, groups, orr_min_int(count, ORR_LANES));
}
