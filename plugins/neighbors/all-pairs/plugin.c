/* plugin.c: a fixed pair list that holds every pair, for systems with no box. */
#include <orrery/pairs.h>
#include <orrery/plugin.h>

#define ORR_DOUBLE 1
#include <orrery/kernel/pair_list.h>

enum { MAX_ATOMS = 50000 }; /* the list takes a quarter of a byte times the square of the count */

/* The host's copy of the slots. The atoms fill the first atom_count of them. */
typedef struct {
  int atom_count, slot_count, active_types;
  int32_t *slot_of_atom, *atom_of_slot, *slot_type;
} slots;

static orr_status prepare(void *self, orr_context *context) {
  (void)self;
  const orr_system *system = orr->system(context);
  if (system->periodic)
    return orr->reject(context, "", "all-pairs is for systems with no box; use neighbors: {type: clusters}");
  if (system->atom_count > MAX_ATOMS)
    return orr->reject(context, "",
                       "a system with no box may have at most %d atoms, since time and memory grow with the square of "
                       "their number; this one has %d. Give it a periodic box",
                       MAX_ATOMS, system->atom_count);
  orr_claim_exclusions(context);
  orr_publish(context, "listed_radius", INFINITY);
  return ORR_OK;
}

static int round_up_to_32(int count) {
  return (count + 31) / 32 * 32;
}

/* One past the last filled slot of a cluster. */
static int cluster_end(const slots *layout, int cluster) {
  return orr_min_int((cluster + 1) * ORR_CLUSTER, layout->atom_count);
}

static bool is_active(const slots *layout, int slot) {
  return layout->slot_type[slot] < layout->active_types;
}

/* Input order, but for the active atoms coming first in each cluster. */
static void assign_slots(const slots *layout, const int32_t *pair_type) {
  int slot = 0;
  for (int cluster = 0; slot < layout->atom_count; cluster++)
    for (int active = 1; active >= 0; active--)
      for (int atom = cluster * ORR_CLUSTER; atom < cluster_end(layout, cluster); atom++) {
        if ((pair_type[atom] < layout->active_types) != active) continue;
        layout->atom_of_slot[slot] = atom;
        layout->slot_type[slot] = pair_type[atom];
        layout->slot_of_atom[atom] = slot++;
      }
  for (; slot < layout->slot_count; slot++) layout->atom_of_slot[slot] = layout->slot_type[slot] = -1;
}

/* Whether the row of `cluster` lists the atoms of `other`. Like the squares of a chequerboard, this gives each row
 * half of the others. */
static bool row_lists(int cluster, int other) {
  return (cluster + other) % 2 == 0 ? cluster <= other : cluster > other;
}

/* Sets, for every slot, the bits of the cluster's atoms that it is excluded from. */
static void fill_masks(const slots *layout, const orr_exclusions *exclusions, int cluster, uint8_t *masks) {
  memset(masks, 0, (size_t)layout->atom_count);
  for (int slot = cluster * ORR_CLUSTER; slot < cluster_end(layout, cluster); slot++) {
    const int atom = layout->atom_of_slot[slot], bit = 1 << slot % ORR_CLUSTER;
    masks[slot] |= bit;
    for (int k = exclusions->starts[atom]; k < exclusions->starts[atom + 1]; k++)
      masks[layout->slot_of_atom[exclusions->partners[k]]] |= bit;
  }
}

static orr_row fill_row(const slots *layout, int cluster, const uint8_t *masks, orr_entry_bits *entries) {
  enum { MASKED, ACTIVE, PLAIN, PARTS };
  int ends[PARTS], count = 0, active_atoms = 0;
  for (int part = 0; part < PARTS; part++) {
    for (int other = 0; other * ORR_CLUSTER < layout->atom_count; other++) {
      const int end = row_lists(cluster, other) ? cluster_end(layout, other) : 0;
      for (int slot = other * ORR_CLUSTER; slot < end; slot++)
        if (part == (masks[slot] ? MASKED : is_active(layout, slot) ? ACTIVE : PLAIN))
          entries[count++] = (orr_entry_bits)slot | (orr_entry_bits)masks[slot] << ORR_SLOT_BITS;
    }
    ends[part] = count;
  }
  for (int slot = cluster * ORR_CLUSTER; slot < cluster_end(layout, cluster); slot++)
    active_atoms += is_active(layout, slot);
  return (orr_row){ends[MASKED], ends[ACTIVE], ends[PLAIN], active_atoms};
}

static void upload_list(const slots *layout, orr_context *context) {
  const int clusters = layout->slot_count / ORR_CLUSTER, row_stride = round_up_to_32((clusters / 2 + 1) * ORR_CLUSTER);
  const size_t entry_count = (size_t)clusters * row_stride + ORR_ENTRY_PADDING;
  orr_entry_bits *entries = orr->allocate(context, entry_count, sizeof *entries);
  orr_row *rows = orr->allocate(context, (size_t)clusters, sizeof *rows);
  uint8_t *masks = orr->allocate(context, (size_t)layout->atom_count, sizeof *masks);
  const orr_exclusions exclusions = orr_list_exclusions(context);
  for (int cluster = 0; cluster * ORR_CLUSTER < layout->atom_count; cluster++) {
    fill_masks(layout, &exclusions, cluster, masks);
    rows[cluster] = fill_row(layout, cluster, masks, entries + (size_t)cluster * row_stride);
  }
  orr_publish(context, "row_stride", row_stride);
  orr_array_of(context, "entries", ORR_INT32, entry_count, entries);
  orr->write(context, orr->find_array(context, "rows"), rows);
  void *const scratch[] = {entries, rows, masks, exclusions.starts, exclusions.partners};
  for (size_t k = 0; k < sizeof scratch / sizeof *scratch; k++) orr->release(context, scratch[k]);
}

static orr_status setup(void *self, orr_context *context) {
  (void)self;
  const orr_array *types = orr->find_array(context, "pair_type");
  if (!types) return orr->reject(context, "", "all-pairs needs a force field that provides the array pair_type");
  const int atom_count = orr->system(context)->atom_count, slot_count = round_up_to_32(atom_count);
  const size_t size = (size_t)slot_count;
  int32_t *words = orr->allocate(context, 4 * size, sizeof *words), *pair_type = words + 3 * size;
  const slots layout = {atom_count, slot_count,   (int)orr->number(context, "active_types", 0),
                        words,      words + size, words + 2 * size};
  orr->read(context, types, pair_type);
  assign_slots(&layout, pair_type);
  orr_create_slots(context, slot_count);
  orr->write(context, orr->find_array(context, "slot_of_atom"), layout.slot_of_atom);
  orr->write(context, orr->find_array(context, "atom_of_slot"), layout.atom_of_slot);
  orr->write(context, orr->find_array(context, "slot_type"), layout.slot_type);
  upload_list(&layout, context);
  orr->release(context, words);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self;
  if (slot == ORR_SLOT_LISTS && (step->flags & ORR_REFRESH))
    orr->emit(context, &(orr_call){.op = "fill_sites", .count = (int)orr->number(context, "slot_count", 0)});
  if (slot == ORR_SLOT_MOVED) orr->emit(context, &(orr_call){.op = "follow_atom"});
}

ORR_PLUGIN(.kind = ORR_NEIGHBORS, .name = "all-pairs", .summary = "Lists every pair of atoms, for systems with no box",
           .prepare = prepare, .setup = setup, .plan = plan);
