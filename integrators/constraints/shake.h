/* shake.h: matrix SHAKE: Newton's method on all the constraints of a group at once. */
#include "common.h"

enum { MAX_ITERATIONS = 24 };

/* Newton's method squares the relative error, so a correction of this size leaves far less than rounding. */
#define LAST_CORRECTION ORR_R(ORR_DOUBLE ? 1e-8 : 2e-5)

/* Each group has `pair_count` squared lengths (nm^2), with 0 for a pair that is free. */
#define SHAKE_FIELDS(X)               \
  RANGE_FIELDS(X)                     \
  X(VALUE, orr_real, timestep)        \
  X(READS, orr_real, squared_lengths) \
  X(CONSTANT, int32_t, pair_count)    \
  X(CONSTANT, int32_t, pairs_used) /* a bit for each pair that any of the groups holds */
ORR_ARGUMENTS(shake, SHAKE_FIELDS)

/* A GPU works through a group's free pairs too, which get no bond, so that a warp never branches. So does a
 * CPU's vector lane, which has lengths of its own and so a `pair_count` of 0. */
#if ORR_GPU
#define ITERATIONS_IN_A_CALL MAX_ITERATIONS
#define EACH_PAIR(pairs, k)                    \
  ORR_UNROLLED (int k = 0; k < ALL_PAIRS; k++) \
    if (SECOND_PLACE(k) < ORR_GROUP_SIZE && (pairs) >> k & 1)
#else
#include "shake_cpu.h"
#define ITERATIONS_IN_A_CALL 1
#define EACH_PAIR(pairs, k)                                                                    \
  _Pragma("GCC unroll 3") for (int k = 0; (k) < 31 - __builtin_clz(2 * (unsigned)(pairs) + 1); \
                               (k)++) if ((pairs) >> (k)&1)
#endif

#define FIRST_OF(group, pair) (group)->atom[FIRST_PLACE(pair)]
#define SECOND_OF(group, pair) (group)->atom[SECOND_PLACE(pair)]

typedef struct {
  int pairs;
  orr_real squared[ALL_PAIRS];
  orr_vec bond[ALL_PAIRS];
} bond_set;

ORR_FUNCTION void load_bonds(const shake_args *args, const orr_group *group, bond_set *set) {
  const orr_triangle tick = args->box->tick;
  const orr_real *squared = args->squared_lengths + (int64_t)args->pair_count * (group->index - args->first);
  set->pairs = args->pairs_used;
  EACH_PAIR(args->pairs_used, k) {
    const orr_site from = FIRST_OF(group, k).site;
    set->squared[k] = squared[k];
    set->bond[k] = orr_separation(tick, squared[k] > 0 ? SECOND_OF(group, k).site : from, from);
    if (!ORR_GPU && squared[k] == 0 && args->pair_count) set->pairs &= ~(1 << k);
  }
}

/* Replaces `values` with the solution. The matrix is near enough to a positive definite one to need no pivoting. */
ORR_FUNCTION void solve(int pairs, orr_real matrix[ALL_PAIRS][ALL_PAIRS], orr_real values[ALL_PAIRS]) {
  EACH_PAIR(pairs, pivot) {
    const orr_real inverse = 1 / matrix[pivot][pivot];
    values[pivot] *= inverse;
    EACH_PAIR(pairs, column) {
      if (column > pivot) matrix[pivot][column] *= inverse;
    }
    EACH_PAIR(pairs, row) {
      if (row == pivot) continue;
      values[row] -= matrix[row][pivot] * values[pivot];
      EACH_PAIR(pairs, column) {
        if (column > pivot) matrix[row][column] -= matrix[row][pivot] * matrix[pivot][column];
      }
    }
  }
}

/* How the relative velocity of pair `row` answers a unit impulse that parts pair `column`. */
ORR_FUNCTION orr_real mobility(const orr_group *group, int row, int column) {
  const orr_real first = FIRST_OF(group, row).inverse_mass, second = SECOND_OF(group, row).inverse_mass;
  if (row == column) return first + second;
  if (FIRST_PLACE(row) == FIRST_PLACE(column)) return first;
  if (SECOND_PLACE(row) == SECOND_PLACE(column)) return second;
  if (FIRST_PLACE(row) == SECOND_PLACE(column)) return -first;
  return SECOND_PLACE(row) == FIRST_PLACE(column) ? -second : 0;
}

/* Applies the impulses along `direction` that change each pair's velocity, dotted with `gradient`, by `wanted`. */
ORR_FUNCTION void pull(const shake_args *args, orr_group *group, const bond_set *set,
                       const orr_vec direction[ALL_PAIRS], const orr_vec gradient[ALL_PAIRS],
                       orr_real wanted[ALL_PAIRS], bool moves) {
  orr_real matrix[ALL_PAIRS][ALL_PAIRS];
  EACH_PAIR(set->pairs, row) {
    EACH_PAIR(set->pairs, column) {
      matrix[row][column] = mobility(group, row, column) * orr_dot(gradient[row], direction[column]);
    }
    if (set->squared[row] == 0) matrix[row][row] = 1;
  }
  solve(set->pairs, matrix, wanted);
  orr_vec impulse[ORR_GROUP_SIZE] = {{0, 0, 0}};
  EACH_PAIR(set->pairs, k) {
    impulse[FIRST_PLACE(k)] = orr_plus_times(impulse[FIRST_PLACE(k)], -wanted[k], direction[k]);
    impulse[SECOND_PLACE(k)] = orr_plus_times(impulse[SECOND_PLACE(k)], wanted[k], direction[k]);
  }
  ORR_UNROLLED (int k = 0; k < ORR_GROUP_SIZE; k++) push(&group->atom[k], impulse[k], args->timestep, moves);
}

ORR_FUNCTION void correct_move(const shake_args *args, orr_group *group, const bond_set *set, bool projects) {
  const orr_real rate = -1 / args->timestep;
  ORR_ROLLED (int iteration = 0; iteration < ITERATIONS_IN_A_CALL; iteration++) {
    orr_vec moved[ALL_PAIRS];
    orr_real wanted[ALL_PAIRS];
    bool is_last = true;
    EACH_PAIR(set->pairs, k) {
      const bool is_free = set->squared[k] == 0;
      const orr_vec change = orr_minus(SECOND_OF(group, k).displacement, FIRST_OF(group, k).displacement);
      const orr_real error = excess(set->bond[k], change, set->squared[k]);
      moved[k] = projects && is_free ? set->bond[k] : orr_plus(set->bond[k], change);
      wanted[k] = rate * error;
      /* The other root, with the bond turned inside out, is no solution. */
      const bool is_close =
          (orr_abs(error) < LAST_CORRECTION * set->squared[k]) & (projects | (orr_dot(moved[k], set->bond[k]) > 0));
      is_last &= is_close | is_free;
    }
    pull(args, group, set, projects ? moved : set->bond, moved, wanted, true);
    if (is_last) return;
  }
  LEAVE_UNSOLVED(args, group);
}

ORR_GROUP_OP_THROUGH(solve_stars_or_sets, shake_move, shake, SHAKE_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  bond_set set;
  load_bonds(args, group, &set);
  correct_move(args, group, &set, false);
}

ORR_GROUP_OP_THROUGH(solve_sets, shake_projection, shake, SHAKE_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  bond_set set;
  load_bonds(args, group, &set);
  EACH_PAIR(set.pairs, k) {
    if (set.squared[k] > 0 && !is_plausible(set.bond[k], set.squared[k]))
      orr_raise(args->launch, FAULT_MISSHAPEN, group->atom[0].index, 0);
  }
  correct_move(args, group, &set, true);
}

ORR_GROUP_OP_THROUGH(solve_stars_or_sets, shake_velocity, shake, SHAKE_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  bond_set set;
  orr_real wanted[ALL_PAIRS];
  load_bonds(args, group, &set);
  EACH_PAIR(set.pairs, k) {
    wanted[k] = orr_dot(set.bond[k], orr_minus(FIRST_OF(group, k).velocity, SECOND_OF(group, k).velocity));
  }
  pull(args, group, &set, set.bond, set.bond, wanted, false);
}

/* Slides each point of a star along its bond to the right length. */
ORR_GROUP_OP_ON(slide_points, shake, SHAKE_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  bond_set set;
  load_bonds(args, group, &set);
  EACH_PAIR(set.pairs, k) {
    if (set.squared[k] == 0) continue;
    orr_vec right = set.bond[k];
    if (resize(&right, orr_sqrt(set.squared[k])))
      SECOND_OF(group, k).displacement = orr_minus(right, set.bond[k]);
    else
      orr_raise(args->launch, FAULT_MISSHAPEN, group->atom[0].index, 0);
  }
}
