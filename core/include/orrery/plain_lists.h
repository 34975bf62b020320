/* plain_lists.h: makes a neighbor plugin out of a search on the host that gives plain per-atom lists. It packs them as
 * kernel/pair_list.h says, applies the exclusions, and has the device watch the displacements. The plugin's struct
 * begins with an orr_plain_lists, its descriptor holds ORR_PLAIN_LIST_CALLBACKS, and its kernel file has
 * kernel/plain_lists.h's ORR_PLAIN_LIST_OPERATIONS. */
#ifndef ORRERY_PLAIN_LISTS_H
#define ORRERY_PLAIN_LISTS_H

#include <orrery/cell.h>
#include <orrery/device.h>
#include <orrery/pairs.h>
#include <orrery/plugin.h>
#include <stdlib.h>

typedef struct {
  int atom_count;
  const double (*position)[3]; /* they may lie outside the box */
  bool periodic;
  double box[3][3];
  double radius; /* at most half the box's least width, so orr_cell_separation serves; INFINITY with no cutoff */
} orr_snapshot;

/* The plugin's `interface`. */
typedef struct {
  /* Optional: a search begins. The snapshot lasts until it ends. */
  void (*begin)(void *self, orr_context *context, const orr_snapshot *now);
  /* Writes every atom within the radius of `atom` once, in any order, and returns how many. Further atoms, and `atom`
   * itself, do no harm. */
  int (*find)(void *self, const orr_snapshot *now, int atom, int32_t *neighbors);
} orr_search;

typedef struct {
  double skin; /* nm; the plugin sets it, for instance from a key */
  const orr_search *search;
  int row_stride, slot_count;
  orr_exclusions exclusions;
  int32_t *pair_type, *slot_of_atom, *atom_of_slot, *slot_type;
} orr_plain_lists;

static inline int orr_compare_keys(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The atoms along a Z-order curve through cubes of 0.1 nm, in the low 24 bits, so that each eight lie close together.
 */
static inline uint64_t *orr_order_atoms(orr_context *context, const orr_snapshot *now) {
  uint64_t *keys = orr->allocate(context, (size_t)now->atom_count, sizeof *keys);
  for (int atom = 0; atom < now->atom_count; atom++) {
    double place[3] = {now->position[atom][0], now->position[atom][1], now->position[atom][2]};
    if (now->periodic) orr_cell_fractions(now->box, now->position[atom], place);
    keys[atom] = (uint64_t)atom;
    for (int axis = 0; axis < 3; axis++) {
      const double along = now->periodic ? (place[axis] - floor(place[axis])) * now->box[axis][axis] : place[axis];
      const uint64_t cube = (uint64_t)(int64_t)floor(10 * along);
      for (int bit = 0; bit < 13; bit++) keys[atom] |= (cube >> bit & 1) << (24 + 3 * bit + axis);
    }
  }
  qsort(keys, (size_t)now->atom_count, sizeof *keys, orr_compare_keys);
  return keys;
}

static inline void orr_seat_atoms(const orr_plain_lists *lists, orr_context *context, const orr_snapshot *now) {
  const int active_types = (int)orr->number(context, "active_types", 0);
  uint64_t *keys = orr_order_atoms(context, now);
  int slot = 0;
  for (int first = 0; first < now->atom_count; first += ORR_CLUSTER_ATOMS)
    for (int active = 1; active >= 0; active--)
      for (int k = first; k < first + ORR_CLUSTER_ATOMS && k < now->atom_count; k++) {
        const int atom = (int)(keys[k] & 0xFFFFFF);
        if ((lists->pair_type[atom] < active_types) != active) continue;
        lists->atom_of_slot[slot] = atom;
        lists->slot_type[slot] = lists->pair_type[atom];
        lists->slot_of_atom[atom] = slot++;
      }
  for (; slot < lists->slot_count; slot++) lists->atom_of_slot[slot] = lists->slot_type[slot] = -1;
  orr->release(context, keys);
}

/* The slots that one cluster's row lists. */
typedef struct {
  int cluster, count;
  int32_t *slots;
  int32_t *marks; /* by slot: 0 if it is not listed, else 256 and its exclusion bits */
} orr_row_draft;

/* Like the squares of a chequerboard, each pair of clusters goes to one of the two. */
static inline void orr_draft_slot(orr_row_draft *row, int slot) {
  const int other = slot / ORR_CLUSTER_ATOMS;
  if (row->marks[slot] || ((row->cluster + other) % 2 == 0) != (row->cluster <= other)) return;
  row->marks[slot] = 256;
  row->slots[row->count++] = slot;
}

static inline void orr_draft_row(orr_plain_lists *lists, const orr_snapshot *now, int32_t *found, orr_row_draft *row) {
  const int32_t *atoms = lists->atom_of_slot + (ptrdiff_t)row->cluster * ORR_CLUSTER_ATOMS;
  row->count = 0;
  for (int k = 0; k < ORR_CLUSTER_ATOMS && atoms[k] >= 0; k++) {
    orr_draft_slot(row, lists->slot_of_atom[atoms[k]]);
    const int count = lists->search->find(lists, now, atoms[k], found);
    for (int n = 0; n < count; n++) orr_draft_slot(row, lists->slot_of_atom[found[n]]);
  }
  for (int k = 0; k < ORR_CLUSTER_ATOMS && atoms[k] >= 0; k++) {
    row->marks[lists->slot_of_atom[atoms[k]]] |= 1 << k;
    for (int n = lists->exclusions.starts[atoms[k]]; n < lists->exclusions.starts[atoms[k] + 1]; n++) {
      int32_t *mark = row->marks + lists->slot_of_atom[lists->exclusions.partners[n]];
      if (*mark) *mark |= 1 << k;
    }
  }
}

/* Writes the masked entries, then the active ones, then the rest, and the four words of an orr_row. */
static inline void orr_pack_row(const orr_plain_lists *lists, const orr_row_draft *row, int active_types,
                                uint32_t *entries, int32_t words[4]) {
  int end = 0;
  for (int part = 0; part < 3; words[part++] = end)
    for (int n = 0; n < row->count; n++) {
      const uint32_t slot = (uint32_t)row->slots[n], mask = (uint32_t)row->marks[slot] & 255;
      if (part == (mask ? 0 : lists->slot_type[slot] < active_types ? 1 : 2)) entries[end++] = slot | mask << 24;
    }
  const int32_t *types = lists->slot_type + (ptrdiff_t)row->cluster * ORR_CLUSTER_ATOMS;
  for (int k = 0; k < ORR_CLUSTER_ATOMS; k++) words[3] += types[k] >= 0 && types[k] < active_types;
}

/* Returns the length of the longest row, and uploads the rows if all of them fit. */
static inline int orr_pack_rows(orr_plain_lists *lists, orr_context *context, const orr_snapshot *now) {
  const size_t slots = (size_t)lists->slot_count, clusters = slots / ORR_CLUSTER_ATOMS;
  const size_t stride = (size_t)lists->row_stride;
  const int active_types = (int)orr->number(context, "active_types", 0);
  uint32_t *entries = orr->allocate(context, clusters * stride + ORR_ENTRY_PADDING, sizeof *entries);
  int32_t *rows = orr->allocate(context, 4 * clusters, sizeof *rows);
  int32_t *found = orr->allocate(context, 3 * slots, sizeof *found);
  orr_row_draft row = {.slots = found + slots, .marks = found + 2 * slots};
  int longest = 0;
  for (size_t cluster = 0; cluster < clusters; cluster++) {
    row.cluster = (int)cluster;
    orr_draft_row(lists, now, found, &row);
    if (row.count > longest) longest = row.count;
    if (longest <= lists->row_stride)
      orr_pack_row(lists, &row, active_types, entries + cluster * stride, rows + 4 * cluster);
    for (int n = 0; n < row.count; n++) row.marks[row.slots[n]] = 0;
  }
  if (longest <= lists->row_stride) {
    orr->write(context, orr->find_array(context, "entries"), entries);
    orr->write(context, orr->find_array(context, "rows"), rows);
  }
  orr->release(context, entries), orr->release(context, rows), orr->release(context, found);
  return longest;
}

static inline void orr_copy_array(orr_context *context, const char *to, const char *from) {
  const orr_array *source = orr->find_array(context, from);
  void *words = orr->allocate(context, source->count, sizeof(int64_t));
  orr->read(context, source, words);
  orr->write(context, orr->find_array(context, to), words);
  orr->release(context, words);
}

static inline void orr_fill_plain_lists(orr_plain_lists *lists, orr_context *context, const orr_snapshot *now) {
  orr_seat_atoms(lists, context, now);
  if (lists->search->begin) lists->search->begin(lists, context, now);
  for (int longest; (longest = orr_pack_rows(lists, context, now)) > lists->row_stride;) {
    lists->row_stride = (longest + longest / 8 + 31) / 32 * 32;
    orr_publish(context, "row_stride", lists->row_stride);
    orr->array(context, "entries", ORR_INT32,
               (size_t)lists->slot_count / ORR_CLUSTER_ATOMS * (size_t)lists->row_stride + ORR_ENTRY_PADDING);
  }
  orr->write(context, orr->find_array(context, "slot_of_atom"), lists->slot_of_atom);
  orr->write(context, orr->find_array(context, "atom_of_slot"), lists->atom_of_slot);
  orr->write(context, orr->find_array(context, "slot_type"), lists->slot_type);
  orr_copy_array(context, "listed_position", "position");
  orr_copy_array(context, "listed_box", "box");
}

/* Searches at the present positions. A narrow box thins the skin. */
static inline orr_status orr_remake_plain_lists(void *self, orr_context *context) {
  orr_plain_lists *lists = self;
  const orr_system *system = orr->system(context);
  double(*position)[3] = orr->allocate(context, (size_t)system->atom_count, sizeof *position);
  orr_snapshot now = {.atom_count = system->atom_count, .position = position, .periodic = system->periodic};
  orr->positions(context, position, now.box);
  const double cutoff = orr_list_cutoff(context);
  const double room = now.periodic ? orr_cell_least_width(now.box) / 2 - cutoff : INFINITY;
  if (room < -1e-9)
    return orr->fail(context, "step %lld: the box has shrunk to less than twice the cutoff (%g nm) across",
                     (long long)orr->step(context), cutoff);
  const double skin = fmax(0, fmin(lists->skin, room));
  now.radius = cutoff + skin;
  orr_fill_plain_lists(lists, context, &now);
  orr->write(context, orr->find_array(context, "skin"), &skin);
  orr->release(context, position);
  return ORR_OK;
}

static inline orr_status orr_verify_plain_lists(void *self, orr_context *context) {
  (void)self;
  orr_claim_exclusions(context);
  orr_publish(context, "listed_radius", orr_list_cutoff(context));
  return ORR_OK;
}

static inline orr_status orr_set_up_plain_lists(void *self, orr_context *context) {
  extern const orr_entry orr_plugin_entry;
  orr_plain_lists *lists = self;
  const size_t atoms = (size_t)orr->system(context)->atom_count, slots = (atoms + 31) / 32 * 32;
  int32_t *words = orr->allocate(context, 4 * slots, sizeof *words);
  *lists = (orr_plain_lists){lists->skin,
                             orr_plugin_entry.plugin->interface,
                             0,
                             (int)slots,
                             orr_list_exclusions(context),
                             words,
                             words + slots,
                             words + 2 * slots,
                             words + 3 * slots};
  orr->read(context, orr->find_array(context, "pair_type"), lists->pair_type);
  orr_create_slots(context, lists->slot_count);
  orr->array(context, "listed_position", ORR_FIXED, 4 * atoms);
  orr->array(context, "listed_box", ORR_FLOAT64, orr->find_array(context, "box")->count);
  orr->array(context, "skin", ORR_REAL, 1);
  orr->set_period(context, ORR_CHECKPOINT_STEPS, 0); /* so that a resumed run has the lists of an unbroken one */
  return orr_remake_plain_lists(self, context);
}

static inline void orr_plan_plain_lists(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self, (void)step;
  if (slot != ORR_SLOT_LISTS) return;
  const double cutoff = orr_list_cutoff(context);
  orr->emit(context, &(orr_call){"follow_atoms", ORR_WITH({"cutoff", .number = isfinite(cutoff) ? cutoff : 0}),
                                 .count = orr->system(context)->atom_count});
}

static inline orr_status orr_repair_plain_lists(void *self, orr_context *context, const orr_fault *fault) {
  (void)fault;
  return orr_remake_plain_lists(self, context);
}

#define ORR_PLAIN_LIST_CALLBACKS                                                                   \
  .verify = orr_verify_plain_lists, .setup = orr_set_up_plain_lists, .plan = orr_plan_plain_lists, \
  .before_step = orr_remake_plain_lists, .repair = orr_repair_plain_lists

#endif
