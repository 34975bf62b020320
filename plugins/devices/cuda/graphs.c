/* graphs.c: records runs of steps as graphs, and keeps them. */
#include "device.h"

#include <string.h>

/* Periods with no common factor can make many different runs of steps. */
enum { MAX_GRAPHS = 200 };

typedef struct {
  gpu_node *nodes;
  kernel_parameters *parameters;
  int (*after)[ORR_MAX_LAUNCHES];
  int count;
  int last[ORR_MAX_LAUNCHES], last_count; /* the nodes that end the step before */
} graph_draft;

static void add_step(const cuda_device *self, graph_draft *draft, const compiled_plan *compiled, int step) {
  const orr_plan *plan = compiled->plan;
  const int base = draft->count;
  uint64_t followed = 0;
  for (int k = 0; k < plan->launch_count; k++, draft->count++) {
    gpu_node *node = &draft->nodes[draft->count];
    kernel_parameters *parameters = &draft->parameters[draft->count];
    int *after = draft->after[draft->count];
    *node = compiled->nodes[k];
    memcpy(parameters, &compiled->sources[k].parameters, node->parameter_bytes);
    parameters->clock = self->clock, parameters->step_in_graph = step,
    parameters->times = self->times + 2L * draft->count;
    node->parameters = parameters, node->after = after;
    for (int earlier = 0; earlier < k; earlier++)
      if (plan->launches[k].after >> earlier & 1) after[node->after_count++] = base + earlier;
    if (!node->after_count) memcpy(after, draft->last, (size_t)(node->after_count = draft->last_count) * sizeof *after);
    followed |= plan->launches[k].after;
  }
  if (plan->launch_count) draft->last_count = 0;
  for (int k = 0; k < plan->launch_count; k++)
    if (!(followed >> k & 1)) draft->last[draft->last_count++] = base + k;
}

static orr_status record(const cuda_device *self, recorded_graph *graph) {
  size_t room = 1;
  for (int step = 0; step < graph->step_count; step++) room += (size_t)graph->steps[step]->plan->launch_count;
  graph_draft draft = {.nodes = orr->allocate(self->context, room, sizeof *draft.nodes),
                       .parameters = orr->allocate(self->context, room, sizeof *draft.parameters),
                       .after = orr->allocate(self->context, room, sizeof *draft.after)};
  for (int step = 0; step < graph->step_count; step++) add_step(self, &draft, graph->steps[step], step);
  const struct { int64_t *clock, steps; } advance = {self->clock, graph->step_count};
  if (graph->advances)
    draft.nodes[draft.count++] = (gpu_node){self->advance_clock,
                                            .blocks = 1,
                                            .threads = 1,
                                            .parameters = &advance,
                                            .parameter_bytes = sizeof advance,
                                            .after = draft.last,
                                            .after_count = draft.last_count};
  const orr_status status = gpu_record(self->gpu, draft.nodes, draft.count, &graph->graph);
  orr->release(self->context, draft.nodes);
  orr->release(self->context, draft.parameters);
  orr->release(self->context, draft.after);
  return status;
}

orr_status find_graph(cuda_device *self, const compiled_plan *const *steps, int count, bool advances,
                      const recorded_graph **found) {
  const size_t bytes = (size_t)count * sizeof(compiled_plan *);
  for (*found = self->graphs; *found; *found = (*found)->next)
    if ((*found)->step_count == count && (*found)->advances == advances && !memcmp((*found)->steps, steps, bytes))
      return ORR_OK;
  if (self->graph_count == MAX_GRAPHS) forget_graphs(self);
  recorded_graph *graph = orr->allocate(self->context, 1, sizeof *graph);
  graph->step_count = count, graph->advances = advances, graph->next = self->graphs;
  memcpy(graph->steps, steps, bytes);
  *found = self->graphs = graph;
  self->graph_count++;
  return record(self, graph);
}

void forget_graphs(cuda_device *self) {
  while (self->graphs) {
    recorded_graph *graph = self->graphs;
    self->graphs = graph->next;
    gpu_discard(self->gpu, graph->graph);
    orr->release(self->context, graph);
  }
  self->graph_count = 0;
}
