/* kernels.h: the vector work of l-bfgs. */
#include "layout.h"
#include <orrery/kernel.h>
#include <orrery/kernel/domains.h>
#include <orrery/kernel/random.h>
#include <orrery/kernel/thermo.h>

/* In nm. It is short enough that the constraints always have a solution. */
#define LONGEST_STEP ORR_R(0.02)
/* In kJ/mol/nm. A larger force is a clash, of which only the direction matters. */
#define CLASH_FORCE ORR_R(1e5)
#define NUDGE_SPREAD ORR_R(0.004)

#define VECTOR_FIELDS(X) X(WRITES, orr_vec, vectors) X(READS, orr_real, orders) X(VALUE, int32_t, atom_room)
#define VECTOR_OF(args, vector, atom) (args)->vectors[(int64_t)(vector) * (args)->atom_room + (atom)->index]

/* The factor that brings a vector whose square is `squared` within `limit`. */
ORR_FUNCTION orr_real cut_to(orr_real limit, orr_real squared) {
  return squared > limit * limit ? limit * orr_rsqrt(squared) : 1;
}

/* Each group is held to the limit on its own, so that one clash does not stall all the rest. */
ORR_GROUP_OP(propose_step, VECTOR_FIELDS) {
  orr_real longest = 0;
  ORR_EACH_ATOM (group, k) {
    orr_atom *atom = &group->atom[k];
    if (args->orders[STARTS_TRIAL] != 0) VECTOR_OF(args, GRADIENT, atom) = VECTOR_OF(args, TRIAL_GRADIENT, atom);
    ORR_UNROLLED (int vector = 0; vector < BASIS; vector++)
      atom->displacement = orr_plus_times(atom->displacement, args->orders[vector], VECTOR_OF(args, vector, atom));
    longest = orr_max(longest, orr_dot(atom->displacement, atom->displacement));
  }
  const orr_real cut = cut_to(LONGEST_STEP, longest);
  ORR_EACH_ATOM (group, k) group->atom[k].displacement = orr_times(cut, group->atom[k].displacement);
}

ORR_ATOM_OP(record_step, VECTOR_FIELDS) {
  orr_vec *step = &VECTOR_OF(args, STEP + (int)args->orders[TRIAL_PAIR], atom);
  *step = orr_plus_times(atom->displacement, 1 - args->orders[STARTS_TRIAL], *step);
}

/* Leaves the gradient in `velocity`, for the solver to project. */
#define GRADIENT_FIELDS(X) X(ADDS, orr_sum, products)
ORR_GROUP_OP(take_gradient, GRADIENT_FIELDS) {
  orr_real largest = 0;
  ORR_EACH_ATOM (group, k) largest = orr_max(largest, orr_dot(group->atom[k].force, group->atom[k].force));
  const orr_real cut = cut_to(CLASH_FORCE, largest);
  ORR_EACH_ATOM (group, k)
    group->atom[k].velocity = orr_times(-cut * group->atom[k].inverse_mass, group->atom[k].force);
  if (cut < 1) orr_add_to_sum(args->products + CLASHES, 1);
}

#define PRODUCT_FIELDS(X) VECTOR_FIELDS(X) GRADIENT_FIELDS(X)
ORR_GROUP_OP(take_products, PRODUCT_FIELDS) {
  const int pair = (int)args->orders[TRIAL_PAIR];
  orr_real products[CLASHES] = {0};
  ORR_EACH_ATOM (group, k) {
    const orr_atom *atom = &group->atom[k];
    const orr_vec change = orr_minus(atom->velocity, VECTOR_OF(args, GRADIENT, atom));
    const orr_vec weighted = orr_times(orr_mass(atom), atom->velocity);
    VECTOR_OF(args, TRIAL_GRADIENT, atom) = atom->velocity;
    VECTOR_OF(args, CHANGE + pair, atom) = change;
    ORR_UNROLLED (int vector = 0; vector < 2 * PAIRS; vector++)
      products[vector] += orr_dot(weighted, VECTOR_OF(args, vector, atom));
    products[STEP_DOT_CHANGE] += orr_mass(atom) * orr_dot(VECTOR_OF(args, STEP + pair, atom), change);
    products[CHANGE_SQUARED] += orr_mass(atom) * orr_dot(change, change);
    products[FORCE_SQUARED] += orr_dot(weighted, weighted);
  }
  ORR_UNROLLED (int k = 0; k < CLASHES; k++)
    orr_add_to_sum(args->products + k, (double)args->orders[PRODUCT_SCALE] * (double)products[k]);
}

/* Parts atoms that lie on top of each other. All groups move, since which of several such atoms raises the fault
 * depends on the threads. */
#define NUDGE_FIELDS(X) ORR_DOMAIN_FIELDS(X) X(VALUE, int32_t, attempt)
ORR_GROUP_OP(nudge, NUDGE_FIELDS) {
  const orr_random random = orr_random_at(0, ORR_RANDOM_MINIMIZER, args->attempt);
  const orr_vec normal = orr_normal_vector(random, ORR_ID_OF(args, group->atom[0].index));
  ORR_EACH_ATOM (group, k)
    group->atom[k].displacement = orr_times(group->atom[k].inverse_mass > 0 ? NUDGE_SPREAD : 0, normal);
}
