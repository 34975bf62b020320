/* parking.c: simulations that do not all fit on a device take turns. A parked one keeps its arrays on the host. */
#include "engine.h"

/* All that have a device, the latest to have run first. */
static orr_sim *on_devices;
static uint64_t last_residence;

void join_device(orr_sim *sim) {
  if (!sim->residence) sim->residence = ++last_residence;
  sim->next_on_device = on_devices;
  on_devices = sim;
}

void leave_device(orr_sim *sim) {
  orr_sim **link = &on_devices;
  while (*link && *link != sim) link = &(*link)->next_on_device;
  if (*link) *link = sim->next_on_device;
}

/* Plans hold the arrays' addresses. */
static void park(orr_sim *sim) {
  drop_plans(sim);
  for (owned_array *array = sim->arrays; array; array = array->next) {
    if (!array->public.data) continue;
    array->parked = host_allocate(sim_context(sim), array->public.bytes, 1);
    if (array->public.bytes) sim->device->download(sim->device_self, &array->public, array->parked);
    sim->device->release(sim->device_self, array->public.data);
    array->public.data = NULL;
  }
  sim->is_parked = true;
  sim->residence = ++last_residence;
}

void *allocate_on_device(orr_sim *sim, size_t bytes) {
  for (;;) {
    void *data = sim->device->allocate(sim->device_self, bytes ? bytes : 64);
    orr_sim *oldest = NULL;
    for (orr_sim *other = on_devices; other && !data && sim->target.is_gpu; other = other->next_on_device)
      if (other != sim && other->device == sim->device && !other->is_parked && !other->is_pinned) oldest = other;
    if (!oldest) return data;
    park(oldest);
  }
}

static bool find_room(orr_sim *sim) {
  for (owned_array *array = sim->arrays; array && sim->is_parked; array = array->next) {
    if (!array->parked) continue;
    if (!(array->public.message = array->public.data = allocate_on_device(sim, array->public.bytes))) {
      park(sim);
      return false;
    }
    if (array->public.bytes) sim->device->upload(sim->device_self, &array->public, array->parked);
    host_release(sim_context(sim), array->parked);
    array->parked = NULL;
  }
  sim->is_parked = false;
  return true;
}

orr_status unpark(orr_sim *sim) {
  if (sim->status == ORR_OK && !find_room(sim))
    host_fail(sim_context(sim), "%s has no room left for this simulation", sim->target.description);
  return sim->status;
}

int batch_fit(sim_batch batch) {
  int count = 0;
  for (; count < batch.count && find_room(batch.sims[count]); count++) {
    batch.sims[count]->is_pinned = true;
    leave_device(batch.sims[count]);
    join_device(batch.sims[count]);
  }
  for (int k = 0; k < count; k++) batch.sims[k]->is_pinned = false;
  return count ? count : 1; /* which then fails to run, and says why */
}
