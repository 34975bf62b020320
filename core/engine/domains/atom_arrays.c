/* atom_arrays.c: arrays by atom, between the whole system on the host and a rank's part on the device. */
#include "domains.h"

#include <string.h>

size_t bytes_per_atom(const orr_sim *sim, const owned_array *array) {
  return (size_t)array->by_atom.width * word_bytes(sim, array->by_atom.word);
}

static size_t atom_room(const orr_sim *sim) {
  return (size_t)sim->domain.own_room + (size_t)sim->domain.halo_room;
}

orr_array *host_atom_array(orr_context *context, const char *name, orr_atom_layout layout) {
  orr_sim *sim = context->sim;
  layout.planes = layout.planes ?: 1;
  orr_array *array =
      host_array(context, name, layout.word, atom_room(sim) * (size_t)layout.width * (size_t)layout.planes);
  ((owned_array *)array)->by_atom = layout;
  return array;
}

/* The caller releases it. */
static void *part_on_host(orr_sim *sim, const orr_array *array) {
  void *bytes = host_allocate(sim_context(sim), array->bytes, 1);
  download_part(sim, array, bytes);
  return bytes;
}

void upload_own_atoms(orr_sim *sim, const orr_array *array, const void *whole) {
  const owned_array *own = (const owned_array *)array;
  const size_t bytes = bytes_per_atom(sim, own), atoms = (size_t)sim->system.atom_count;
  int32_t *ids = part_on_host(sim, sim->division->ids);
  char *part = host_allocate(sim_context(sim), array->bytes, 1);
  for (size_t plane = 0; plane < (size_t)own->by_atom.planes; plane++)
    for (size_t atom = 0; atom < (size_t)sim->division->frame.public.own_atoms; atom++)
      memcpy(part + (plane * atom_room(sim) + atom) * bytes,
             (const char *)whole + (plane * atoms + (size_t)ids[atom]) * bytes, bytes);
  upload_part(sim, array, part);
  sim->needs_refresh |= own->by_atom.use == ORR_SHOWN;
  host_release(sim_context(sim), part);
  host_release(sim_context(sim), ids);
}

/* Own atoms are in the order of their ids. */
static int atoms_below(const int32_t *ids, int count, int id) {
  int low = 0;
  for (int high = count; low < high;)
    if (ids[(low + high) / 2] < id)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low;
}

static void gather_atoms(orr_sim *sim, const char *own, size_t bytes, id_range wanted, char *result) {
  orr_context *core = sim_context(sim);
  const orr_network *network = sim->domain.network;
  const size_t ranks = (size_t)network->size, count = range_size(wanted);
  int32_t *ids = part_on_host(sim, sim->division->ids), *found = host_allocate(core, count, sizeof *found);
  char *records = host_allocate(core, count, bytes);
  id_range *sent = host_allocate(core, 2 * ranks, sizeof *sent), *received = sent + ranks; /* as the senders count */
  network->gather(&wanted, sizeof wanted, sent);
  const int own_atoms = sim->division->frame.public.own_atoms;
  for (id_range *range = sent; range < received; range++)
    *range = (id_range){atoms_below(ids, own_atoms, range->first), atoms_below(ids, own_atoms, range->end)};
  network->transpose(sent, sizeof *sent, received);
  for (size_t rank = 0, filled = 0; rank < ranks; rank++) {
    const size_t coming = range_size(received[rank]);
    const size_t first = (size_t)sent[rank].first, going = range_size(sent[rank]);
    network->start_receive((int)rank, found + filled, coming * sizeof *found);
    network->start_receive((int)rank, records + filled * bytes, coming * bytes);
    network->start_send((int)rank, ids + first, going * sizeof *ids);
    network->start_send((int)rank, own + first * bytes, going * bytes);
    filled += coming;
  }
  network->await();
  for (size_t k = 0; k < count; k++)
    memcpy(result + (size_t)(found[k] - wanted.first) * bytes, records + k * bytes, bytes);
  host_release(core, sent), host_release(core, records), host_release(core, found), host_release(core, ids);
}

/* After an error the other ranks may be anywhere, so none is waited for. */
void collect_atoms(orr_sim *sim, const orr_array *array, int plane, id_range wanted, void *bytes) {
  const size_t each = bytes_per_atom(sim, (const owned_array *)array), size = range_size(wanted) * each;
  if (!sim->division && size == array->bytes) {
    download_part(sim, array, bytes);
    return;
  }
  char *part = part_on_host(sim, array), *first = part + (size_t)plane * atom_room(sim) * each;
  if (size) memset(bytes, 0, size);
  if (!sim->division && size) memcpy(bytes, first + (size_t)wanted.first * each, size);
  if (sim->division && sim->status == ORR_OK) gather_atoms(sim, first, each, wanted, bytes);
  host_release(sim_context(sim), part);
}

static void regrow(orr_sim *sim, owned_array *array, size_t room_before) {
  const size_t bytes = bytes_per_atom(sim, array);
  char *before = array->by_atom.use == ORR_SCRATCH ? NULL : part_on_host(sim, &array->public);
  host_atom_array((orr_context *)array->owner, array->public.name, array->by_atom);
  if (!before) return;
  char *after = host_allocate(sim_context(sim), array->public.bytes, 1);
  for (size_t plane = 0; plane < (size_t)array->by_atom.planes; plane++)
    memcpy(after + plane * atom_room(sim) * bytes, before + plane * room_before * bytes,
           (size_t)sim->division->frame.public.own_atoms * bytes);
  upload_part(sim, &array->public, after);
  host_release(sim_context(sim), before), host_release(sim_context(sim), after);
}

void make_room(orr_sim *sim, int own_atoms, int halo_atoms) {
  orr_context *core = sim_context(sim);
  orr_domain *domain = &sim->domain;
  const size_t room_before = atom_room(sim);
  int(*needs)[2] = host_allocate(core, (size_t)domain->network->size, sizeof *needs), most[2] = {0, 0};
  domain->network->gather((int[2]){own_atoms, halo_atoms}, sizeof *needs, needs);
  for (int k = 0; k < 2 * domain->network->size; k++)
    if (needs[k / 2][k % 2] > most[k % 2]) most[k % 2] = needs[k / 2][k % 2];
  host_release(core, needs);
  if (most[0] > domain->own_room) domain->own_room = room_for(most[0]);
  if (most[1] > domain->halo_room) domain->halo_room = room_for(room_for(most[1]));
  if (atom_room(sim) == room_before) return;
  orr_publish(core, "own_room", domain->own_room);
  orr_publish(core, "atom_room", (double)atom_room(sim));
  for (owned_array *array = sim->arrays; array; array = array->next)
    if (array->by_atom.width) regrow(sim, array, room_before);
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->resize) after_callback(instance, instance->plugin->resize(instance->self, instance));
  }
}
