/* settle_cpu.h: the loop over rigid waters on a CPU. */
#include "lanes_cpu.h"

enum { WATER_ATOMS = 3 };

typedef void (*water_solver)(const water_args *args, orr_group *group);

ORR_FUNCTION void solve_water_lane(const water_args *args, water_solver solver, group_lanes *lanes, int lane) {
  orr_group group;
  group.index = args->first;
  take_lane(lanes, lane, WATER_ATOMS, &group);
  solver(args, &group);
  put_lane(lanes, lane, WATER_ATOMS, &group);
}

ORR_FUNCTION void solve_waters(const water_args *given, water_solver solver, orr_group *groups, int count) {
  const orr_box box = *given->box;
  water_args args = *given;
  args.box = &box, args.first = 0, args.end = 1;
  for (count = clip_block(&groups, count, given->first, given->end); count > 0;
       count -= ORR_LANES, groups += ORR_LANES) {
    group_lanes lanes;
    load_lanes(groups, count, WATER_ATOMS, &lanes);
    ORR_EACH_LANE(lane) solve_water_lane(&args, solver, &lanes, lane);
    for (int lane = 0; lane < orr_min_int(count, ORR_LANES); lane++) {
      store_lane(&lanes, lane, WATER_ATOMS, groups + lane);
      if (lanes.unsolved.lane[lane]) orr_raise(args.launch, FAULT_UNSOLVED, groups[lane].atom[0].index, 0);
    }
  }
}
