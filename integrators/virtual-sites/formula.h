/* formula.h: the formula of layout.h, and its transpose. */
#include "layout.h"
#include <orrery/kernel.h>

typedef struct ORR_ALIGNED(16) {
  orr_real word[RECIPE_WORDS];
} site_recipe;

typedef struct {
  orr_vec unit;
  orr_real inverse_length;
} direction;

/* The offset, and the steps that led to it. */
typedef struct {
  int parts;
  orr_vec p, q, offset;
  direction p_leg, q_leg, axis, normal;
} site_frame;

ORR_FUNCTION direction direction_of(orr_vec v) {
  const orr_real inverse_length = 1 / orr_sqrt(orr_dot(v, v));
  const direction found = {orr_times(inverse_length, v), inverse_length};
  return found;
}

/* The force on a vector, from that on its unit vector. */
ORR_FUNCTION orr_vec through_direction(direction of, orr_vec force) {
  return orr_times(of.inverse_length, orr_plus_times(force, -orr_dot(force, of.unit), of.unit));
}

ORR_FUNCTION orr_vec blend(const orr_real weight[ARMS], const orr_vec arm[ARMS]) {
  return orr_plus_times(orr_plus_times(orr_times(weight[0], arm[0]), weight[1], arm[1]), weight[2], arm[2]);
}

/* `parts_used` are those of all sites that the operation serves, so that a GPU compiles no others. */
ORR_FUNCTION site_frame build_frame(const site_recipe *recipe, int parts_used, const orr_vec arm[ARMS]) {
  const orr_real *word = recipe->word;
  const orr_vec zero = orr_vector(0, 0, 0);
  const direction none = {zero, 0};
  site_frame frame = {parts_used & (int)word[PARTS], zero, zero, blend(word + LINEAR, arm), none, none, none, none};
  if (!frame.parts) return frame;
  frame.p = blend(word + FIRST, arm);
  frame.q = blend(word + SECOND, arm);
  if (frame.parts & BISECTS) frame.p_leg = direction_of(frame.p), frame.q_leg = direction_of(frame.q);
  if (frame.parts & HAS_AXIS)
    frame.axis = direction_of(frame.parts & BISECTS ? orr_plus(frame.p_leg.unit, frame.q_leg.unit) : frame.p);
  const orr_vec cross = orr_cross(frame.p, frame.q);
  if (frame.parts & HAS_NORMAL) frame.normal = direction_of(cross);

  frame.offset = orr_plus_times(frame.offset, word[ALONG], frame.axis.unit);
  frame.offset = orr_plus_times(frame.offset, word[SKEW], cross);
  frame.offset = orr_plus_times(frame.offset, word[NORMAL], frame.normal.unit);
  frame.offset = orr_plus_times(frame.offset, word[ACROSS], orr_cross(frame.normal.unit, frame.axis.unit));
  return frame;
}

/* The forces on the arms that do the same work as `force` on the offset: the steps of build_frame, backwards. */
ORR_FUNCTION void pull_arms(const site_recipe *recipe, const site_frame *frame, orr_vec force, orr_vec pull[ARMS]) {
  const orr_real *word = recipe->word;
  ORR_UNROLLED (int k = 0; k < ARMS; k++) pull[k] = orr_times(word[LINEAR + k], force);
  if (!frame->parts) return;
  const orr_vec on_axis =
      orr_plus_times(orr_times(word[ALONG], force), word[ACROSS], orr_cross(force, frame->normal.unit));
  const orr_vec on_normal =
      orr_plus_times(orr_times(word[NORMAL], force), word[ACROSS], orr_cross(frame->axis.unit, force));
  const orr_vec on_cross = orr_plus_times(through_direction(frame->normal, on_normal), word[SKEW], force);
  const orr_vec on_legs = through_direction(frame->axis, on_axis);

  orr_vec on_p = orr_cross(frame->q, on_cross), on_q = orr_cross(on_cross, frame->p);
  on_p = orr_plus(on_p, frame->parts & BISECTS ? through_direction(frame->p_leg, on_legs) : on_legs);
  if (frame->parts & BISECTS) on_q = orr_plus(on_q, through_direction(frame->q_leg, on_legs));
  ORR_UNROLLED (int k = 0; k < ARMS; k++)
    pull[k] = orr_plus_times(orr_plus_times(pull[k], word[FIRST + k], on_p), word[SECOND + k], on_q);
}

/* Adds what the virial gains as `force` leaves the site for its parents. That is nothing for a linear site. */
ORR_FUNCTION void shift_virial(orr_tensor *virial, const site_frame *frame, orr_vec force, const orr_vec arm[ARMS],
                               const orr_vec pull[ARMS]) {
  if (!frame->parts) return;
  orr_add_outer(virial, orr_times(-1, frame->offset), force);
  ORR_UNROLLED (int k = 0; k < ARMS; k++) orr_add_outer(virial, arm[k], pull[k]);
}
