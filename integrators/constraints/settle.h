/* settle.h: SETTLE for rigid water (O, H, H), on two vectors: the axis, from O to the midpoint of the hydrogens, and
 * the wing, from there to the first hydrogen. The constraints are that each keeps its length and that they stay
 * perpendicular. With equal hydrogen masses, these three conditions do not couple. */
#include "common.h"

#define WATER_FIELDS(X)                      \
  RANGE_FIELDS(X)                            \
  X(VALUE, orr_real, timestep)               \
  X(CONSTANT, orr_real, axis_length)         \
  X(CONSTANT, orr_real, wing_length)         \
  X(CONSTANT, orr_real, oxygen_inverse_mass) \
  X(CONSTANT, orr_real, hydrogen_inverse_mass)
ORR_ARGUMENTS(water, WATER_FIELDS)

#if !ORR_GPU
#include "settle_cpu.h"
#endif

typedef struct {
  orr_vec axis, wing;
} water_vectors;

/* Errors in axis.axis / 2, wing.wing / 2 and axis.wing, or the rates at which those change. */
typedef struct {
  orr_real axis, wing, shear;
} water_strain;

ORR_FUNCTION water_vectors from_bonds(orr_vec first, orr_vec second) {
  const water_vectors both = {orr_times(ORR_R(0.5), orr_plus(first, second)),
                              orr_times(ORR_R(0.5), orr_minus(first, second))};
  return both;
}

ORR_FUNCTION water_vectors water_shape(const water_args *args, const orr_atom *atom) {
  const orr_triangle tick = args->box->tick;
  return from_bonds(orr_separation(tick, atom[1].site, atom[0].site), orr_separation(tick, atom[2].site, atom[0].site));
}

ORR_FUNCTION water_vectors water_change(const orr_atom *atom) {
  return from_bonds(orr_minus(atom[1].displacement, atom[0].displacement),
                    orr_minus(atom[2].displacement, atom[0].displacement));
}

/* The inverse reduced masses of the two vectors. */
ORR_FUNCTION orr_real wing_mobility(const water_args *args) {
  return ORR_R(0.5) * args->hydrogen_inverse_mass;
}
ORR_FUNCTION orr_real axis_mobility(const water_args *args) {
  return args->oxygen_inverse_mass + wing_mobility(args);
}

/* Applies the impulses that cancel a strain over one time step if `moves`, or else a rate of strain. */
ORR_FUNCTION void relieve(const water_args *args, orr_atom *atom, water_vectors shape, water_strain strain,
                          bool moves) {
  const orr_real axis2 = args->axis_length * args->axis_length, wing2 = args->wing_length * args->wing_length;
  const orr_real half = moves ? ORR_R(-0.5) / args->timestep : ORR_R(-0.5);
  const orr_real along_axis = strain.axis * (half * (1 / (axis_mobility(args) * axis2)));
  const orr_real along_wing = strain.wing * (half * (1 / (wing_mobility(args) * wing2)));
  const orr_real across = strain.shear * (half * (1 / (axis_mobility(args) * wing2 + wing_mobility(args) * axis2)));
  const orr_vec shared = orr_plus_times(orr_times(along_axis, shape.axis), across, shape.wing);
  const orr_vec opposed = orr_plus_times(orr_times(along_wing, shape.wing), across, shape.axis);
  push(&atom[0], orr_times(-2, shared), args->timestep, moves);
  push(&atom[1], orr_plus(shared, opposed), args->timestep, moves);
  push(&atom[2], orr_minus(shared, opposed), args->timestep, moves);
}

/* How far the free move is from the rigid one; NaN if there is none.
 *
 * Take unit vectors along the old axis, wing and normal as the basis. The new unit axis and wing are orthonormal, and
 * impulses in the old plane leave their normal components z alone. So their components in the plane are the columns of
 * R sqrt(1 - z z^T), where R is a rotation about the normal, whose angle follows from the angular momentum. */
ORR_FUNCTION water_strain strain_of_free_move(const water_args *args, water_vectors shape, water_vectors change) {
  const orr_real axis = args->axis_length, wing = args->wing_length, area = axis * wing;
  const orr_real axis_inertia = axis * axis / axis_mobility(args), wing_inertia = wing * wing / wing_mobility(args);
  const orr_real axis_share = axis_inertia / (axis_inertia + wing_inertia), wing_share = 1 - axis_share;

  const orr_vec normal = orr_cross(shape.axis, shape.wing);
  const orr_real axis_z = orr_dot(change.axis, normal) * (1 / (area * axis));
  const orr_real wing_z = orr_dot(change.wing, normal) * (1 / (area * wing));
  const orr_real shrink = 1 / (1 + orr_sqrt(1 - axis_z * axis_z - wing_z * wing_z));
  const orr_real root_axis = 1 - shrink * axis_z * axis_z, root_wing = 1 - shrink * wing_z * wing_z;
  const orr_real root_mixed = -shrink * axis_z * wing_z;

  /* a sine + b cosine = turn */
  const orr_real axis_slip = orr_dot(change.axis, shape.wing), wing_slip = orr_dot(change.wing, shape.axis);
  const orr_real turn = (axis_share / area) * axis_slip - (wing_share / area) * wing_slip;
  const orr_real a = axis_share * root_axis + wing_share * root_wing, b = (axis_share - wing_share) * root_mixed;
  const orr_real norm = a * a + b * b, inverse_norm = 1 / norm, rest = orr_sqrt(norm - turn * turn);
  const orr_real sine = (a * turn - b * rest) * inverse_norm, cosine = (a * rest + b * turn) * inverse_norm;

  const water_strain strain = {
      orr_dot(change.axis, shape.axis) + axis * axis * (1 - cosine * root_axis + sine * root_mixed),
      orr_dot(change.wing, shape.wing) + wing * wing * (1 - cosine * root_wing - sine * root_mixed),
      axis_slip + wing_slip - area * (sine * (root_axis - root_wing) + 2 * cosine * root_mixed)};
  return strain;
}

ORR_GROUP_OP_THROUGH(solve_waters, settle_move, water, WATER_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  const water_vectors shape = water_shape(args, group->atom);
  relieve(args, group->atom, shape, strain_of_free_move(args, shape, water_change(group->atom)), true);

  const water_vectors change = water_change(group->atom);
  const orr_real axis2 = args->axis_length * args->axis_length, wing2 = args->wing_length * args->wing_length;
  const water_strain left = {
      excess(shape.axis, change.axis, axis2), excess(shape.wing, change.wing, wing2),
      orr_dot(shape.axis, shape.wing) +
          (orr_dot(orr_plus(shape.axis, change.axis), change.wing) + orr_dot(change.axis, shape.wing))};
  relieve(args, group->atom, shape, left, true);
  if (!(orr_abs(left.axis) + orr_abs(left.wing) + orr_abs(left.shear) < ORR_R(1e-3) * axis2))
    LEAVE_UNSOLVED(args, group);
}

ORR_GROUP_OP_THROUGH(solve_waters, settle_velocity, water, WATER_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  const orr_atom *atom = group->atom;
  const water_vectors shape = water_shape(args, atom);
  const water_vectors rate =
      from_bonds(orr_minus(atom[1].velocity, atom[0].velocity), orr_minus(atom[2].velocity, atom[0].velocity));
  const water_strain strain = {orr_dot(shape.axis, rate.axis), orr_dot(shape.wing, rate.wing),
                               orr_dot(shape.axis, rate.wing) + orr_dot(shape.wing, rate.axis)};
  relieve(args, group->atom, shape, strain, false);
}

/* Gives a water of any shape the rigid one, keeping its oxygen, its plane and the direction of its axis. */
ORR_GROUP_OP_ON(settle_shape, water, WATER_FIELDS) {
  if (!IN_RANGE(args, group)) return;
  const water_vectors shape = water_shape(args, group->atom);
  const orr_real overlap = orr_dot(shape.axis, shape.wing) / orr_dot(shape.axis, shape.axis);
  orr_vec axis = shape.axis, wing = orr_plus_times(shape.wing, -overlap, shape.axis);
  if (!resize(&axis, args->axis_length) || !resize(&wing, args->wing_length)) {
    orr_raise(args->launch, FAULT_MISSHAPEN, group->atom[0].index, 0);
    return;
  }
  const water_vectors change = {orr_minus(axis, shape.axis), orr_minus(wing, shape.wing)};
  group->atom[1].displacement = orr_plus(change.axis, change.wing);
  group->atom[2].displacement = orr_minus(change.axis, change.wing);
}
