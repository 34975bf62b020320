/* kernels.h: measures the motion of the system as one rigid body, and subtracts it. */
#include "layout.h"
#include <orrery/kernel.h>
#include <orrery/kernel/thermo.h>

/* The velocity at r from `origin` is velocity + spin x r. */
typedef struct {
  orr_site origin;
  orr_vec velocity, spin;
} rigid_motion;

ORR_FUNCTION void add_vector(orr_sum *sums, orr_vec v) {
  orr_add_to_sum(sums, (double)v.x), orr_add_to_sum(sums + 1, (double)v.y), orr_add_to_sum(sums + 2, (double)v.z);
}

ORR_FUNCTION orr_vec per_mass(const orr_sum *sums, double mass) {
  return orr_vector(ORR_R(orr_sum_value(sums[0]) / mass), ORR_R(orr_sum_value(sums[1]) / mass),
                    ORR_R(orr_sum_value(sums[2]) / mass));
}

/* Where the atom will be when this step ends, which is where its new velocity takes effect. */
ORR_FUNCTION orr_vec place(const orr_box *box, const orr_atom *atom, orr_site origin) {
  return orr_plus(orr_separation(box->tick, atom->site, origin), atom->displacement);
}

#define MOMENTUM_FIELDS(X) X(ADDS, orr_sum, motion)
ORR_GROUP_OP(measure_momentum, MOMENTUM_FIELDS) {
  const orr_centre centre = orr_centre_of(group);
  add_vector(args->motion + MOMENTUM, orr_times(centre.mass, centre.velocity));
}

#define ROTATION_FIELDS(X) X(ADDS, orr_sum, motion) X(READS, orr_box, box) X(READS, orr_site, position)
ORR_GROUP_OP(measure_rotation, ROTATION_FIELDS) {
  orr_vec moment = orr_vector(0, 0, 0), angular_momentum = moment;
  orr_tensor second_moment = orr_zero_tensor();
  ORR_EACH_ATOM (group, k) {
    const orr_atom *atom = &group->atom[k];
    const orr_vec r = place(args->box, atom, args->position[0]), weighted = orr_times(orr_mass(atom), r);
    moment = orr_plus(moment, weighted);
    angular_momentum = orr_plus(angular_momentum, orr_cross(weighted, atom->velocity));
    orr_add_outer(&second_moment, weighted, r);
  }
  add_vector(args->motion + MOMENT, moment);
  add_vector(args->motion + ANGULAR_MOMENTUM, angular_momentum);
  orr_add_tensor(args->motion + SECOND_MOMENT, second_moment);
}

#define FIND_FIELDS(X)         \
  X(READS, orr_sum, motion)    \
  X(READS, orr_site, position) \
  X(WRITES, rigid_motion, net_motion) X(WRITES, double, work) X(VALUE, double, mass) X(VALUE, int32_t, counts_work)
ORR_ARGUMENTS(find, FIND_FIELDS)

ORR_SCALAR_OP_ON(find_velocity, find, FIND_FIELDS) {
  const orr_vec velocity = args->net_motion->velocity = per_mass(args->motion + MOMENTUM, args->mass);
  if (args->counts_work) *args->work -= args->mass * (double)orr_dot(velocity, velocity) / 2;
}

/* Solves inertia . spin = angular momentum, about the centre of mass and per unit mass. A little is added to the
 * diagonal, since a linear molecule has no inertia about its axis; nor does a spin about that axis move it. */
ORR_SCALAR_OP_ON(find_spin, find, FIND_FIELDS) {
  const orr_vec centre = per_mass(args->motion + MOMENT, args->mass), velocity = args->net_motion->velocity;
  const orr_vec turning = orr_minus(per_mass(args->motion + ANGULAR_MOMENTUM, args->mass), orr_cross(centre, velocity));
  const orr_vec squares = per_mass(args->motion + SECOND_MOMENT, args->mass);
  const orr_vec products = per_mass(args->motion + SECOND_MOMENT + 3, args->mass);
  orr_tensor spread = {squares.x, squares.y, squares.z, products.x, products.y, products.z};
  orr_add_outer(&spread, orr_times(-1, centre), centre);
  const orr_real trace = (spread.xx + spread.yy + spread.zz) * ORR_R(ORR_DOUBLE ? 1 + 1e-8 : 1 + 1e-4);
  if (!(trace > 0)) return;

  const orr_vec x = orr_vector(trace - spread.xx, -spread.xy, -spread.xz);
  const orr_vec y = orr_vector(-spread.xy, trace - spread.yy, -spread.yz);
  const orr_vec z = orr_vector(-spread.xz, -spread.yz, trace - spread.zz);
  const orr_vec yz = orr_cross(y, z), zx = orr_cross(z, x), xy = orr_cross(x, y);
  const orr_vec spin =
      orr_times(1 / orr_dot(x, yz), orr_vector(orr_dot(turning, yz), orr_dot(turning, zx), orr_dot(turning, xy)));
  const rigid_motion motion = {args->position[0], orr_minus(velocity, orr_cross(spin, centre)), spin};
  *args->net_motion = motion;
  if (args->counts_work) *args->work -= args->mass * (double)orr_dot(spin, turning) / 2;
}

#define STOP_FIELDS(X) X(READS, rigid_motion, net_motion)
ORR_ATOM_OP(stop_drift, STOP_FIELDS) {
  atom->velocity = orr_minus(atom->velocity, args->net_motion->velocity);
}

#define STOP_SPIN_FIELDS(X) STOP_FIELDS(X) X(READS, orr_box, box)
ORR_ATOM_OP(stop_spin, STOP_SPIN_FIELDS) {
  const orr_vec r = place(args->box, atom, args->net_motion->origin);
  atom->velocity = orr_minus(atom->velocity, orr_cross(args->net_motion->spin, r));
}
