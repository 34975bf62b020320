/* halo.c: messages along the routes of the last partition, out to the halos or back from them. */
#include "domains.h"

static void size_box(orr_sim *sim, orr_array **box, const char *name, size_t records, bool is_message) {
  const size_t words = records * sim->division->record_bytes / sizeof(int32_t);
  if (!*box || (*box)->count != words)
    *box = (is_message ? host_exchange_array : host_array)(sim_context(sim), name, ORR_INT32, words);
}

void size_boxes(orr_sim *sim) {
  division *parts = sim->division;
  parts->record_bytes = LEAST_RECORD_BYTES;
  for (const owned_array *array = sim->arrays; array; array = array->next) {
    const size_t bytes = bytes_per_atom(sim, array) * (size_t)array->by_atom.planes;
    if (array->by_atom.use != ORR_SCRATCH && bytes > parts->record_bytes) parts->record_bytes = bytes;
  }
  size_box(sim, &parts->outbox, "outbox", parts->by_route.list->count, true);
  size_box(sim, &parts->inbox, "inbox", (size_t)sim->domain.halo_room, true);
  size_box(sim, &parts->reordered, "reordered", (size_t)sim->domain.own_room, false);
}

typedef struct {
  const orr_sim *sim;
  size_t record_bytes;
  bool goes_back;
} exchange;

static void start_exchange(void *user) {
  const exchange *self = user;
  const orr_network *network = self->sim->domain.network;
  const division *parts = self->sim->division;
  for (int is_sending = 0; is_sending < 2; is_sending++)
    for (int rank = 0; rank < network->size; rank++) {
      const route *way = parts->routes + rank;
      const bool is_outbox = is_sending != self->goes_back;
      char *first = (char *)(is_outbox ? parts->outbox : parts->inbox)->message +
                    (size_t)(is_outbox ? way->first_sent : way->first_received) * self->record_bytes;
      const size_t bytes = (size_t)(is_outbox ? way->sent : way->received) * self->record_bytes;
      if (is_sending)
        network->start_send(rank, first, bytes);
      else
        network->start_receive(rank, first, bytes);
    }
}

static bool has_exchanged(void *user) {
  return ((const exchange *)user)->sim->domain.network->have_ended();
}

static size_t exchanged_bytes(void *user, bool is_received) {
  const exchange *self = user;
  const frame_words *frame = &self->sim->division->frame;
  return self->record_bytes *
         (size_t)(is_received == self->goes_back ? frame->route_entries : frame->public.halo_atoms);
}

/* `fill` makes the message at one end of the routes, and `empty` takes it in at the other. */
static void emit_exchange(orr_context *core, const char *name, exchange how, const char *fill, const char *empty,
                          const orr_binding *common) {
  orr_sim *sim = core->sim;
  division *parts = sim->division;
  for (int is_emptying = 0; is_emptying < 2; is_emptying++) {
    const bool in_halo = is_emptying != how.goes_back;
    orr_array *box = in_halo ? parts->inbox : parts->outbox, *other = in_halo ? parts->outbox : parts->inbox;
    orr_binding with[16] = {{"message", .array = box}, {"in_halo", .number = in_halo}};
    for (int k = 0; common && common[k].name; k++) with[2 + k] = common[k];
    host_emit(core,
              &(orr_call){is_emptying ? empty : fill, with,
                          in_halo ? sim->domain.halo_room : (int)parts->by_route.list->count, .harmless = true,
                          .urgent = true, .reach = name ? ORR_HALO_ATOMS : ORR_ANY_ATOMS,
                          .live = in_halo ? sim->domain.halo_atoms : live_word(parts, &parts->frame.route_entries)});
    if (!is_emptying)
      emit_own_transfer(
          core, (orr_transfer){name ?: "halo", start_exchange, has_exchanged, &how, box, other, exchanged_bytes},
          sizeof how);
  }
}

void host_emit_halo(orr_context *context, const orr_halo *halo) {
  orr_sim *sim = context->sim;
  if (!sim->division) return;
  const int planes = halo->index || halo->collects ? 1 : ((const owned_array *)halo->array)->by_atom.planes ?: 1;
  const size_t word = word_bytes(sim, halo->array->word), bytes = (size_t)halo->width * word;
  if (bytes * (size_t)planes > sim->division->record_bytes) {
    host_fail(context, "%s sends more than %d bytes of each atom to the halo", context->plugin->name,
              LEAST_RECORD_BYTES);
    return;
  }
  emit_exchange(sim_context(sim), NULL, (exchange){sim, bytes * (size_t)planes, halo->collects},
                halo->collects ? "drain_words" : "pack_words", halo->collects ? "add_words" : "unpack_words",
                ORR_WITH({"words", .array = halo->array}, {"width", .number = (double)bytes / sizeof(int32_t)},
                         {"planes", .number = planes}, {"index", .array = halo->index ?: sim->division->ids},
                         {"has_index", .number = halo->index != NULL}, {"is_wide", .number = word == 8}));
}

void emit_positions(orr_context *core, bool has_slots) {
  emit_exchange(core, "positions", (exchange){core->sim, 4 * word_bytes(core->sim, ORR_FIXED), false}, "pack_sites",
                "unpack_sites", ORR_WITH({"has_slots", .number = has_slots}));
}

void share_positions(orr_sim *sim, const orr_bound_op *op) {
  if (!sim->drafting->halo_is_stale || op->call.reach == ORR_OWN_ATOMS) return;
  const orr_array *sites = host_find_array(sim_context(sim), "sites");
  bool needs = false;
  for (int k = 0; op->op->fields[k].name; k++) needs |= op->arrays[k] == sim->position || op->arrays[k] == sites;
  sim->drafting->halo_is_stale = !needs;
  if (needs) emit_positions(sim_context(sim), true);
}

void emit_halo_forces(orr_context *core) {
  emit_exchange(core, "forces", (exchange){core->sim, 3 * word_bytes(core->sim, ORR_REAL), true}, "drain_forces",
                "add_forces", NULL);
}
