/* kernels.h: places sites and spreads their forces, within the pass for a site in a group and as items for the rest. */
#include "formula.h"
#include <orrery/kernel/domains.h>

#define SITE_FIELDS(X) X(READS, orr_box, box) X(READS, site_recipe, recipes) X(CONSTANT, int32_t, parts_used)
#define PLACE_FIELDS(X) X(WRITES, orr_site, position) X(WRITES, int32_t, image)
#define VIRIAL_FIELDS(X) X(ADDS, orr_sum, virial) X(CONSTANT, int32_t, wants_virial)

/* Where a site ends up depends on its parents alone, not on where it was. */
ORR_FUNCTION void put_site(orr_launch_state launch, const orr_box *box, orr_site origin, orr_vec offset, int atom,
                           orr_site *site, orr_site *position, int32_t *image) {
  if (!(orr_dot(offset, offset) < ORR_R(1e12))) {
    orr_raise(launch, FAULT_NO_FRAME, atom, 0);
    return;
  }
  const orr_vec ticks = orr_transform(box->inverse, offset);
  orr_shift_site(site, (orr_fixed)(origin.x + (orr_unsigned)orr_round(ticks.x) - site->x),
                 (orr_fixed)(origin.y + (orr_unsigned)orr_round(ticks.y) - site->y),
                 (orr_fixed)(origin.z + (orr_unsigned)orr_round(ticks.z) - site->z), atom, position, image);
}

/* In a group, the arms run from the first atom to the next three, whichever of those are parents. The first two places
 * never hold a site. */
#define GROUP_FIELDS(X) SITE_FIELDS(X) X(READS, int32_t, recipe_of_atom) X(CONSTANT, int32_t, places_used)
#define EACH_SITE(args, group, k)                   \
  ORR_UNROLLED (int k = 2; k < ORR_GROUP_SIZE; k++) \
    if ((args)->places_used >> k & 1 && k < (group)->size && (group)->atom[k].inverse_mass == 0)

ORR_FUNCTION void arms_in_group(const orr_box *box, const orr_group *group, orr_vec arm[ARMS]) {
  ORR_UNROLLED (int k = 0; k < ARMS; k++)
    arm[k] = orr_separation(box->tick, group->atom[k + 1].site, group->atom[0].site);
}

#define PLACE_GROUPED_FIELDS(X) GROUP_FIELDS(X) PLACE_FIELDS(X)
ORR_GROUP_OP(place_grouped, PLACE_GROUPED_FIELDS) {
  EACH_SITE(args, group, k) {
    orr_atom *atom = &group->atom[k];
    const site_recipe recipe = args->recipes[args->recipe_of_atom[atom->index]];
    orr_vec arm[ARMS];
    arms_in_group(args->box, group, arm);
    put_site(args->launch, args->box, group->atom[0].site, build_frame(&recipe, args->parts_used, arm).offset,
             atom->index, &atom->site, args->position, args->image);
  }
}

#define SPREAD_GROUPED_FIELDS(X) GROUP_FIELDS(X) VIRIAL_FIELDS(X)
ORR_GROUP_OP(spread_grouped, SPREAD_GROUPED_FIELDS) {
  orr_tensor virial = orr_zero_tensor();
  EACH_SITE(args, group, k) {
    const site_recipe recipe = args->recipes[args->recipe_of_atom[group->atom[k].index]];
    const orr_vec force = group->atom[k].force;
    orr_vec arm[ARMS], pull[ARMS];
    arms_in_group(args->box, group, arm);
    const site_frame frame = build_frame(&recipe, args->parts_used, arm);
    pull_arms(&recipe, &frame, force, pull);
    ORR_UNROLLED (int n = 0; n < ARMS; n++) group->atom[n + 1].force = orr_plus(group->atom[n + 1].force, pull[n]);
    const orr_vec rest = orr_minus(force, orr_plus(orr_plus(pull[0], pull[1]), pull[2]));
    group->atom[0].force = orr_plus(group->atom[0].force, rest);
    group->atom[k].force = orr_vector(0, 0, 0);
    if (args->wants_virial) shift_virial(&virial, &frame, force, arm, pull);
  }
  if (args->wants_virial && args->parts_used) orr_add_tensor(args->virial, virial);
}

/* The items are the sites of one level. */
#define LOOSE_FIELDS(X)               \
  SITE_FIELDS(X)                      \
  X(READS, loose_site, loose_sites)   \
  X(READS, int32_t, further)          \
  X(READS, orr_real, further_weights) \
  ORR_DOMAIN_FIELDS(X)

ORR_FUNCTION void arms_of_site(const orr_box *box, const orr_site *position, const loose_site *site,
                               orr_vec arm[ARMS]) {
  ORR_UNROLLED (int k = 0; k < ARMS; k++)
    arm[k] = orr_separation(box->tick, position[site->parent[k + 1]], position[site->parent[0]]);
}

#define PLACE_LOOSE_FIELDS(X) LOOSE_FIELDS(X) PLACE_FIELDS(X)
ORR_ITEM_OP(place_loose, PLACE_LOOSE_FIELDS) {
  const loose_site site = args->loose_sites[item];
  const site_recipe recipe = args->recipes[site.recipe];
  const orr_site origin = args->position[site.parent[0]];
  orr_site place = args->position[site.atom];
  orr_vec arm[ARMS];
  arms_of_site(args->box, args->position, &site, arm);
  orr_vec offset = build_frame(&recipe, args->parts_used, arm).offset;
  for (int k = site.begin; k < site.end; k++)
    offset =
        orr_plus_times(offset, args->further_weights[k],
                       orr_separation(args->box->tick, args->position[ORR_ATOM_OF(args, args->further[k])], origin));
  put_site(args->launch, args->box, origin, offset, site.atom, &place, args->position, args->image);
}

/* "site_force" and "site_spill" are the accumulators again: the sites of a level are emptied as their parents fill. */
#define SPREAD_LOOSE_FIELDS(X)     \
  LOOSE_FIELDS(X)                  \
  VIRIAL_FIELDS(X)                 \
  ORR_FORCE_FIELDS(X)              \
  X(READS, orr_site, position)     \
  X(READS, int32_t, slot_of_atom)  \
  X(WRITES, orr_fixed, site_force) \
  X(WRITES, int64_t, site_spill)
ORR_ARGUMENTS(spread_loose, SPREAD_LOOSE_FIELDS)

ORR_FUNCTION orr_real take_component(const spread_loose_args *args, int slot, int axis) {
  orr_fixed *counts = args->site_force + orr_force_index(args->slot_count, slot, axis);
  int64_t *spill = args->site_spill + (int64_t)3 * slot + axis;
  const orr_real force = (orr_real)*counts * (1 / ORR_FORCE_SCALE) + (orr_real)*spill * ORR_R(1 / ORR_SPILL_SCALE);
  *counts = 0;
  *spill = 0;
  return force;
}

ORR_FUNCTION void hand_on(const spread_loose_args *args, int parent, orr_vec share, orr_vec *rest) {
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[parent], share);
  *rest = orr_minus(*rest, share);
}

ORR_ITEM_OP_ON(spread_loose, spread_loose, SPREAD_LOOSE_FIELDS) {
  const loose_site site = args->loose_sites[item];
  const site_recipe recipe = args->recipes[site.recipe];
  const int slot = args->slot_of_atom[site.atom];
  const orr_vec force =
      orr_vector(take_component(args, slot, 0), take_component(args, slot, 1), take_component(args, slot, 2));
  orr_vec arm[ARMS], pull[ARMS], rest = force;
  arms_of_site(args->box, args->position, &site, arm);
  const site_frame frame = build_frame(&recipe, args->parts_used, arm);
  pull_arms(&recipe, &frame, force, pull);
  ORR_UNROLLED (int k = 0; k < ARMS; k++)
    if (site.parent[k + 1] != site.parent[0]) hand_on(args, site.parent[k + 1], pull[k], &rest);
  for (int k = site.begin; k < site.end; k++)
    hand_on(args, ORR_ATOM_OF(args, args->further[k]), orr_times(args->further_weights[k], force), &rest);
  orr_add_force(ORR_FORCES_OF(args), args->slot_of_atom[site.parent[0]], rest);

  if (!args->wants_virial || !args->parts_used) return;
  orr_tensor virial = orr_zero_tensor();
  shift_virial(&virial, &frame, force, arm, pull);
  orr_add_tensor(args->virial, virial);
}
