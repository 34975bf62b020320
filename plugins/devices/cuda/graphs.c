/* graphs.c: records runs of steps as graphs, and keeps them. */
#include "device.h"

#include <string.h>
#include <xxhash.h>

/* Periods with no common factor can make many different runs of steps. */
enum { MAX_GRAPHS = 200 };

typedef struct {
  const cuda_device *device;
  shared_steps steps; /* the lane being added, from the graph's first step */
  bool is_timed;      /* only the first lane is */
  gpu_node *nodes;    /* each owns its parameters */
  int (*after)[ORR_MAX_LAUNCHES];
  int count, launch_count;
  int last[ORR_MAX_LAUNCHES], last_count; /* the nodes that end the step before */
} graph_draft;

static const compiled_plan *plan_of(shared_steps steps, int replica, int step) {
  return steps.plans[(ptrdiff_t)replica * steps.count + step];
}

static shared_steps lane_of(graph_request request, int index) {
  const shared_steps lane = request.lanes[index];
  return (shared_steps){lane.plans + request.first, lane.replicas, lane.count};
}

static void add_node(graph_draft *draft, gpu_node node, const int *after, int after_count) {
  node.after = memcpy(draft->after[draft->count], after, (size_t)after_count * sizeof *after);
  node.after_count = after_count;
  draft->nodes[draft->count++] = node;
}

static gpu_node kernel_node(const graph_draft *draft, int step, int launch, int timed_as) {
  gpu_node node = kernel_node_of(plan_of(draft->steps, 0, step), launch);
  char *sets = orr->allocate(draft->device->context, node.parameter_bytes, 1);
  node.parameters = sets, node.more_rows = draft->steps.replicas - 1;
  for (int replica = 0; replica < draft->steps.replicas; replica++) {
    const kernel_source *source = &plan_of(draft->steps, replica, step)->sources[launch];
    kernel_parameters own;
    fill_parameters(draft->device, source, step, draft->is_timed ? timed_as : SPARE_TIMES, &own);
    memcpy(sets + (size_t)replica * source->parameter_bytes, &own, source->parameter_bytes);
    if (own.blocks > node.blocks) node.blocks = own.blocks;
  }
  return node;
}

/* One kernel serves all the replicas, but their FFTs follow one another. */
static void add_launch(graph_draft *draft, int step, int launch, const int *after, int after_count) {
  const bool is_fft = plan_of(draft->steps, 0, step)->plan->launches[launch].shape == ORR_FFT_SHAPE;
  if (!is_fft) add_node(draft, kernel_node(draft, step, launch, draft->launch_count), after, after_count);
  for (int replica = 0; is_fft && replica < draft->steps.replicas; replica++) {
    const int previous = draft->count - 1;
    add_node(draft, fft_node_of(draft->device, plan_of(draft->steps, replica, step)->plan->launches[launch].ops),
             replica ? &previous : after, replica ? 1 : after_count);
  }
  draft->launch_count++;
}

/* The launches that follow this one because it ends a loop: every round but the first. */
static int repeats_after(shared_steps steps, int step, int launch) {
  int most = 0;
  for (int replica = 0; replica < steps.replicas; replica++) {
    const orr_call *call = &plan_of(steps, replica, step)->plan->launches[launch].ops->call;
    if (call->loop.calls * (call->loop.rounds - 1) > most) most = call->loop.calls * (call->loop.rounds - 1);
  }
  return most;
}

static void add_repeats(graph_draft *draft, int step, int last) {
  const int calls = plan_of(draft->steps, 0, step)->plan->launches[last].ops->call.loop.calls;
  for (int k = 0, count = repeats_after(draft->steps, step, last); k < count; k++)
    add_node(draft, kernel_node(draft, step, last + 1 - calls + k % calls, SPARE_TIMES), &(int){draft->count - 1}, 1);
}

static void add_step(graph_draft *draft, int step) {
  const orr_plan *plan = plan_of(draft->steps, 0, step)->plan;
  int ends[ORR_MAX_LAUNCHES]; /* the last node of each launch */
  orr_launch_set followed = 0;
  for (int k = 0; k < plan->launch_count; k++) {
    int after[ORR_MAX_LAUNCHES], after_count = 0;
    for (int earlier = 0; earlier < k; earlier++)
      if (has_launch(plan->launches[k].after, earlier)) after[after_count++] = ends[earlier];
    add_launch(draft, step, k, after_count ? after : draft->last, after_count ? after_count : draft->last_count);
    add_repeats(draft, step, k);
    ends[k] = draft->count - 1;
    followed |= plan->launches[k].after;
  }
  if (plan->launch_count) draft->last_count = 0;
  for (int k = 0; k < plan->launch_count; k++)
    if (!has_launch(followed, k)) draft->last[draft->last_count++] = ends[k];
}

static size_t count_nodes(shared_steps lane, int steps) {
  size_t count = 0;
  for (int step = 0; step < steps; step++) {
    const orr_plan *plan = lane.plans[step]->plan;
    for (int k = 0; k < plan->launch_count; k++)
      count +=
          plan->launches[k].shape == ORR_FFT_SHAPE ? (size_t)lane.replicas : 1 + (size_t)repeats_after(lane, step, k);
  }
  return count;
}

static orr_status record(const cuda_device *self, graph_request request, gpu_graph **graph) {
  size_t room = 1;
  for (int k = 0; k < request.lane_count; k++) room += count_nodes(lane_of(request, k), request.count);
  graph_draft draft = {self, .nodes = orr->allocate(self->context, room, sizeof *draft.nodes),
                       .after = orr->allocate(self->context, room, sizeof *draft.after)};
  int *ends = orr->allocate(self->context, room, sizeof *ends), end_count = 0;
  for (int k = 0; k < request.lane_count; k++) {
    draft.steps = lane_of(request, k), draft.is_timed = k == 0, draft.last_count = 0;
    for (int step = 0; step < request.count; step++) add_step(&draft, step);
    for (int last = 0; last < draft.last_count; last++) ends[end_count++] = draft.last[last];
  }
  const struct { int64_t *clock, steps; } advance = {self->clock, request.count};
  draft.nodes[draft.count] = (gpu_node){self->advance_clock->program.kernel,
                                        .blocks = 1,
                                        .threads = 1,
                                        .parameters = &advance,
                                        .parameter_bytes = sizeof advance,
                                        .after = ends,
                                        .after_count = end_count};
  const orr_status status = gpu_record(self->gpu, draft.nodes, draft.count + request.advances, graph);
  for (int k = 0; k < draft.count; k++) orr->release(self->context, (void *)draft.nodes[k].parameters);
  orr->release(self->context, draft.nodes);
  orr->release(self->context, draft.after);
  orr->release(self->context, ends);
  return status;
}

/* Serials are never used again, so a graph with a plan that another replica has dropped is never found. */
uint64_t graph_key(graph_request request) {
  uint64_t key = request.advances, serials[MAX_GRAPH_STEPS];
  for (int k = 0; k < request.lane_count; k++) {
    const shared_steps lane = lane_of(request, k);
    for (int replica = 0; replica < lane.replicas; replica++) {
      for (int step = 0; step < request.count; step++) serials[step] = plan_of(lane, replica, step)->serial;
      key = XXH3_64bits_withSeed(serials, (size_t)request.count * sizeof *serials, key);
    }
  }
  return key;
}

const recorded_graph *graph_of(const cuda_device *self, uint64_t key) {
  const recorded_graph *graph = self->graphs;
  while (graph && graph->key != key) graph = graph->next;
  return graph;
}

orr_status find_graph(cuda_device *self, graph_request request, const recorded_graph **found) {
  const uint64_t key = graph_key(request);
  if ((*found = graph_of(self, key))) return ORR_OK;
  if (self->graph_count == MAX_GRAPHS) forget_graphs(self);
  recorded_graph *graph = orr->allocate(self->context, 1, sizeof *graph);
  graph->key = key, graph->step_count = request.count, graph->next = self->graphs;
  for (int step = 0; step < request.count; step++) graph->steps[step] = plan_of(lane_of(request, 0), 0, step);
  *found = self->graphs = graph;
  self->graph_count++;
  return record(self, request, &graph->graph);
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
