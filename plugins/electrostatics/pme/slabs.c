/* slabs.c: plans the distributed transform. Charges go from the ranks' parts to the slabs and on to the lines, and the
 * potential comes back the same way; parts.h has the terms. Every rank sends what the shared parts imply, whatever its
 * faults. */
#include "pme.h"

#include "parts.h"

#include <orrery/device.h>
#include <orrery/kernel/domains.h>
#include <string.h>

enum { PART_WORDS = sizeof(mesh_part) / sizeof(int32_t) };

/* One end of an exchange: what goes to rank r, or comes from it, lies from byte starts[r] up to starts[r + 1]. */
typedef struct {
  orr_array *array;
  size_t *starts;
} mailbox;

enum { OWN_PART, PARTS_IN_SLAB, PLANES, LINES, MAILBOXES };

typedef struct {
  const orr_network *network;
  const mailbox *from, *to;
} exchange;

struct pme_slabs {
  orr_context *context;
  const orr_network *network;
  int size[3], lanes;
  int planes, count_y; /* of this rank: its slab, and its lines */
  size_t word;         /* bytes in a charge or a potential */
  orr_array *part_message, *parts_message, *parts;
  mailbox boxes[MAILBOXES];
  exchange exchanges[MAILBOXES]; /* out of each box */
};

static int first_on_axis(const pme_slabs *self, int axis, int rank) {
  return mesh_first_of_rank(self->size[axis], rank, self->network->size);
}

static size_t mode_bytes(const pme_slabs *self, int count_x, int count_y) {
  return (size_t)mesh_mode_count(count_x, count_y, self->size[2]) * 2 * self->word;
}

/* Each rank begins with another, so that none is everybody's first. */
static void start_exchange(void *user) {
  const exchange *self = user;
  const orr_network *network = self->network;
  for (int turn = 0; turn < network->size; turn++) {
    const int rank = (network->rank + network->size - turn) % network->size;
    const size_t *starts = self->to->starts + rank;
    network->start_receive(rank, (char *)self->to->array->message + starts[0], starts[1] - starts[0]);
  }
  for (int turn = 1; turn <= network->size; turn++) {
    const int rank = (network->rank + turn) % network->size;
    const size_t *starts = self->from->starts + rank;
    network->start_send(rank, (const char *)self->from->array->message + starts[0], starts[1] - starts[0]);
  }
}

static bool has_exchanged(void *user) {
  return ((const exchange *)user)->network->have_ended();
}

static size_t exchanged_bytes(void *user, bool is_received) {
  const exchange *self = user;
  return (is_received ? self->to : self->from)->starts[self->network->size];
}

static void start_sharing_parts(void *user) {
  const pme_slabs *self = user;
  mesh_part *parts = memset(self->parts_message->message, 0, self->parts_message->bytes);
  parts[self->network->rank] = *(const mesh_part *)self->part_message->message;
  self->network->start_total(parts, self->parts_message->count, ORR_INT32);
}

static size_t bytes_in_slab(const pme_slabs *self, const mesh_part *part, int rank) {
  const int planes = mesh_planes_below(part, self->size[0], first_on_axis(self, 0, rank + 1)) -
                     mesh_planes_below(part, self->size[0], first_on_axis(self, 0, rank));
  return (size_t)planes * (size_t)part->extent[1] * (size_t)part->extent[2] * self->word;
}

/* Then it lays out the messages of charges and potentials. */
static bool has_shared_parts(void *user) {
  const pme_slabs *self = user;
  if (!self->network->have_ended()) return false;
  mesh_part *parts = self->parts_message->message;
  size_t *sent = self->boxes[OWN_PART].starts, *received = self->boxes[PARTS_IN_SLAB].starts;
  for (int rank = 0; rank < self->network->size; rank++) {
    sent[rank + 1] = sent[rank] + bytes_in_slab(self, parts + self->network->rank, rank);
    received[rank + 1] = received[rank] + bytes_in_slab(self, parts + rank, self->network->rank);
    parts[rank].first_in_slab = (int32_t)(received[rank] / self->word);
    parts[rank].row_items = parts[rank].extent[0] * parts[rank].extent[1] * self->lanes;
  }
  return true;
}

void pme_emit_parts(orr_context *context, pme_slabs *self) {
  orr->emit(context, &(orr_call){"find_reaches", .count = orr_reach_items(orr->domain(context)->own_room),
                                 .harmless = true, .cpu_grain = 16, .urgent = true, .reach = ORR_OWN_ATOMS});
  pme_emit_items(context, "offer_part", 3, NULL);
  orr->emit_transfer(context, &(orr_transfer){"mesh parts", start_sharing_parts, has_shared_parts, self,
                                              self->part_message, self->parts_message, NULL});
  pme_emit_items(context, "accept_parts", self->network->size, NULL);
}

static void emit_exchange(orr_context *context, pme_slabs *self, int from) {
  static const char *const names[MAILBOXES] = {"charges", "potential", "modes", "modes back"};
  exchange *way = self->exchanges + from;
  orr->emit_transfer(context, &(orr_transfer){names[from], start_exchange, has_exchanged, way, way->from->array,
                                              way->to->array, exchanged_bytes});
}

/* Over the rows of the own part, or for the other mailboxes those of the slab. */
static void emit_rows(orr_context *context, const pme_slabs *self, const char *op, int box, orr_binding more) {
  const int rank = self->network->rank, planes = box == OWN_PART ? self->size[0] : self->planes;
  const orr_live own_rows = {self->parts, rank * PART_WORDS + (int)(offsetof(mesh_part, row_items) / sizeof(int32_t))};
  orr->emit(context, &(orr_call){op,
                                 ORR_WITH({"message", .array = self->boxes[box].array}, {"rank", .number = rank},
                                          {"ranks", .number = self->network->size}, more),
                                 planes * self->size[1] * self->lanes, .harmless = true, .urgent = true,
                                 .live = box == OWN_PART ? own_rows : (orr_live){0}});
}

static orr_binding bound(orr_context *context, const char *field, const char *array) {
  return (orr_binding){field, .array = orr->find_array(context, array)};
}

static void emit_plane_transforms(orr_context *context, const pme_slabs *self, bool forward) {
  if (self->planes)
    orr->emit_fft(context, &(orr_fft){{self->planes, self->size[1], self->size[2]},
                                      forward,
                                      orr->find_array(context, "slab_values"),
                                      orr->find_array(context, "slab_spectrum"),
                                      ORR_FFT_PLANES});
}

static void emit_line_transforms(orr_context *context, const pme_slabs *self, bool forward) {
  if (self->count_y)
    orr->emit_fft(
        context,
        &(orr_fft){
            {self->size[0], self->count_y, self->size[2]}, forward, NULL, self->boxes[LINES].array, ORR_FFT_LINES});
}

void pme_emit_slabs_forward(orr_context *context, pme_slabs *self) {
  emit_rows(context, self, "take_charges", OWN_PART, bound(context, "points", "charge_mesh"));
  emit_exchange(context, self, OWN_PART);
  emit_rows(context, self, "add_charges", PARTS_IN_SLAB, bound(context, "points", "slab_charges"));
  pme_emit_items(
      context, "convert", self->planes * self->size[1] * self->size[2],
      ORR_WITH(bound(context, "charge_mesh", "slab_charges"), bound(context, "potential_mesh", "slab_values")));
  emit_plane_transforms(context, self, true);
  emit_rows(context, self, "sort_modes", PLANES, (orr_binding){"packs", .number = true});
  emit_exchange(context, self, PLANES);
  emit_line_transforms(context, self, true);
}

void pme_emit_slabs_back(orr_context *context, pme_slabs *self) {
  emit_line_transforms(context, self, false);
  emit_exchange(context, self, LINES);
  emit_rows(context, self, "sort_modes", PLANES, (orr_binding){"packs", .number = false});
  emit_plane_transforms(context, self, false);
  emit_rows(context, self, "pack_potential", PARTS_IN_SLAB, bound(context, "points", "slab_values"));
  emit_exchange(context, self, PARTS_IN_SLAB);
  emit_rows(context, self, "unpack_potential", OWN_PART, bound(context, "points", "potential_mesh"));
}

/* A part may cover the whole mesh, so the boxes have room for that. */
static void create_mailboxes(pme_slabs *self) {
  orr_context *context = self->context;
  const int ranks = self->network->size;
  static const char *const names[MAILBOXES] = {"own_part", "parts_in_slab", "plane_modes", "spectrum"};
  const size_t words[MAILBOXES] = {pme_point_count(self->size),
                                   (size_t)ranks * pme_point_count((int[]){self->planes, self->size[1], self->size[2]}),
                                   mode_bytes(self, self->planes, self->size[1]) / self->word,
                                   mode_bytes(self, self->size[0], self->count_y) / self->word};
  for (int k = 0; k < MAILBOXES; k++) {
    self->boxes[k].array = orr->exchange_array(context, names[k], ORR_REAL, words[k]);
    self->boxes[k].starts = orr->allocate(context, (size_t)ranks + 1, sizeof(size_t));
    self->exchanges[k] = (exchange){self->network, self->boxes + k, self->boxes + (k ^ 1)};
  }
  for (int rank = 0; rank <= ranks; rank++) {
    self->boxes[PLANES].starts[rank] = mode_bytes(self, self->planes, first_on_axis(self, 1, rank));
    self->boxes[LINES].starts[rank] = mode_bytes(self, first_on_axis(self, 0, rank), self->count_y);
  }
}

pme_slabs *pme_create_slabs(orr_context *context, const int size[3], pme_own_modes *modes) {
  const orr_network *network = orr->domain(context)->network;
  pme_slabs *self = orr->allocate(context, 1, sizeof *self);
  *self = (pme_slabs){context,
                      network,
                      {size[0], size[1], size[2]},
                      .lanes = MESH_ROW_LANES(orr->target(context)->is_gpu),
                      .word = orr->target(context)->is_double ? sizeof(double) : sizeof(float)};
  self->planes = first_on_axis(self, 0, network->rank + 1) - first_on_axis(self, 0, network->rank);
  modes->first_y = first_on_axis(self, 1, network->rank);
  self->count_y = modes->count_y = first_on_axis(self, 1, network->rank + 1) - modes->first_y;
  const size_t slab_points = pme_point_count((int[]){self->planes, size[1], size[2]});
  orr->array(context, "slab_charges", ORR_FIXED, slab_points);
  orr->array(context, "slab_values", ORR_REAL, slab_points);
  orr->array(context, "slab_spectrum", ORR_REAL, mode_bytes(self, self->planes, size[1]) / self->word);
  orr->array(context, "mesh_reaches", ORR_INT32, 6);
  self->part_message = orr->message_array(context, "part_message", ORR_INT32, PART_WORDS);
  self->parts_message = orr->message_array(context, "parts_message", ORR_INT32, (size_t)network->size * PART_WORDS);
  self->parts = orr->array(context, "mesh_parts", ORR_INT32, self->parts_message->count);
  create_mailboxes(self);
  return self;
}

void pme_destroy_slabs(pme_slabs *self) {
  if (!self) return;
  for (int k = 0; k < MAILBOXES; k++) orr->release(self->context, self->boxes[k].starts);
  orr->release(self->context, self);
}
