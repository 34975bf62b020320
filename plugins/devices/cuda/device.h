/* device.h: the CUDA device, less its driver. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "driver.h"
#include "source.h"

enum { MAX_GRAPH_STEPS = 50 };

static inline bool has_launch(orr_launch_set launches, int launch) {
  return launches >> launch & 1;
}
static inline bool has_kernel(const orr_launch *launch) {
  return launch->ops->op;
}

enum { ON_HOST = -1 }; /* the queue of a transfer */

typedef struct {
  int queue[ORR_MAX_LAUNCHES];
  orr_launch_set followed; /* the launches that have a successor */
  orr_launch_set marked;   /* and those that have one in another queue */
  bool marks_start;        /* one with no predecessor is outside the first queue */
} queue_layout;

typedef struct compiled_plan {
  const orr_plan *plan;
  uint64_t serial;        /* no other plan of this process has had it */
  uint64_t identity;      /* plans that agree in it can share their launches */
  int most_replicas;      /* whose parameters fit in each of its kernels */
  kernel_source *sources; /* by launch, as is the next */
  const struct known_kernel *kernels[ORR_MAX_LAUNCHES];
  int kernel_replicas;   /* that `kernels` have been chosen for */
  uint64_t kernel_owner; /* the serial of the device that has them; 0 for none */
  kernel_setting setting;
  queue_layout layout; /* if the system is divided */
  struct compiled_plan *next;
} compiled_plan;

typedef struct known_kernel {
  uint64_t identity;
  int capacity; /* see write_kernel */
  gpu_program program;
  struct known_kernel *next;
} known_kernel;

/* Consecutive steps of replicas that share their launches. `plans` holds `count` for each in turn. */
typedef struct {
  compiled_plan *const *plans;
  int replicas, count;
} shared_steps;

/* The same steps of several sets of replicas. Each is a branch of one graph, since separate graphs do not overlap. */
typedef struct {
  const shared_steps *lanes;
  int lane_count;
  int first, count; /* among the steps of each lane */
  bool advances;    /* the graph ends by adding its steps to the clock */
} graph_request;

typedef struct recorded_graph {
  uint64_t key; /* a checksum of its plans' serials */
  int step_count;
  const compiled_plan *steps[MAX_GRAPH_STEPS]; /* the first replica's */
  gpu_graph *graph;
  struct recorded_graph *next;
} recorded_graph;

/* The later rounds of a loop leave their times in a spare place. */
enum { SPARE_TIMES = MAX_GRAPH_STEPS * ORR_MAX_LAUNCHES, TIME_BYTES = sizeof(uint64_t) * 2 * (SPARE_TIMES + 1) };

typedef struct {
  uint64_t key; /* of a graph */
  int count;
} sighting;

enum { SIGHTINGS = 509 };

typedef struct shared_memory {
  void *data;
  struct shared_memory *next;
} shared_memory;

typedef struct {
  orr_context *context;
  uint64_t serial;
  gpu *gpu;
  shared_memory *shared;
  kernel_setting setting;
  known_kernel *kernels;
  const known_kernel *advance_clock;
  compiled_plan *plans;
  recorded_graph *graphs;
  int graph_count;
  sighting sightings[SIGHTINGS];
  int64_t *clock, clock_value; /* the step at which the next graph begins: on the GPU, and as it will be */
  uint64_t *times;             /* two for each launch of a graph, if timed */
  struct gpu_timing *timing;   /* if timed */
} cuda_device;

orr_status cuda_open(void *instance, orr_context *context, orr_target *target);
void *cuda_allocate(void *instance, size_t bytes);
void cuda_release(void *instance, void *data);
void *cuda_allocate_shared(void *instance, size_t bytes);
void cuda_release_shared(void *instance, void *data);
orr_status cuda_clear(void *instance, const orr_array *array);
orr_status cuda_upload(void *instance, const orr_array *array, const void *bytes);
orr_status cuda_download(void *instance, const orr_array *array, void *bytes);
void cuda_forget(void *instance);
void cuda_destroy(void *instance);

#define CUDA_DEVICE_FUNCTIONS                                                                                        \
  .open = cuda_open, .allocate = cuda_allocate, .release = cuda_release, .clear = cuda_clear, .upload = cuda_upload, \
  .download = cuda_download, .run = cuda_run, .run_together = cuda_run_together, .forget = cuda_forget,              \
  .allocate_shared = cuda_allocate_shared, .release_shared = cuda_release_shared
#define CUDA_PLUGIN_FIELDS .kind = ORR_DEVICE, .size = sizeof(cuda_device), .destroy = cuda_destroy

/* steps.c */
/* A batch runs as this many parts side by side, so that one fills the gaps between another's kernels. */
int lanes_of_batch(const cuda_device *self);
orr_status cuda_run(void *instance, int64_t first_step, const orr_plan *const *plans, int count);
orr_status cuda_run_together(void *const *instances, int members, int64_t first_step, const orr_plan *const *plans,
                             int count);

/* divided.c */
orr_status run_divided(cuda_device *self, int64_t first_step, compiled_plan *const *plans, int count);

/* queues.c */
queue_layout lay_out_queues(const orr_plan *plan);

/* nodes.c */
gpu_node kernel_node_of(const compiled_plan *compiled, int launch); /* less its parameters */
/* `timed_as` is the launch's place among the device's times. */
void fill_parameters(const cuda_device *self, const kernel_source *source, int32_t since_clock, int timed_as,
                     kernel_parameters *parameters);
gpu_node fft_node_of(const cuda_device *self, const orr_bound_op *op);
gpu_node copy_node_of(const orr_copy *copy);

/* compile.c */
/* Finds or makes the compiled form of each plan. */
orr_status compile_plans(cuda_device *self, const orr_plan *const *plans, int count, compiled_plan **compiled);
/* Fills in the kernels of each lane's first replica, from those of `self`. */
orr_status choose_kernels(cuda_device *self, const shared_steps *lanes, int lane_count);
void forget_plans(cuda_device *self);

/* graphs.c */
orr_status find_graph(cuda_device *self, graph_request request, const recorded_graph **found);
uint64_t graph_key(graph_request request);
const recorded_graph *graph_of(const cuda_device *self, uint64_t key); /* or NULL */
void forget_graphs(cuda_device *self);

/* timing.c */
struct gpu_timing *create_timing(orr_context *context);
/* Waits for timed steps that were just launched, and adds up what their kernels took. */
orr_status collect_times(cuda_device *self, const compiled_plan *const *steps, int count, int64_t first_step);
void print_times(const cuda_device *self);

#endif
