/* partition.c: the order of a partition, and its choice of the halo. */
#include "domains.h"

#include <orrery/cell.h>

bool follows_partition(const orr_sim *sim, step_kind kind) {
  const orr_context *neighbors = instance_of_kind(sim, ORR_NEIGHBORS);
  return kind.flags & ORR_REFRESH || (neighbors && kind.due >> neighbors->number & 1);
}

int64_t steps_to_partition(const orr_sim *sim) {
  const orr_context *neighbors = instance_of_kind(sim, ORR_NEIGHBORS);
  const int64_t phase = sim->step % ORR_CHECKPOINT_STEPS, period = neighbors ? neighbors->period : 0;
  return SMALLER(ORR_CHECKPOINT_STEPS - phase, period ? period - phase % period : ORR_CHECKPOINT_STEPS);
}

static void share_bounds(orr_sim *sim) {
  const orr_domain_frame *frame = &sim->division->frame.public;
  int32_t reaches[6];
  download_bytes(sim, sim->division->reaches, reaches);
  orr_region own = {0};
  for (int axis = 0; axis < 3; axis++) {
    const orr_interval reached = orr_reached(reaches, frame, axis);
    own.low[axis] = reached.low, own.extent[axis] = reached.extent;
  }
  sim->domain.network->gather(&own, sizeof own, sim->division->bounds);
}

static bool may_meet(const orr_region *a, const orr_region *b, const double box[3][3], double radius) {
  bool meet = a->extent[0] && b->extent[0];
  for (int axis = 0; axis < 3; axis++) {
    const int32_t apart = (int32_t)(a->low[axis] + a->extent[axis] / 2 - b->low[axis] - b->extent[axis] / 2);
    const double gap = fabs((double)apart) - 0.5 * a->extent[axis] - 0.5 * b->extent[axis];
    meet &= gap * 0x1p-32 * orr_cell_width(box, axis) < 1.001 * radius;
  }
  return meet;
}

/* A rank that is alone is its own peer, which serves only to measure what the halo costs. */
static void choose_peers(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  division *parts = sim->division;
  const orr_network *network = sim->domain.network;
  const bool is_full = host_number(core, "halo_is_full", 0) != 0;
  const double radius = host_number(core, "halo_radius", 0);
  double box[3][3];
  read_box(sim, box);
  halo_peer *peers = host_allocate(core, (size_t)network->size, sizeof *peers), *peer = peers;
  for (int rank = 0; rank < network->size; rank++) {
    const orr_region *bounds = parts->bounds + rank;
    const bool takes =
        rank == network->rank ? network->size == 1 : is_full || takes_pairs(parts->cuts, rank, network->rank);
    if (!takes || !may_meet(bounds, parts->bounds + network->rank, box, radius)) continue;
    for (int axis = 0; axis < 3; axis++)
      peer->centre[axis] = bounds->low[axis] + bounds->extent[axis] / 2,
      peer->half[axis] = bounds->extent[axis] / 2 + 1;
    peer->rank = rank, peer->is_self = rank == network->rank;
    peer++;
  }
  parts->frame.peer_words = (int)(peer - peers) * (parts->by_route.period / 32);
  upload_bytes(sim, parts->peers, peers);
  host_release(core, peers);
}

/* No rank knows who owns the atoms that its rows lack, so it asks all. */
static void share_requests(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  division *parts = sim->division;
  const orr_network *network = sim->domain.network;
  const int wanted = list_marks(sim, &parts->by_id);
  int *counts = host_allocate(core, (size_t)network->size, sizeof *counts), total = 0;
  network->gather(&wanted, sizeof wanted, counts);
  for (int rank = 0; rank < network->size; rank++) total += counts[rank];
  if ((size_t)total > parts->requested->count) {
    make_array(core, "requested", ORR_INT32, (size_t)room_for(room_for(total)), true);
    make_array(core, "requesters", ORR_INT32, parts->requested->count, true);
  }
  int32_t *own = host_allocate(core, wanted ? parts->by_id.list->count : 0, sizeof *own);
  if (wanted) download_bytes(sim, parts->by_id.list, own);
  parts->frame.requests = 0;
  for (int rank = 0; rank < network->size && sim->status == ORR_OK; rank++) {
    if (rank == network->rank) continue;
    network->start_receive(rank, (int32_t *)parts->requested->data + parts->frame.requests,
                           (size_t)counts[rank] * sizeof *own);
    network->start_send(rank, own, (size_t)wanted * sizeof *own);
    for (int k = 0; k < counts[rank]; k++) ((int32_t *)parts->requesters->data)[parts->frame.requests++] = rank;
  }
  network->await();
  host_release(core, own), host_release(core, counts);
}

static void emit_halo_choice(orr_context *core, const void *subject) {
  const division *parts = subject;
  emit_chore(core, "mark_halo", parts->by_route.chunks * CHUNK_WORDS, live_word(parts, &parts->frame.peer_words), NULL);
  emit_chore(core, "mark_requests", (int)parts->requested->count, live_word(parts, &parts->frame.requests), NULL);
}

orr_status partition(orr_sim *sim) {
  division *parts = sim->division;
  migrate(sim);
  ORR_TRY(sim->status);
  share_bounds(sim);
  choose_rows(sim);
  clear_routes(sim);
  choose_peers(sim);
  ORR_TRY(sim->status);
  share_requests(sim);
  upload_frame(sim);
  run_chore(sim, emit_halo_choice, parts);
  ORR_TRY(sim->status);
  deliver(sim, false);
  fill_rows(sim);
  upload_bytes(sim, parts->load, &(int64_t){0});
  sim->domain.partitions++;
  return sim->status;
}
