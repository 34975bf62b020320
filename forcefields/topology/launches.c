/* launches.c: puts the terms' tables on the device, and emits their operations. */
#include "topology.h"

#include <orrery/cell.h>
#include <orrery/force_groups.h>
#include <orrery/pairs.h>
#include <string.h>

enum { WARPS_PER_MULTIPROCESSOR = 16, MAX_WARPS_PER_CLUSTER = 4, MAX_CLUSTERS_PER_WARP = 16, MAX_BINDINGS = 48 };
static const double NO_CUTOFF = 1e9; /* nm */

static orr_array *upload(orr_context *context, const char *name, int number, orr_word word, size_t count,
                         const void *values) {
  return orr_array_of(context, lasting_text(context, "term_%s_%d", name, number), word, count, values);
}

static void upload_listed(term *listed, orr_context *context, int number) {
  const orr_system *system = orr->system(context);
  const orr_table *table = listed->table;
  const size_t atom_words = (size_t)table->count * listed->atom_stride;
  const size_t row_words = (size_t)table->count * listed->parameter_stride;
  int32_t *atoms = orr->allocate(context, atom_words, sizeof *atoms);
  double *rows = orr->allocate(context, row_words, sizeof *rows);
  for (int64_t row = 0; row < table->count; row++) {
    memcpy(atoms + row * listed->atom_stride, table->atoms + row * table->arity, sizeof *atoms * table->arity);
    derive_row(listed, term_row(listed, row), rows + row * listed->parameter_stride);
  }
  listed->atoms = upload(context, "atoms", number, ORR_INT32, atom_words, atoms);
  listed->rows = upload(context, "rows", number, ORR_REAL, row_words, rows);
  listed->own_rows = (orr_rows){listed->atoms, table->arity, (int)table->count, .with = {listed->rows}};
  orr->divide_rows(context, &listed->own_rows);
  orr->release(context, atoms);
  orr->release(context, rows);
  if (listed->form->geometry != ORR_ON_POSITIONS) return;
  double centre[3] = {listed->centre[0], listed->centre[1], listed->centre[2]};
  if (system->periodic) orr_cell_fractions(system->box, listed->centre, centre);
  listed->centre_array = upload(context, "centre", number, ORR_FLOAT64, 3, centre);
}

static void upload_data(const forcefield *self, term *of, orr_context *context, int number) {
  const orr_table *table = of->table;
  of->data = table->data_count ? upload(context, "data", number, ORR_REAL, (size_t)table->data_count, table->data)
                               : self->no_data;
}

void upload_terms(forcefield *self, orr_context *context) {
  int number = 0;
  self->no_data = orr->array(context, "no_data", ORR_REAL, 1);
  EACH_TERM(listed, self->listed) {
    if (!listed->table->count) continue;
    upload_listed(listed, context, number);
    upload_data(self, listed, context, number++);
  }
  EACH_TERM(pair, self->pairs) {
    size_t words;
    double *packed = pack_pair_rows(self, pair, context, &words);
    pair->rows = upload(context, "rows", number, ORR_REAL, words, packed);
    orr->release(context, packed);
    upload_data(self, pair, context, number++);
  }
  upload_pair_types(self, context);
}

/* Emits `call` as one of the term's operations, by default its usual one, with further bindings, which may be NULL. */
static void emit_term(const forcefield *self, orr_context *context, const term *of, orr_call call,
                      const orr_binding *more) {
  const orr_binding *common =
      ORR_WITH({"term_data", .array = of->data}, {"timestep", .number = orr->number(context, "timestep", 0)},
               {"energy_index", .number = of->energy_index}, {"coulomb_index", .number = self->coulomb_index});
  const orr_binding *lists[] = {call.with, more, common, of->form->with};
  orr_binding with[MAX_BINDINGS + 1] = {0};
  int count = 0;
  for (size_t k = 0; k < sizeof lists / sizeof(const orr_binding *); k++)
    for (const orr_binding *next = lists[k]; next && next->name && count < MAX_BINDINGS; next++) with[count++] = *next;
  if (!call.op) call.op = "term";
  call.plugin = of->plugin, call.module = of->form->module, call.harmless = true, call.with = with;
  if (of->table->arity)
    orr_emit_in_group(context, of->table->energy, &call);
  else
    orr->emit(context, &call);
}

static void emit_listed(const forcefield *self, orr_context *context, const term *listed) {
  const bool periodic = orr->system(context)->periodic;
  const orr_binding *with =
      ORR_WITH({"term_atoms", .array = listed->atoms}, {"term_rows", .array = listed->rows},
               {"centre", .array = listed->centre_array}, {"wraps", .number = periodic && listed->has_centre},
               {"adds_virial", .number = !periodic || listed->has_centre});
  /* A GPU fits them in as the pairs end, unless the halo's forces wait for them. */
  const bool urgent = !orr->target(context)->is_gpu || orr->domain(context)->network;
  emit_term(self, context, listed,
            (orr_call){.count = listed->own_rows.count, .live = listed->own_rows.live, .urgent = urgent, .with = with},
            NULL);
}

/* Several warps share a cluster's row when there are too few clusters to fill the GPU. */
static int warps_per_cluster(const orr_target *target, int clusters) {
  int warps = 1;
  while (target->is_gpu && warps < MAX_WARPS_PER_CLUSTER &&
         (int64_t)clusters * warps * target->replicas < (int64_t)WARPS_PER_MULTIPROCESSOR * target->multiprocessors)
    warps++;
  return warps;
}

/* For the halo's rows, as many as still fill the GPU twice. */
static int clusters_per_warp(const orr_target *target, orr_list_part part) {
  int clusters = 1;
  while (target->is_gpu && part.reach == ORR_HALO_ATOMS && clusters < MAX_CLUSTERS_PER_WARP &&
         part.clusters / clusters >= 4 * WARPS_PER_MULTIPROCESSOR * target->multiprocessors)
    clusters *= 2;
  return clusters;
}

static void emit_pair(const forcefield *self, orr_context *context, const term *pair, orr_list_part part) {
  const int clusters = part.clusters, per_warp = clusters_per_warp(orr->target(context), part);
  const int warps = part.live.array ? 1 : warps_per_cluster(orr->target(context), clusters),
            modifier = pair->range.modifier;
  const double cutoff = fmin(pair->range.cutoff, NO_CUTOFF),
               start = is_switch(modifier) ? pair->range.switch_distance : cutoff;
  const orr_binding *no_coulomb = ORR_WITH({"coulomb_scale", .number = 0}, {"coulomb_terms", .number = 0},
                                           {"coulomb_force", .number = 0}, {"coulomb_energy", .number = 0});
  const orr_binding *with =
      ORR_WITH({"pair_parameters", .array = pair->rows}, {"type_count", .number = self->classes.count},
               {"pair_cutoff", .number = fmin(loop_cutoff(self, pair), NO_CUTOFF)}, {"term_cutoff", .number = cutoff},
               {"image_radius", .number = orr->system(context)->periodic ? self->range.cutoff : 0},
               {"shifts_energy", .number = modifier == MODIFIER_POTENTIAL_SHIFT || modifier == MODIFIER_FORCE_SWITCH},
               {"has_wide_rows", .number = has_wide_rows(self, pair)}, {"switch_start", .number = start},
               {"potential_switch_rate", .number = modifier == MODIFIER_POTENTIAL_SWITCH ? 1 / (cutoff - start) : 0},
               {"switches_force", .number = modifier == MODIFIER_FORCE_SWITCH},
               {"skips_pairs", .number = skips_pairs(self, pair)}, {"warps_per_cluster", .number = warps},
               {"clusters_per_warp", .number = per_warp}, part.with[0], part.with[1]);
  const orr_call call = {
      .count = clusters * warps,
      .live = part.live,
      .reach = part.reach,
      .urgent = part.reach == ORR_HALO_ATOMS,
      .gpu = {.threads = 32, .units_per_block = per_warp, .blocks_per_multiprocessor = WARPS_PER_MULTIPROCESSOR},
      .with = with};
  const int slots = clusters * ORR_CLUSTER_ATOMS;
  const orr_call in_images = {IMAGE_OPERATION, with, orr->target(context)->is_gpu ? 32 * slots : slots,
                              .cpu_grain = 16};
  emit_term(self, context, pair, self->is_narrow ? in_images : call, pair->carries_coulomb ? NULL : no_coulomb);
}

static void emit_tail(orr_context *context, const term *pair) {
  orr->emit(context, &(orr_call){.op = "add_tail",
                                 .harmless = true,
                                 .with = ORR_WITH({"tail_energy", .number = pair->tail_energy},
                                                  {"tail_virial", .number = pair->tail_virial},
                                                  {"energy_index", .number = pair->energy_index})});
}

void emit_terms(const forcefield *self, orr_context *context, unsigned flags) {
  EACH_TERM(listed, self->listed) {
    if (listed->table->count) emit_listed(self, context, listed);
  }
  for (int part = 0; part < orr_list_part_count(context); part++)
    EACH_TERM(pair, self->pairs) emit_pair(self, context, pair, orr_list_part_at(context, part));
  EACH_TERM(pair, self->pairs) {
    if (pair->range.has_tail && flags & (ORR_ENERGY | ORR_VIRIAL)) emit_tail(context, pair);
  }
}
