/* driver.c: the CUDA device's driver, on the CPU. Nodes and blocks run one at a time, in orders that are random but
 * repeatable, so that a missing dependency changes the results. For the same reason, what is in a queue runs only when
 * something waits for it. */
#include "driver.h"

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "scheduler.h"

enum { MULTIPROCESSORS = 4, MAX_STATIC_SHARED_BYTES = 48 * 1024, MAX_PARAMETER_BYTES = 32764 };

/* A place in a queue: the count of entries before it. */
typedef struct {
  int queue;
  int64_t entries;
} queue_place;

typedef struct queue_entry {
  gpu_graph *graph; /* of one node; NULL if it waits for `awaited` instead */
  queue_place awaited;
  struct queue_entry *next;
} queue_entry;

typedef struct {
  queue_entry *first, *last;
  int64_t added, finished;
} lazy_queue;

struct gpu {
  lazy_queue queues[GPU_QUEUES];
  queue_place marks[GPU_MARKS];
  orr_context *context;
  scheduler *scheduler;
  gpu_kernel *kernels;
  unsigned short random[3];
};

typedef struct {
  gpu_node node; /* owns its parameters and its `after` */
  fftw_plan double_plan;
  fftwf_plan float_plan;
  bool done;
} recorded_node;

struct gpu_graph {
  int count;
  recorded_node nodes[];
};

static void run_graph(gpu *device, gpu_graph *graph);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are queues */
static void run_up_to(gpu *device, queue_place place) {
  for (lazy_queue *queue = &device->queues[place.queue]; queue->finished < place.entries; queue->finished++) {
    queue_entry *entry = queue->first;
    if (entry->graph)
      run_graph(device, entry->graph);
    else
      run_up_to(device, entry->awaited);
    queue->first = entry->next;
    gpu_discard(device, entry->graph);
    orr->release(device->context, entry);
  }
}

static queue_place end_of(const gpu *device, int queue) {
  return (queue_place){queue, device->queues[queue].added};
}

int gpu_count(void) {
  return 1;
}

/* It has no clock, unless a test asks for one that is held down by ORRERY_TEST_THROTTLE. */
bool gpu_read_clock(gpu *device, gpu_clock *clock) {
  (void)device;
  *clock = (gpu_clock){1000, 2000, getenv("ORRERY_TEST_THROTTLE")};
  return clock->throttle;
}

orr_status gpu_open(orr_context *context, orr_target *target, gpu **opened) {
  scheduler *fibers = scheduler_create();
  if (!fibers) return orr->fail(context, "no memory for the test GPU");
  *opened = orr->allocate(context, 1, sizeof **opened);
  **opened = (gpu){.context = context, .scheduler = fibers, .random = {1, 2, 3}};
  target->multiprocessors = MULTIPROCESSORS;
  target->max_shared_bytes = MAX_SHARED_BYTES;
  snprintf(target->description, sizeof target->description, "test GPU (CUDA kernels on one CPU thread)");
  return ORR_OK;
}

void gpu_close(gpu *device) {
  if (!device) return;
  for (int queue = 0; queue < GPU_QUEUES; queue++) run_up_to(device, end_of(device, queue));
  unload_kernels(device->context, device->kernels);
  scheduler_destroy(device->scheduler);
  orr->release(device->context, device);
}

size_t gpu_parameter_limit(const gpu *device) {
  (void)device;
  return MAX_PARAMETER_BYTES;
}

static size_t bytes_in_use;

/* A test may set the bytes that all simulations have between them. */
size_t gpu_memory(void) {
  return strtoull(getenv("ORRERY_TEST_MEMORY") ?: "0", NULL, 10);
}

void *gpu_allocate(gpu *device, size_t bytes) {
  (void)device;
  if (gpu_memory() && bytes_in_use + bytes > gpu_memory()) return NULL;
  void *data = guarded_allocate(bytes);
  if (data) poison(data, bytes);
  bytes_in_use += guarded_length(data);
  return data;
}

void gpu_release(gpu *device, void *data) {
  gpu_wait(device);
  bytes_in_use -= guarded_length(data);
  guarded_release(data);
}

void *gpu_allocate_shared(gpu *device, size_t bytes) {
  return gpu_allocate(device, bytes);
}

void gpu_release_shared(gpu *device, void *data) {
  gpu_release(device, data);
}

orr_status gpu_clear(gpu *device, void *data, size_t bytes) {
  ORR_TRY(gpu_wait(device));
  if (bytes) memset(data, 0, bytes);
  return ORR_OK;
}

orr_status gpu_upload(gpu *device, void *data, const void *host, size_t bytes) {
  ORR_TRY(gpu_wait(device));
  if (bytes) memcpy(data, host, bytes);
  return ORR_OK;
}

orr_status gpu_download(gpu *device, void *host, const void *data, size_t bytes) {
  return gpu_upload(device, host, data, bytes);
}

orr_status gpu_wait(gpu *device) {
  run_up_to(device, end_of(device, 0));
  return ORR_OK;
}

orr_status gpu_fetch_ahead(gpu *device, gpu *owner) {
  (void)device, (void)owner;
  return ORR_OK;
}

orr_status gpu_compile(gpu *device, gpu_program *programs, int count) {
  return build_kernels(device->context, programs, count, &device->kernels);
}

/* Refuses what a GPU would. */
static orr_status check_node(gpu *device, const gpu_node *node, int index) {
  for (int i = 0; i < node->after_count; i++) {
    bool valid = node->after[i] >= 0 && node->after[i] < index;
    for (int j = 0; j < i; j++) valid &= node->after[j] != node->after[i];
    if (!valid)
      return orr->fail(device->context, "node %d follows node %d twice, or out of order", index, node->after[i]);
  }
  if (!node->kernel) return ORR_OK;
  const test_program *program = node->kernel->program;
  const ptrdiff_t static_bytes = program->shared_end - program->shared_begin;
  if (node->blocks < 1 || node->threads < 1 || node->threads > MAX_THREADS || node->shared_bytes < 0 ||
      static_bytes > MAX_STATIC_SHARED_BYTES || static_bytes + node->shared_bytes > MAX_SHARED_BYTES)
    return orr->fail(device->context, "the kernel %s cannot run as %d blocks of %d threads with %td + %d shared bytes",
                     node->kernel->name, node->blocks, node->threads, static_bytes, node->shared_bytes);
  if (node->parameter_bytes < program->parameter_bytes || program->parameter_bytes > MAX_PARAMETER_BYTES)
    return orr->fail(device->context, "the kernel %s takes %zu bytes of parameters, and was given %zu",
                     node->kernel->name, program->parameter_bytes, node->parameter_bytes);
  return ORR_OK;
}

static void *copy_of(gpu *device, const void *data, size_t bytes) {
  return bytes ? memcpy(orr->allocate(device->context, bytes, 1), data, bytes) : NULL;
}

/* FFTW_ESTIMATE leaves the arrays alone, and always chooses the same algorithm. */
#define PLAN(name, ...)                                                                          \
  (node->fft.is_double ? (void)(recorded->double_plan = fftw_##name(__VA_ARGS__, FFTW_ESTIMATE)) \
                       : (void)(recorded->float_plan = fftwf_##name(__VA_ARGS__, FFTW_ESTIMATE)))

static void plan_fft(recorded_node *recorded) {
  const gpu_node *node = &recorded->node;
  void *values = node->fft.values, *spectrum = node->fft.spectrum;
  const int *size = node->fft.size, points = size[1] * size[2], modes = size[1] * (size[2] / 2 + 1);
  const int by_planes = node->fft.axes == ORR_FFT_PLANES, rank = 3 - by_planes, count = by_planes ? size[0] : 1;
  if (node->fft.axes == ORR_FFT_LINES)
    PLAN(plan_many_dft, 1, size, modes, spectrum, NULL, modes, 1, spectrum, NULL, modes, 1,
         node->fft.forward ? FFTW_FORWARD : FFTW_BACKWARD);
  else if (node->fft.forward)
    PLAN(plan_many_dft_r2c, rank, size + by_planes, count, values, NULL, 1, points, spectrum, NULL, 1, modes);
  else
    PLAN(plan_many_dft_c2r, rank, size + by_planes, count, spectrum, NULL, 1, modes, values, NULL, 1, points);
}

orr_status gpu_record(gpu *device, const gpu_node *nodes, int count, gpu_graph **graph) {
  for (int i = 0; i < count; i++) ORR_TRY(check_node(device, &nodes[i], i));
  *graph = orr->allocate(device->context, 1, sizeof(gpu_graph) + (size_t)count * sizeof(recorded_node));
  (*graph)->count = count;
  for (int i = 0; i < count; i++) {
    recorded_node *recorded = &(*graph)->nodes[i];
    recorded->node = nodes[i];
    recorded->node.parameters = copy_of(device, nodes[i].parameters, nodes[i].parameter_bytes);
    recorded->node.after = copy_of(device, nodes[i].after, (size_t)nodes[i].after_count * sizeof(int));
    if (!nodes[i].kernel && !nodes[i].copy.to) plan_fft(recorded);
  }
  return ORR_OK;
}

static int random_below(gpu *device, int limit) {
  return (int)(erand48(device->random) * limit);
}

static void run_kernel(gpu *device, const gpu_node *node) {
  const int blocks = node->blocks * (1 + node->more_rows);
  int *left = orr->allocate(device->context, (size_t)blocks, sizeof *left);
  for (int i = 0; i < blocks; i++) left[i] = i;
  for (int count = blocks; count > 0; count--) {
    const int pick = random_below(device, count);
    scheduler_run(device->scheduler, node, left[pick], (unsigned)random_below(device, MAX_THREADS));
    left[pick] = left[count - 1];
  }
  orr->release(device->context, left);
}

static bool is_ready(const gpu_graph *graph, int index) {
  const recorded_node *recorded = &graph->nodes[index];
  for (int i = 0; i < recorded->node.after_count; i++)
    if (!graph->nodes[recorded->node.after[i]].done) return false;
  return !recorded->done;
}

/* Each node that is ready has the same chance. */
static recorded_node *pick_node(gpu *device, gpu_graph *graph) {
  recorded_node *picked = NULL;
  for (int i = 0, seen = 0; i < graph->count; i++)
    if (is_ready(graph, i) && !random_below(device, ++seen)) picked = &graph->nodes[i];
  return picked;
}

static void run_graph(gpu *device, gpu_graph *graph) {
  for (int i = 0; i < graph->count; i++) graph->nodes[i].done = false;
  for (recorded_node *next = pick_node(device, graph); next; next = pick_node(device, graph)) {
    if (next->node.kernel)
      run_kernel(device, &next->node);
    else if (next->node.copy.to)
      memcpy(next->node.copy.to, next->node.copy.from, next->node.copy.bytes);
    else if (next->double_plan)
      fftw_execute(next->double_plan);
    else
      fftwf_execute(next->float_plan);
    next->done = true;
  }
}

orr_status gpu_launch(gpu *device, gpu_graph *graph) {
  ORR_TRY(gpu_wait(device));
  run_graph(device, graph);
  return ORR_OK;
}

static void add_entry(gpu *device, lazy_queue *queue, queue_entry entry) {
  queue_entry *added = copy_of(device, &entry, sizeof entry);
  *(queue->first ? &queue->last->next : &queue->first) = added;
  queue->last = added;
  queue->added++;
}

orr_status gpu_enqueue(gpu *device, int queue, const gpu_node *node) {
  gpu_node alone = *node;
  alone.after_count = 0;
  queue_entry entry = {0};
  ORR_TRY(gpu_record(device, &alone, 1, &entry.graph));
  add_entry(device, &device->queues[queue], entry);
  return ORR_OK;
}

orr_status gpu_mark(gpu *device, int queue, int mark) {
  device->marks[mark] = end_of(device, queue);
  return ORR_OK;
}

orr_status gpu_follow(gpu *device, int queue, int mark) {
  add_entry(device, &device->queues[queue], (queue_entry){.awaited = device->marks[mark]});
  return ORR_OK;
}

orr_status gpu_await(gpu *device, int mark) {
  run_up_to(device, device->marks[mark]);
  return ORR_OK;
}

void gpu_discard(gpu *device, gpu_graph *graph) {
  if (!graph) return;
  for (int i = 0; i < graph->count; i++) {
    recorded_node *recorded = &graph->nodes[i];
    if (recorded->double_plan) fftw_destroy_plan(recorded->double_plan);
    if (recorded->float_plan) fftwf_destroy_plan(recorded->float_plan);
    if (recorded->node.parameters) orr->release(device->context, (void *)recorded->node.parameters);
    if (recorded->node.after) orr->release(device->context, (void *)recorded->node.after);
  }
  orr->release(device->context, graph);
}
