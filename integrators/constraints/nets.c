/* nets.c: packs the large sets into the batches that conjugate.h solves. */
#include "nets.h"

#include <orrery/dynamics.h>

enum { LEAST_BATCH = 128, MOST_THREADS = 1024 }; /* a batch is measured in links */

typedef struct {
  const constraint_graph *graph;
  const orr_system *system;
  net_solver *nets;
  net_batch *batches;
  net_link *links;
  net_atom *atoms;
  double *squared_lengths, *inverse_masses;
  int32_t *ends;
  int32_t *number; /* of each of the graph's links, within its batch */
  int link_count, atom_count, end_count;
} packing;

static bool is_net(const connected_set *set) {
  return set->atom_count > ORR_GROUP_LIMIT;
}

void tie_nets(const constraint_graph *graph, orr_context *context) {
  for (const connected_set *set = graph->sets; set < graph->sets + graph->set_count; set++)
    for (int k = 1; is_net(set) && k < set->atom_count; k++) orr->tie(context, set->atoms[0], set->atoms[k]);
}

/* A link is numbered as the first of its atoms is packed. */
static void pack_atom(packing *pack, net_batch *batch, int atom, int first_of_set) {
  const constraint_graph *graph = pack->graph;
  const int begin = pack->end_count;
  for (int k = graph->starts[atom]; k < graph->starts[atom + 1]; k++) {
    const int end = graph->ends[k];
    const constraint_link *link = &graph->links[end / 2];
    if (graph->place[partner_at(graph, end)] > graph->place[atom]) {
      pack->number[end / 2] = batch->link_count++;
      pack->nets->link_of[pack->link_count] = end / 2;
      pack->squared_lengths[pack->link_count] = link->length * link->length;
      pack->links[pack->link_count++] =
          (net_link){first_of_set + graph->place[link->atoms[0]], first_of_set + graph->place[link->atoms[1]]};
    }
    pack->ends[pack->end_count++] = 2 * pack->number[end / 2] + end % 2;
  }
  pack->inverse_masses[pack->atom_count] = orr_is_mobile(pack->system, atom) ? 1 / pack->system->mass[atom] : 0;
  pack->atoms[pack->atom_count++] = (net_atom){atom, begin, pack->end_count};
}

static void pack_set(packing *pack, const connected_set *set, int capacity) {
  int *count = &pack->nets->batch_count;
  if (!*count || pack->batches[*count - 1].link_count + set->link_count > capacity)
    pack->batches[(*count)++] =
        (net_batch){set->atoms[0], .first_link = pack->link_count, .first_atom = pack->atom_count};
  net_batch *batch = &pack->batches[*count - 1];
  for (int k = 0; k < set->atom_count; k++) pack_atom(pack, batch, set->atoms[k], batch->atom_count);
  batch->atom_count += set->atom_count;
}

static size_t scratch_words(int links, int atoms) {
  return (size_t)LINK_WORDS * (size_t)links + (size_t)ATOM_WORDS * (size_t)atoms;
}

static void shape_blocks(net_solver *nets, const net_batch *batches, const orr_target *target) {
  size_t words = 0;
  for (const net_batch *batch = batches; batch < batches + nets->batch_count; batch++) {
    const size_t needed = scratch_words(batch->link_count, batch->atom_count);
    if (needed > words) words = needed;
    while (nets->threads < batch->link_count && nets->threads < MOST_THREADS) nets->threads += 32;
  }
  const size_t word_bytes = target->is_double ? sizeof(double) : sizeof(float);
  nets->in_shared_memory = target->is_gpu && (FOLD_WORDS + words) * word_bytes <= (size_t)target->max_shared_bytes;
  nets->shared_bytes = (int)((FOLD_WORDS + (nets->in_shared_memory ? words : 0)) * word_bytes);
}

static orr_array *hand_over(orr_context *context, const char *name, orr_word word, size_t count, void *values) {
  orr_array *array = orr_array_of(context, name, word, count, values);
  orr->release(context, values);
  return array;
}

void upload_nets(net_solver *nets, const constraint_graph *graph, orr_context *context) {
  const orr_target *target = orr->target(context);
  const connected_set *begin = graph->sets, *end = begin + graph->set_count;
  size_t links = 0, atoms = 0;
  int capacity = LEAST_BATCH; /* all blocks of a GPU are as large as the largest, so small nets share one */
  for (const connected_set *set = begin; set < end; set++) {
    if (!is_net(set)) continue;
    links += (size_t)set->link_count, atoms += (size_t)set->atom_count;
    if (target->is_gpu && set->link_count > capacity) capacity = set->link_count;
  }
  if (!links) return;
  if (orr->domain(context)->network) capacity = 0;

  nets->link_of = orr->allocate(context, links, sizeof *nets->link_of);
  packing pack = {.graph = graph,
                  .system = orr->system(context),
                  .nets = nets,
                  .batches = orr->allocate(context, (size_t)graph->set_count, sizeof(net_batch)),
                  .links = orr->allocate(context, links, sizeof(net_link)),
                  .atoms = orr->allocate(context, atoms, sizeof(net_atom)),
                  .squared_lengths = orr->allocate(context, links, sizeof(double)),
                  .inverse_masses = orr->allocate(context, atoms, sizeof(double)),
                  .ends = orr->allocate(context, 2 * links, sizeof(int32_t)),
                  .number = orr->allocate(context, (size_t)graph->link_count, sizeof(int32_t))};
  for (const connected_set *set = begin; set < end; set++)
    if (is_net(set)) pack_set(&pack, set, capacity);
  shape_blocks(nets, pack.batches, target);

  orr->array(context, "net_scratch", ORR_REAL, nets->in_shared_memory ? 0 : scratch_words((int)links, (int)atoms));
  const size_t batch_words = (size_t)nets->batch_count * sizeof(net_batch) / sizeof(int);
  nets->batches = (orr_rows){hand_over(context, "net_batches", ORR_INT32, batch_words, pack.batches), .arity = 1,
                             .count = nets->batch_count};
  orr->divide_rows(context, &nets->batches);
  hand_over(context, "net_links", ORR_INT32, links * sizeof(net_link) / sizeof(int), pack.links);
  hand_over(context, "net_atoms", ORR_INT32, atoms * sizeof(net_atom) / sizeof(int), pack.atoms);
  hand_over(context, "net_squared_lengths", ORR_REAL, links, pack.squared_lengths);
  hand_over(context, "net_inverse_masses", ORR_REAL, atoms, pack.inverse_masses);
  hand_over(context, "net_ends", ORR_INT32, 2 * links, pack.ends);
  orr->release(context, pack.number);
}

void emit_nets(const net_solver *nets, orr_context *context, int mode, bool adds_virial) {
  if (!nets->batch_count) return;
  orr->emit(context, &(orr_call){.op = "solve_nets",
                                 .with = ORR_WITH({"timestep", .number = orr->number(context, "timestep", 1)},
                                                  {"mode", .number = mode}, {"adds_virial", .number = adds_virial},
                                                  {"in_shared_memory", .number = nets->in_shared_memory}),
                                 .count = nets->batches.count,
                                 .live = nets->batches.live,
                                 .cpu_grain = 1,
                                 .gpu = {nets->threads, 1, .shared_bytes = nets->shared_bytes}});
}
