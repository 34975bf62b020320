/* graph.c: recording and launching CUDA graphs. */
#include "gpu.h"

enum { FIRST_ARCHITECTURE_TO_START_EARLY = 90 };

struct gpu_graph {
  nv_executable *executable;
};

typedef struct {
  gpu *device;
  nv_graph *graph;
  const gpu_node *nodes;
  nv_node **ends;         /* by node: the last of the CUDA nodes that it became */
  nv_node **predecessors; /* scratch, with room for all nodes */
} recording;

/* A programmatic edge may join only two kernels, and cuFFT's nodes need not be kernels. */
static bool is_programmatic(const recording *work, const gpu_node *from, const gpu_node *to) {
  return from->kernel && to->kernel && to->starts_early &&
         work->device->compiler.architecture >= FIRST_ARCHITECTURE_TO_START_EARLY;
}

static orr_status add_edges(const recording *work, int index) {
  const gpu_node *node = &work->nodes[index];
  for (int i = 0; i < node->after_count; i++) {
    const int from = node->after[i];
    nv_edge edge = {0};
    if (is_programmatic(work, &work->nodes[from], node))
      edge = (nv_edge){.from_port = NV_PORT_PROGRAMMATIC, .type = NV_EDGE_PROGRAMMATIC};
    ORR_TRY(
        CALL(work->device, cuGraphAddDependencies_v2, work->graph, &work->ends[from], &work->ends[index], &edge, 1));
  }
  return ORR_OK;
}

static orr_status add_kernel(const recording *work, int index) {
  gpu *device = work->device;
  const gpu_node *node = &work->nodes[index];
  ORR_TRY(allow_shared_bytes(device, node));
  void *parameters[] = {(void *)node->parameters};
  const nv_kernel_node launch = {.function = node->kernel->function,
                                 .grid = {(unsigned)node->blocks, 1 + (unsigned)node->more_rows, 1},
                                 .block = {(unsigned)node->threads, 1, 1},
                                 .shared_bytes = (unsigned)node->shared_bytes,
                                 .parameters = parameters};
  ORR_TRY(CALL(device, cuGraphAddKernelNode_v2, &work->ends[index], work->graph, NULL, 0, &launch));
  if (node->urgent || !node->fills_gaps) {
    nv_launch_attribute attribute = {0};
    attribute.priority = node->urgent ? device->urgent_priority : device->middle_priority;
    ORR_TRY(CALL(device, cuGraphKernelNodeSetAttribute, work->ends[index], NV_LAUNCH_PRIORITY, &attribute));
  }
  return add_edges(work, index);
}

static orr_status find_captured_end(const gpu *device, nv_stream *stream, nv_node **end) {
  unsigned state = 0;
  nv_node *const *ends = NULL;
  const nv_edge *edges = NULL;
  size_t count = 0;
  ORR_TRY(CALL(device, cuStreamGetCaptureInfo_v3, stream, &state, NULL, NULL, &ends, &edges, &count));
  if (count != 1) return orr->fail(device->context, "cuFFT's part of a graph ends in %zu nodes instead of one", count);
  *end = ends[0];
  return ORR_OK;
}

static orr_status add_fft(const recording *work, int index) {
  gpu *device = work->device;
  const gpu_node *node = &work->nodes[index];
  nv_stream *stream = node->urgent ? device->urgent_stream : device->stream;
  int plan = 0;
  ORR_TRY(find_fft_plan(device, node, &plan));
  for (int i = 0; i < node->after_count; i++) work->predecessors[i] = work->ends[node->after[i]];
  ORR_TRY(CALL(device, cuStreamBeginCaptureToGraph, stream, work->graph, node->after_count ? work->predecessors : NULL,
               NULL, (size_t)node->after_count, NV_CAPTURE_RELAXED));
  orr_status status = enqueue_fft(device, node, plan, stream);
  if (status == ORR_OK) status = find_captured_end(device, stream, &work->ends[index]);
  nv_graph *same_graph = NULL;
  const orr_status ended = CALL(device, cuStreamEndCapture, stream, &same_graph);
  return status == ORR_OK ? ended : status;
}

static orr_status build(recording *work, int count, nv_executable **executable) {
  gpu *device = work->device;
  ORR_TRY(CALL(device, cuGraphCreate, &work->graph, 0));
  for (int i = 0; i < count; i++) ORR_TRY(work->nodes[i].kernel ? add_kernel(work, i) : add_fft(work, i));
  ORR_TRY(CALL(device, cuGraphInstantiateWithFlags, executable, work->graph, NV_USE_NODE_PRIORITY));
  return CALL(device, cuGraphUpload, *executable, device->stream);
}

orr_status gpu_record(gpu *device, const gpu_node *nodes, int count, gpu_graph **graph) {
  nv_node **handles = (nv_node **)orr->allocate(device->context, 2 * (size_t)count, sizeof(nv_node *));
  recording work = {.device = device, .nodes = nodes, .ends = handles, .predecessors = handles + count};
  gpu_graph *recorded = orr->allocate(device->context, 1, sizeof *recorded);
  const orr_status status = build(&work, count, &recorded->executable);
  if (work.graph) device->driver.cuGraphDestroy(work.graph);
  orr->release(device->context, (void *)handles);
  if (status != ORR_OK) gpu_discard(device, recorded);
  *graph = status == ORR_OK ? recorded : NULL;
  return status;
}

orr_status gpu_launch(gpu *device, gpu_graph *graph) {
  note_work(device);
  return CALL(device, cuGraphLaunch, graph->executable, device->stream);
}

void gpu_discard(gpu *device, gpu_graph *graph) {
  if (!graph) return;
  device->driver.cuStreamSynchronize(device->stream);
  if (graph->executable) device->driver.cuGraphExecDestroy(graph->executable);
  orr->release(device->context, graph);
}
