/* slabs.c: the distributed transform. Each rank has a slab of the mesh, some planes of constant x, and of the spectrum
 * the lines along x at some values of y. Charges go from the ranks' parts to the slabs and on to the lines, and the
 * potential comes back the same way.
 *
 * Nothing here waits for a message: a transfer is a list of stages, and each begins when the messages of the one before
 * have ended. The device runs pairs in between. Every rank sends what the shared spans imply, whatever its faults. */
#include "parts.h"
#include "transforms.h"

#include <orrery/device.h>
#include <string.h>

enum { SPAN_WORDS = 3 * sizeof(mesh_span) / sizeof(int32_t) }; /* of a rank */

/* One end of an exchange: what goes to rank r, or comes from it, lies from starts[r] up to starts[r + 1]. */
typedef struct {
  char *data;
  size_t room, *starts;
} mailbox;

typedef void stage(pme_slabs *self);

struct pme_slabs {
  orr_context *context;
  const orr_network *network;
  pme_mesh_format format;
  double charge_scale;
  orr_array *own_spans, *charge_mesh, *spectrum, *potential_mesh;
  pme_transforms transforms;
  mesh_span (*spans)[3]; /* by rank, as are the next two */
  pme_part *parts;
  char **cursors;
  mailbox own_part, parts_in_slab; /* charges, and later potentials */
  mailbox planes, lines;           /* modes; the data of `lines` is the spectrum's */
  stage *const *next_stage;
};

/* Rank 0 always has the first, and a rank may have none. */
static int first_of(const orr_network *network, int count, int rank) {
  return (int)(((int64_t)count * rank + network->size - 1) / network->size);
}

static int first_x(const pme_slabs *self, int rank) {
  return first_of(self->network, self->format.size[0], rank);
}

static int first_y(const pme_slabs *self, int rank) {
  return first_of(self->network, self->format.size[1], rank);
}

static size_t mode_bytes(const pme_slabs *self, int count_x, int count_y) {
  return (size_t)mesh_mode_count(count_x, count_y, self->format.size[2]) * 2 * self->format.word;
}

static void make_room(const pme_slabs *self, mailbox *box) {
  const size_t bytes = box->starts[self->network->size];
  if (box->data && bytes <= box->room) return;
  orr->release(self->context, box->data);
  box->room = bytes + bytes / 4;
  box->data = orr->allocate(self->context, box->room, 1);
}

/* Each rank begins with another, so that none is everybody's first. */
static void exchange(const orr_network *network, const mailbox *from, const mailbox *to) {
  for (int turn = 0; turn < network->size; turn++) {
    const int rank = (network->rank + network->size - turn) % network->size;
    network->start_receive(rank, to->data + to->starts[rank], to->starts[rank + 1] - to->starts[rank]);
  }
  for (int turn = 1; turn <= network->size; turn++) {
    const int rank = (network->rank + turn) % network->size;
    network->start_send(rank, from->data + from->starts[rank], from->starts[rank + 1] - from->starts[rank]);
  }
}

static void lay_out_parts(pme_slabs *self) {
  const int own = self->network->rank;
  size_t *sent = self->own_part.starts, *received = self->parts_in_slab.starts;
  for (int rank = 0; rank < self->network->size; rank++)
    self->parts[rank] = pme_part_of(&self->format, self->spans[rank]);
  for (int rank = 0; rank < self->network->size; rank++) {
    sent[rank + 1] =
        sent[rank] + pme_packed_bytes(&self->format, self->parts + own, first_x(self, rank), first_x(self, rank + 1));
    received[rank + 1] = received[rank] + pme_packed_bytes(&self->format, self->parts + rank, first_x(self, own),
                                                           first_x(self, own + 1));
  }
  make_room(self, &self->own_part);
  make_room(self, &self->parts_in_slab);
}

static void move_own_part(const pme_slabs *self, pme_packing packing, const orr_array *mesh) {
  const size_t plane_bytes = mesh->bytes / (size_t)self->format.size[0];
  char *packed = self->own_part.data;
  for (int x = 0; x < self->format.size[0]; x++)
    packed = pme_move_plane(&self->format, self->parts + self->network->rank, packing, x,
                            (char *)mesh->data + (size_t)x * plane_bytes, packed);
}

/* Call it for each plane of the slab in turn. */
static void move_parts_in_plane(pme_slabs *self, pme_packing packing, int x, char *plane) {
  const bool is_first = x == first_x(self, self->network->rank);
  for (int rank = 0; rank < self->network->size; rank++) {
    char *packed = is_first ? self->parts_in_slab.data + self->parts_in_slab.starts[rank] : self->cursors[rank];
    self->cursors[rank] = pme_move_plane(&self->format, self->parts + rank, packing, x, plane, packed);
  }
}

static void move_modes_in_plane(const pme_slabs *self, pme_packing packing, int x) {
  char *modes = self->transforms.modes;
  for (int rank = 0; rank < self->network->size; rank++) {
    const size_t bytes = mode_bytes(self, 1, first_y(self, rank + 1) - first_y(self, rank));
    char *packed =
        self->planes.data + self->planes.starts[rank] + (size_t)(x - first_x(self, self->network->rank)) * bytes;
    memcpy(packing == PME_PACK ? packed : modes, packing == PME_PACK ? modes : packed, bytes);
    modes += bytes;
  }
}

/* The stages, in their order. */

static void share_spans(pme_slabs *self) {
  const size_t ranks = (size_t)self->network->size;
  memset(self->spans, 0, ranks * sizeof *self->spans);
  memcpy(self->spans[self->network->rank], self->own_spans->data, sizeof *self->spans);
  memset(self->own_spans->data, 0, sizeof *self->spans);
  self->network->start_total(self->spans, ranks * SPAN_WORDS, ORR_INT32);
}

static void send_charges(pme_slabs *self) {
  lay_out_parts(self);
  move_own_part(self, PME_PACK_AND_CLEAR, self->charge_mesh);
  exchange(self->network, &self->own_part, &self->parts_in_slab);
}

static void transform_planes(pme_slabs *self) {
  for (int x = first_x(self, self->network->rank); x < first_x(self, self->network->rank + 1); x++) {
    move_parts_in_plane(self, PME_UNPACK_AND_ADD, x, self->transforms.charges);
    pme_transform_plane(&self->transforms, self->charge_scale);
    move_modes_in_plane(self, PME_PACK, x);
  }
  exchange(self->network, &self->planes, &self->lines);
}

static void transform_lines(pme_slabs *self) {
  pme_transform_lines(&self->transforms, true);
}

static void restore_lines(pme_slabs *self) {
  pme_transform_lines(&self->transforms, false);
  exchange(self->network, &self->lines, &self->planes);
}

static void restore_planes(pme_slabs *self) {
  for (int x = first_x(self, self->network->rank); x < first_x(self, self->network->rank + 1); x++) {
    move_modes_in_plane(self, PME_UNPACK, x);
    pme_restore_plane(&self->transforms);
    move_parts_in_plane(self, PME_PACK, x, self->transforms.values);
  }
  exchange(self->network, &self->parts_in_slab, &self->own_part);
}

static void take_potential(pme_slabs *self) {
  move_own_part(self, PME_UNPACK, self->potential_mesh);
}

static void begin_stages(pme_slabs *self, stage *const *stages) {
  self->next_stage = stages + 1;
  stages[0](self);
}

static bool have_stages_ended(void *user) {
  pme_slabs *self = user;
  while (self->network->have_ended()) {
    if (!*self->next_stage) return true;
    (*self->next_stage++)(self);
  }
  return false;
}

static void start_spans(void *user) {
  static stage *const stages[] = {share_spans, NULL};
  begin_stages(user, stages);
}

static void start_forward(void *user) {
  static stage *const stages[] = {send_charges, transform_planes, transform_lines, NULL};
  begin_stages(user, stages);
}

static void start_back(void *user) {
  static stage *const stages[] = {restore_lines, restore_planes, take_potential, NULL};
  begin_stages(user, stages);
}

void pme_emit_spans(orr_context *context, pme_slabs *self) {
  orr->emit_transfer(
      context, &(orr_transfer){"mesh_spans", start_spans, have_stages_ended, self, self->own_spans, self->own_spans});
}

void pme_emit_slab_transform(orr_context *context, pme_slabs *self, bool forward) {
  const orr_transfer there = {"mesh_forward", start_forward,     have_stages_ended,
                              self,           self->charge_mesh, self->spectrum};
  const orr_transfer back = {"mesh_back", start_back, have_stages_ended, self, self->spectrum, self->potential_mesh};
  orr->emit_transfer(context, forward ? &there : &back);
}

static void create_mailboxes(pme_slabs *self) {
  const int own = self->network->rank, ranks = self->network->size;
  mailbox *boxes[] = {&self->own_part, &self->parts_in_slab, &self->planes, &self->lines};
  for (int k = 0; k < 4; k++) boxes[k]->starts = orr->allocate(self->context, (size_t)ranks + 1, sizeof(size_t));
  for (int rank = 0; rank <= ranks; rank++) {
    self->planes.starts[rank] = mode_bytes(self, first_x(self, own + 1) - first_x(self, own), first_y(self, rank));
    self->lines.starts[rank] = mode_bytes(self, first_x(self, rank), first_y(self, own + 1) - first_y(self, own));
  }
  make_room(self, &self->planes);
  self->lines.data = self->spectrum->data;
}

pme_slabs *pme_create_slabs(orr_context *context, const int size[3], pme_own_modes *modes) {
  const orr_network *network = orr->domain(context)->network;
  const bool is_double = orr->target(context)->is_double;
  const size_t ranks = (size_t)network->size;
  modes->first_y = first_of(network, size[1], network->rank);
  modes->count_y = first_of(network, size[1], network->rank + 1) - modes->first_y;
  pme_slabs *self = orr->allocate(context, 1, sizeof *self);
  *self = (pme_slabs){.context = context,
                      .network = network,
                      .format = {{size[0], size[1], size[2]}, is_double ? sizeof(double) : sizeof(float)},
                      .charge_scale = orr->number(context, "mesh_charge_scale", 1),
                      .spans = orr->allocate(context, ranks, sizeof *self->spans),
                      .parts = orr->allocate(context, ranks, sizeof *self->parts),
                      .cursors = (char **)orr->allocate(context, ranks, sizeof *self->cursors)};
  self->own_spans = orr->message_array(context, "mesh_spans", ORR_INT32, SPAN_WORDS);
  self->charge_mesh = orr->message_array(context, "charge_mesh", ORR_FIXED, pme_point_count(size));
  self->potential_mesh = orr->message_array(context, "potential_mesh", ORR_REAL, pme_point_count(size));
  self->spectrum =
      orr->message_array(context, "spectrum", ORR_REAL, 2 * (size_t)mesh_mode_count(size[0], modes->count_y, size[2]));
  create_mailboxes(self);
  if (!pme_plan_transforms(&self->transforms, is_double, size, modes->count_y, self->spectrum->data))
    orr->fail(context, "FFTW cannot plan a %d x %d x %d transform", size[0], size[1], size[2]);
  return self;
}

void pme_destroy_slabs(pme_slabs *self) {
  if (!self) return;
  pme_destroy_transforms(&self->transforms);
  void *blocks[] = {self->own_part.data, self->own_part.starts, self->parts_in_slab.data, self->parts_in_slab.starts,
                    self->planes.data,   self->planes.starts,   self->lines.starts,       self->spans,
                    self->parts,         (void *)self->cursors};
  for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) orr->release(self->context, blocks[k]);
  orr->release(self->context, self);
}
