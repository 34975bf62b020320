/* pairs.h: host-side help for neighbor plugins. kernel/pair_list.h describes the arrays that they fill. */
#ifndef ORRERY_PAIRS_H
#define ORRERY_PAIRS_H

#include <math.h>
#include <orrery/cell.h>
#include <orrery/host.h>
#include <orrery/kernel/image_reach.h>
#include <string.h>

enum {
  ORR_CLUSTER_ATOMS = 8,
  ORR_ENTRY_PADDING = 256, /* readable entries after the last row, so that loops can load ahead */
};

/* How far the list must reach: the cutoff, or further if a force asks. From `verify` on, a neighbor plugin that heeds
 * this publishes it as "listed_radius". */
static inline double orr_list_cutoff(orr_context *context) {
  return fmax(orr->number(context, "cutoff", INFINITY), orr->number(context, "list_cutoff", 0));
}

/* A force field is set up before the neighbor plugin, so it cannot size arrays by slot. It offers a list of these,
 * ending with zeros, as ORR_SLOT_ARRAYS. */
#define ORR_SLOT_ARRAYS "slot-arrays/1"
typedef struct {
  const char *name;
  orr_word word;
  int words; /* for each slot */
} orr_slot_array;

/* `verify`: whether the force field's pair loop serves fixed charges. One that does publishes "coulomb_scale" as 0 in
 * `prepare`. */
static inline bool orr_has_coulomb_pairs(orr_context *context) {
  return orr->number(context, "coulomb_scale", -1) >= 0;
}

/* A force field that meets every image of a pair publishes "narrow_cells" as 1 in `prepare`, and calls this in
 * `verify`. The list then holds each pair that has any image within reach; see kernel/images.h. */
static inline orr_status orr_verify_narrow_cell(orr_context *context) {
  const orr_system *system = orr->system(context);
  const double cutoff = orr_list_cutoff(context),
               width = system->periodic ? orr_cell_least_width(system->box) : INFINITY;
  if (width * ORR_MAX_IMAGE_REACH >= cutoff) return ORR_OK;
  return orr->reject(context, "system", "the box is only %g nm across, less than 1/%d of the cutoff of %g nm", width,
                     ORR_MAX_IMAGE_REACH, cutoff);
}

/* Creates the arrays that are indexed by slot. `slot_count` is a multiple of 32. */
static inline void orr_create_slots(orr_context *context, int slot_count) {
  const size_t slots = (size_t)slot_count;
  orr_publish(context, "slot_count", slot_count);
  orr_publish(context, "own_slot_count", slot_count);
  orr->atom_array(context, "slot_of_atom", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SCRATCH});
  orr->array(context, "atom_of_slot", ORR_INT32, slots);
  orr->array(context, "slot_type", ORR_INT32, slots);
  orr->array(context, "sites", ORR_FIXED, 4 * slots);
  orr->array(context, "force", ORR_FIXED, 4 * slots);
  orr->array(context, "force_spill", ORR_INT64, 3 * slots);
  orr->array(context, "rows", ORR_INT32, 4 * slots / ORR_CLUSTER_ATOMS);
  for (const orr_slot_array *own = orr->extension(context, ORR_SLOT_ARRAYS); own && own->name; own++)
    orr->array(context, own->name, own->word, (size_t)own->words * slots);
  orr_publish(context, "narrow_cells", orr->number(context, "narrow_cells", 0)); /* so that kernels can bind it */
}

/* `setup` of a force field: each atom's row of its tables, in input order. */
static inline void orr_write_pair_types(orr_context *context, const int32_t *types) {
  orr->write(context, orr->atom_array(context, "pair_type", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SHOWN}), types);
}

/* For a call over the slots of own atoms, which come first. Both are multiples of 32. In a divided system a neighbor
 * plugin may give the slots in use, and then the clusters, in the array "slots_used". */
typedef struct {
  int count;
  orr_live live;
} orr_slots;

static inline orr_slots orr_own_slots(orr_context *context) {
  const orr_array *used = orr->domain(context)->network ? orr->find_array(context, "slots_used") : NULL;
  return (orr_slots){(int)orr->number(context, "own_slot_count", 0), {used, 0}};
}

/* `plan`: orr_host.emit_halo for an array by slot. */
static inline void orr_emit_slot_halo(orr_context *context, const char *name, int width, bool collects) {
  orr->emit_halo(
      context, &(orr_halo){orr->find_array(context, name), width, collects, orr->find_array(context, "slot_of_atom")});
}

/* A pair force makes a call for each part of the list: the pairs of own atoms, then any with the halo. */
typedef struct {
  orr_binding with[3];
  orr_reach reach;
  int clusters;
  orr_live live;
} orr_list_part;

static inline int orr_list_part_count(orr_context *context) {
  return orr->domain(context)->network ? 2 : 1;
}

static inline orr_list_part orr_list_part_at(orr_context *context, int part) {
  const orr_slots own = orr_own_slots(context);
  return (orr_list_part){{{"rows", .array = orr->find_array(context, part ? "halo_rows" : "rows")},
                          {"entries", .array = orr->find_array(context, part ? "halo_entries" : "entries")}},
                         part ? ORR_HALO_ATOMS : ORR_OWN_ATOMS,
                         own.count / ORR_CLUSTER_ATOMS,
                         {own.live.array, 1}};
}

/* Each atom's excluded partners, in both directions: those of atom i are partners[starts[i]] up to starts[i + 1]. */
typedef struct {
  int32_t *starts, *partners;
} orr_exclusions;

static inline orr_exclusions orr_list_exclusions(orr_context *context) {
  const orr_system *system = orr->system(context);
  int32_t *starts = orr->allocate(context, (size_t)system->atom_count + 2, sizeof *starts);
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t k = 0; !strcmp(table->form, "exclusion") && k < 2 * table->count; k++) starts[table->atoms[k] + 2]++;
  for (int atom = 0; atom < system->atom_count; atom++) starts[atom + 2] += starts[atom + 1];
  int32_t *partners = orr->allocate(context, (size_t)starts[system->atom_count + 1], sizeof *partners);
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t k = 0; !strcmp(table->form, "exclusion") && k < 2 * table->count; k++)
      partners[starts[table->atoms[k] + 1]++] = table->atoms[k ^ 1];
  return (orr_exclusions){starts, partners};
}

static inline void orr_claim_exclusions(orr_context *context) {
  for (orr_table *table = orr->system(context)->tables; table; table = table->next)
    if (!strcmp(table->form, "exclusion")) table->claimed = true;
}

#endif
