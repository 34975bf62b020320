/* device.h: the CUDA device, less its driver. */
#ifndef CUDA_DEVICE_H
#define CUDA_DEVICE_H

#include "driver.h"
#include "source.h"

enum { MAX_GRAPH_STEPS = 50 };

/* A plan's launches as graph nodes, less their places in a graph. */
typedef struct compiled_plan {
  const orr_plan *plan;
  gpu_node nodes[ORR_MAX_LAUNCHES];
  kernel_source *sources; /* by launch */
  struct compiled_plan *next;
} compiled_plan;

typedef struct recorded_graph {
  int step_count;
  const compiled_plan *steps[MAX_GRAPH_STEPS];
  bool advances; /* it ends by adding step_count to the clock */
  gpu_graph *graph;
  struct recorded_graph *next;
} recorded_graph;

typedef struct {
  orr_context *context;
  gpu *gpu;
  kernel_setting setting;
  struct known_kernel *kernels;
  gpu_kernel *advance_clock;
  compiled_plan *plans;
  recorded_graph *graphs;
  int graph_count;
  int64_t *clock, clock_value; /* the step at which the next graph begins: on the GPU, and as it will be */
  uint64_t *times;             /* two for each node of a graph, if timed */
  struct gpu_timing *timing;   /* if timed */
} cuda_device;

orr_status cuda_open(void *instance, orr_context *context, orr_target *target);
void *cuda_allocate(void *instance, size_t bytes);
void cuda_release(void *instance, void *data);
orr_status cuda_clear(void *instance, const orr_array *array);
orr_status cuda_upload(void *instance, const orr_array *array, const void *bytes);
orr_status cuda_download(void *instance, const orr_array *array, void *bytes);
orr_status cuda_run(void *instance, int64_t first_step, const orr_plan *const *plans, int count);
void cuda_forget(void *instance);
void cuda_destroy(void *instance);

#define CUDA_DEVICE_FUNCTIONS                                                                                        \
  .open = cuda_open, .allocate = cuda_allocate, .release = cuda_release, .clear = cuda_clear, .upload = cuda_upload, \
  .download = cuda_download, .run = cuda_run, .forget = cuda_forget
#define CUDA_PLUGIN_FIELDS .kind = ORR_DEVICE, .size = sizeof(cuda_device), .destroy = cuda_destroy

/* compile.c */
/* Finds or makes the compiled form of each plan. */
orr_status compile_plans(cuda_device *self, const orr_plan *const *plans, int count, const compiled_plan **compiled);
void forget_plans(cuda_device *self);

/* graphs.c */
orr_status find_graph(cuda_device *self, const compiled_plan *const *steps, int count, bool advances,
                      const recorded_graph **found);
void forget_graphs(cuda_device *self);

/* timing.c */
struct gpu_timing *create_timing(orr_context *context);
/* Waits for a timed graph that was just launched, and adds up what its kernels took. */
orr_status collect_times(cuda_device *self, const recorded_graph *graph, int64_t first_step);
void print_times(const cuda_device *self);

#endif
