/* shake.h: matrix SHAKE for stars. Bond k joins the first atom of the group to atom k + 1. */
#include "common.h"

enum { MAX_BONDS = ORR_GROUP_SIZE - 1, MAX_ITERATIONS = 24 };

/* Newton's method squares the relative error, so a correction of this size leaves far less than rounding. */
#define LAST_CORRECTION ORR_R(ORR_DOUBLE ? 1e-8 : 2e-5)

/* A GPU works through the absent bonds too, which have no length, so that a warp never branches. */
#define EACH_BOND(group, k)                    \
  ORR_UNROLLED (int k = 0; k < MAX_BONDS; k++) \
    if (ORR_GPU || k + 1 < (group)->size)

typedef struct ORR_ALIGNED(16) {
  orr_real squared[4]; /* nm^2 */
} star_lengths;

#define STAR_FIELDS(X) RANGE_FIELDS(X) X(VALUE, orr_real, timestep) X(READS, star_lengths, bond_lengths)
ORR_ARGUMENTS(star, STAR_FIELDS)

ORR_FUNCTION bool has_bond(const orr_group *group, int k) {
  return k + 1 < group->size;
}

ORR_FUNCTION void star_bonds(const star_args *args, const orr_group *group, orr_vec bond[MAX_BONDS]) {
  const orr_triangle tick = args->box->tick;
  ORR_UNROLLED (int k = 0; k < MAX_BONDS; k++)
    bond[k] = orr_separation(tick, group->atom[k + 1].site, group->atom[0].site);
}

/* Replaces `values` with the solution. The matrix is near enough to a positive definite one to need no pivoting. */
ORR_FUNCTION void solve(const orr_group *group, orr_real matrix[MAX_BONDS][MAX_BONDS], orr_real values[MAX_BONDS]) {
  EACH_BOND(group, pivot) {
    const orr_real inverse = 1 / matrix[pivot][pivot];
    values[pivot] *= inverse;
    EACH_BOND(group, column) {
      if (column > pivot) matrix[pivot][column] *= inverse;
    }
    EACH_BOND(group, row) {
      if (row == pivot) continue;
      values[row] -= matrix[row][pivot] * values[pivot];
      EACH_BOND(group, column) {
        if (column > pivot) matrix[row][column] -= matrix[row][pivot] * matrix[pivot][column];
      }
    }
  }
}

/* Applies the impulses along `bond` that change each bond's velocity, dotted with `gradient`, by `wanted`. */
ORR_FUNCTION void pull(const star_args *args, orr_group *group, const orr_vec bond[MAX_BONDS],
                       const orr_vec gradient[MAX_BONDS], orr_real wanted[MAX_BONDS], bool moves) {
  orr_real matrix[MAX_BONDS][MAX_BONDS] = {{0}};
  EACH_BOND(group, row) {
    EACH_BOND(group, column) {
      const orr_real mobility = group->atom[0].inverse_mass + (row == column ? group->atom[row + 1].inverse_mass : 0);
      matrix[row][column] = mobility * orr_dot(gradient[row], bond[column]);
    }
    if (!has_bond(group, row)) matrix[row][row] = 1;
  }
  solve(group, matrix, wanted);
  orr_vec recoil = orr_vector(0, 0, 0);
  EACH_BOND(group, k) {
    const orr_vec impulse = orr_times(wanted[k], bond[k]);
    push(&group->atom[k + 1], impulse, args->timestep, moves);
    recoil = orr_minus(recoil, impulse);
  }
  push(&group->atom[0], recoil, args->timestep, moves);
}

ORR_GROUP_OP_ON(shake_move, star, STAR_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  const star_lengths lengths = args->bond_lengths[group->index - args->first];
  const orr_real rate = -1 / args->timestep;
  orr_vec bond[MAX_BONDS];
  star_bonds(args, group, bond);
  ORR_ROLLED (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    orr_vec moved[MAX_BONDS] = {{0, 0, 0}};
    orr_real wanted[MAX_BONDS] = {0};
    bool is_last = true;
    EACH_BOND(group, k) {
      const orr_vec change = orr_minus(group->atom[k + 1].displacement, group->atom[0].displacement);
      const orr_real error = excess(bond[k], change, lengths.squared[k]);
      moved[k] = orr_plus(bond[k], change);
      wanted[k] = rate * error;
      /* The other root, with the bond turned inside out, is no solution. */
      const bool is_close = (orr_abs(error) < LAST_CORRECTION * lengths.squared[k]) & (orr_dot(moved[k], bond[k]) > 0);
      is_last &= is_close | !has_bond(group, k);
    }
    pull(args, group, bond, moved, wanted, true);
    if (is_last) return;
  }
  orr_raise(args->launch, FAULT_UNSOLVED, group->atom[0].index, 0);
}

ORR_GROUP_OP_ON(shake_velocity, star, STAR_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  orr_vec bond[MAX_BONDS];
  orr_real wanted[MAX_BONDS] = {0};
  star_bonds(args, group, bond);
  EACH_BOND(group, k) wanted[k] = orr_dot(bond[k], orr_minus(group->atom[0].velocity, group->atom[k + 1].velocity));
  pull(args, group, bond, bond, wanted, false);
}

/* Slides each hydrogen along its bond to the right length. */
ORR_GROUP_OP_ON(shake_shape, star, STAR_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  const star_lengths lengths = args->bond_lengths[group->index - args->first];
  orr_vec bond[MAX_BONDS];
  star_bonds(args, group, bond);
  EACH_BOND(group, k) {
    if (!has_bond(group, k)) continue;
    orr_vec right = bond[k];
    if (resize(&right, orr_sqrt(lengths.squared[k])))
      group->atom[k + 1].displacement = orr_minus(right, bond[k]);
    else
      orr_raise(args->launch, FAULT_MISSHAPEN, group->atom[0].index, 0);
  }
}
