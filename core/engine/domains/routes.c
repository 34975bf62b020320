/* routes.c: sends atoms to the ranks that they have been marked for. */
#include "domains.h"

void clear_routes(orr_sim *sim) {
  selection *routes = &sim->division->by_route;
  const int period = (sim->domain.own_room / CHUNK_MARKS + 1) * CHUNK_MARKS;
  size_selection(sim, routes, period * sim->domain.network->size);
  orr_publish(sim_context(sim), "route_period", routes->period = period);
  clear_marks(sim, routes);
}

/* Turns the marks into routes. Returns the number of atoms that will come: first those of ranks whose pairs are taken.
 */
static int open_routes(orr_sim *sim) {
  division *parts = sim->division;
  const orr_network *network = sim->domain.network;
  parts->frame.route_entries = list_marks(sim, &parts->by_route);
  const int32_t *first = parts->by_route.first, chunks = parts->by_route.period / CHUNK_MARKS;
  int *sent = host_allocate(sim_context(sim), 2 * (size_t)network->size, sizeof *sent),
      *received = sent + network->size;
  for (ptrdiff_t rank = 0; rank < network->size; rank++) sent[rank] = first[(rank + 1) * chunks] - first[rank * chunks];
  network->transpose(sent, sizeof *sent, received);
  int coming = 0;
  for (int is_paired = 1; is_paired >= 0; is_paired--) {
    parts->frame.public.paired_atoms = coming;
    for (int rank = 0; rank < network->size; rank++) {
      if (takes_pairs(parts->cuts, network->rank, rank) != is_paired) continue;
      parts->routes[rank] = (route){first[(ptrdiff_t)rank * chunks], sent[rank], coming, received[rank]};
      coming += received[rank];
    }
  }
  host_release(sim_context(sim), sent);
  return parts->frame.public.halo_atoms = coming;
}

static void emit_delivery(orr_context *core, const void *subject) {
  owned_array *array = (owned_array *)subject;
  if (&array->public == core->sim->position)
    emit_positions(core, false);
  else
    host_emit_halo(core, &(orr_halo){&array->public, .width = array->by_atom.width});
}

void run_on_arrays(orr_sim *sim, chore *emit, orr_atom_use least_use) {
  for (const owned_array *array = sim->arrays; array; array = array->next)
    if (array->by_atom.width && array->by_atom.use >= least_use) run_chore(sim, emit, array);
}

static void emit_welcome(orr_context *core, const void *will_stay) {
  const orr_domain *domain = &core->sim->domain;
  emit_chore(core, "welcome_atoms", domain->halo_room, domain->halo_atoms,
             ORR_WITH({"will_stay", .number = will_stay != NULL}));
}

void deliver(orr_sim *sim, bool will_stay) {
  const orr_domain_frame *frame = &sim->division->frame.public;
  const int coming = open_routes(sim);
  make_room(sim, frame->own_atoms + (will_stay ? coming - sim->division->frame.route_entries : 0), coming);
  size_boxes(sim);
  upload_frame(sim);
  run_on_arrays(sim, emit_delivery, will_stay ? ORR_TRAVELS : ORR_SHOWN);
  run_chore(sim, emit_welcome, will_stay ? sim : NULL);
}
