/* migrate.c: hands atoms to the ranks whose domains they are in. */
#include "domains.h"

#include <string.h>

static void emit_farewell(orr_context *core, const void *subject) {
  (void)subject;
  const orr_domain *domain = &core->sim->domain;
  emit_chore(core, "choose_homes", domain->own_room, domain->own_atoms,
             ORR_WITH({"rank", .number = domain->network->rank}));
  emit_chore(core, "forget_atoms", domain->own_room, domain->own_atoms, ORR_WITH({"first", .number = 0}));
  emit_chore(core, "forget_atoms", domain->halo_room, domain->halo_atoms,
             ORR_WITH({"first", .number = domain->own_room}));
}

static void emit_reordering(orr_context *core, const void *subject) {
  owned_array *array = (owned_array *)subject;
  const orr_domain *domain = &core->sim->domain;
  const orr_binding *with = ORR_WITH({"words", .array = &array->public}, {"planes", .number = array->by_atom.planes},
                                     {"width", .number = (double)bytes_per_atom(core->sim, array) / sizeof(int32_t)});
  emit_chore(core, "reorder_atoms", domain->own_room, domain->own_atoms, with);
  emit_chore(core, "settle_atoms", domain->own_room, domain->own_atoms, with);
}

static void emit_numbering(orr_context *core, const void *subject) {
  (void)subject;
  const orr_domain *domain = &core->sim->domain;
  emit_chore(core, "number_atoms", domain->own_room, domain->own_atoms, NULL);
  emit_chore(core, "bound_atoms", orr_reach_items(domain->own_room), (orr_live){0}, NULL);
  emit_chore(core, "refresh_box", 1, (orr_live){0}, NULL);
}

void migrate(orr_sim *sim) {
  division *parts = sim->division;
  const orr_region region = region_of(parts->cuts, sim->domain.network->rank);
  memcpy(parts->frame.public.low, region.low, sizeof region.low);
  memcpy(parts->frame.public.extent, region.extent, sizeof region.extent);
  upload_frame(sim);
  upload_bytes(sim, parts->cuts_array, parts->cuts);
  clear_routes(sim);
  clear_marks(sim, &parts->by_id);
  run_chore(sim, emit_farewell, NULL);
  deliver(sim, true);
  parts->frame.public.own_atoms = list_marks(sim, &parts->by_id);
  upload_frame(sim);
  run_on_arrays(sim, emit_reordering, ORR_TRAVELS);
  upload_bytes(sim, parts->reaches, (int32_t[6]){0});
  run_chore(sim, emit_numbering, NULL);
}
