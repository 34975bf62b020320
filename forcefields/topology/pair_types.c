/* pair_types.c: renumbers atom types so that the pair loop can skip the term for those that never feel it. */
#include "topology.h"

static bool is_active(const term *pair, int type_count, int64_t type) {
  for (int64_t other = 0; other < type_count; other++)
    if (!term_vanishes(pair, type * type_count + other) || !term_vanishes(pair, other * type_count + type)) return true;
  return false;
}

void order_pair_types(forcefield *self, orr_context *context) {
  const int type_count = orr->system(context)->type_count;
  self->pair_type_of_type = orr->allocate(context, (size_t)type_count, sizeof *self->pair_type_of_type);
  int active_count = 0, first_inactive = type_count;
  for (int type = 0; type < type_count; type++)
    self->pair_type_of_type[type] = is_active(&self->pair, type_count, type) ? active_count++ : --first_inactive;
  orr_publish(context, "active_types", active_count);
}

void upload_pair(forcefield *self, orr_context *context) {
  const orr_system *system = orr->system(context);
  const int32_t *renumbered = self->pair_type_of_type;
  int32_t *pair_type = orr->allocate(context, (size_t)system->atom_count, sizeof *pair_type);
  for (int atom = 0; atom < system->atom_count; atom++) pair_type[atom] = renumbered[system->type[atom]];
  orr_array_of(context, "pair_type", ORR_INT32, (size_t)system->atom_count, pair_type);
  orr->release(context, pair_type);

  const int64_t types = system->type_count, stride = self->pair.parameter_stride;
  const size_t words = (size_t)(types * types * stride);
  double *parameters = orr->allocate(context, words, sizeof *parameters);
  for (int64_t a = 0; a < types; a++)
    for (int64_t b = 0; b < types; b++)
      term_parameters(&self->pair, a * types + b, parameters + (renumbered[a] * types + renumbered[b]) * stride);
  self->pair.parameters = orr_array_of(context, "pair_parameters", ORR_REAL, words, parameters);
  orr->release(context, parameters);
}
