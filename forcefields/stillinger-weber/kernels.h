/* kernels.h: the Stillinger-Weber energy and forces, an atom at a time. With s = r / sigma, and zero from s = a on:
 *
 *   each pair                      A epsilon (B s^-p - s^-q) exp(1 / (s - a))
 *   each angle at an atom, j-i-k   lambda epsilon (cos theta - cos theta0)^2 g(s_ij) g(s_ik),  g = exp(gamma / (s - a))
 */
#include <orrery/kernel/atom_lists.h>

ORR_ATOM_LIST_OPERATIONS

typedef struct {
  orr_real epsilon, sigma, a, lambda, gamma, cos_theta0, A, B, p, q;
} sw_constants;

/* From the central atom to one of its neighbors. */
typedef struct {
  orr_vec direction;
  orr_real length, s;
  orr_real nearness; /* 1 / (s - a), kept finite where rounding puts a listed pair at the cutoff */
  orr_real g;
} sw_arm;

ORR_FUNCTION sw_arm sw_arm_along(orr_vec d, sw_constants c) {
  const orr_real length = orr_sqrt(orr_dot(d, d)), s = length / c.sigma, nearness = 1 / orr_min(s - c.a, ORR_R(-1e-6));
  const sw_arm arm = {orr_times(1 / length, d), length, s, nearness, orr_exp(c.gamma * nearness)};
  return arm;
}

/* An energy, and its gradient by the position at the end of one arm. */
typedef struct {
  orr_real energy;
  orr_vec gradient;
} sw_share;

/* Half of the pair term, since both of its atoms come here. */
ORR_FUNCTION sw_share sw_half_pair(sw_arm arm, sw_constants c) {
  const orr_real scale = c.A * c.epsilon / 2 * orr_exp(arm.nearness), log_s = orr_log(arm.s);
  const orr_real repulsion = c.B * orr_exp(-c.p * log_s), attraction = orr_exp(-c.q * log_s);
  const orr_real energy = scale * (repulsion - attraction);
  const orr_real slope = scale * (c.q * attraction - c.p * repulsion) / arm.s - energy * arm.nearness * arm.nearness;
  const sw_share share = {energy, orr_times(slope / c.sigma, arm.direction)};
  return share;
}

/* Half of an angle's energy, since both of its arms come here, and all of its gradient by the end of `arm`. */
ORR_FUNCTION sw_share sw_angle(sw_arm arm, sw_arm other, sw_constants c) {
  const orr_real cosine = orr_dot(arm.direction, other.direction), bend = cosine - c.cos_theta0;
  const orr_real stiffness = c.lambda * c.epsilon * arm.g * other.g, energy = stiffness * bend * bend;
  const orr_vec along = orr_times(-energy * c.gamma * arm.nearness * arm.nearness / c.sigma, arm.direction);
  const orr_vec across = orr_plus_times(other.direction, -cosine, arm.direction);
  const sw_share share = {energy / 2, orr_plus_times(along, 2 * stiffness * bend / arm.length, across)};
  return share;
}

#define SW_FIELDS(X)                \
  ORR_ATOM_LIST_FIELDS(X)           \
  ORR_FORCE_FIELDS(X)               \
  ORR_ENERGY_FIELDS(X)              \
  X(READS, sw_constants, constants) \
  X(VALUE, int32_t, energy_index)

/* The items are slots. */
ORR_ITEM_OP(stillinger_weber, SW_FIELDS) {
  const sw_constants c = *args->constants;
  const int count = args->neighbor_count[item];
  orr_real energy = 0;
  orr_vec own_force = orr_vector(0, 0, 0);
  orr_tensor virial = orr_zero_tensor();
  for (int j = 0; j < count; j++) {
    const sw_arm arm = sw_arm_along(ORR_TO_NEIGHBOR(args, item, j), c);
    sw_share sum = sw_half_pair(arm, c);
    for (int k = 0; k < count; k++) {
      if (k == j) continue;
      const sw_share angle = sw_angle(arm, sw_arm_along(ORR_TO_NEIGHBOR(args, item, k), c), c);
      sum.energy += angle.energy;
      sum.gradient = orr_plus(sum.gradient, angle.gradient);
    }
    energy += sum.energy;
    own_force = orr_plus(own_force, sum.gradient);
    orr_add_force(ORR_FORCES_OF(args), ORR_NEIGHBOR(args, item, j), orr_times(-1, sum.gradient));
    orr_add_outer(&virial, orr_times(-arm.length, arm.direction), sum.gradient);
  }
  if (count) orr_add_force(ORR_FORCES_OF(args), item, own_force);
  if (args->wants_energy) orr_add_to_sum(args->energy + args->energy_index, (double)energy);
  if (args->wants_virial) orr_add_tensor(args->virial, virial);
}
