/* faults.c: gives all ranks the same fault, so that they repair it or fail alike. */
#include "domains.h"

static int id_of(orr_sim *sim, int atom) {
  if (atom < 0 || (size_t)atom >= sim->division->ids->count) return -1;
  int32_t *ids = host_allocate(sim_context(sim), sim->division->ids->count, sizeof *ids);
  download_part(sim, sim->division->ids, ids);
  const int id = ids[atom];
  host_release(sim_context(sim), ids);
  return id;
}

void agree_on_status(orr_sim *sim, orr_run_status *status) {
  const orr_network *network = sim->domain.network;
  if (status->fault.code == FAULT_ELSEWHERE) status->fault.code = 0;
  if (status->fault.code) status->fault.atom = id_of(sim, status->fault.atom);
  if (status->clipped) status->clipped = id_of(sim, status->clipped - 1) + 1;
  orr_run_status *all = host_allocate(sim_context(sim), (size_t)network->size, sizeof *all);
  network->gather(status, sizeof *status, all);
  *status = (orr_run_status){0};
  orr_fault *first = &status->fault;
  for (const orr_run_status *each = all; each < all + network->size; each++) {
    const orr_fault *fault = &each->fault;
    if (each->clipped > status->clipped) status->clipped = each->clipped;
    if (fault->code && (!first->code || fault->step < first->step)) *first = *fault;
    if (fault->code == first->code && fault->owner == first->owner && fault->amount > first->amount)
      first->amount = fault->amount;
  }
  sim->division->is_halted = false;
  host_release(sim_context(sim), all);
}
