/* driver.h: all of the CUDA device's contact with a GPU. nvidia/ implements it with NVIDIA's libraries, and the
 * tests implement it again on the CPU. Failures are reported through orr_host.fail or orr_host.reject. */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include <orrery/host.h>

typedef struct gpu gpu;
typedef struct gpu_kernel gpu_kernel; /* belongs to the gpu */
typedef struct gpu_graph gpu_graph;

int gpu_count(void); /* of those that are visible */
void gpu_choose(int local_rank);
size_t gpu_memory(void); /* of the chosen one; 0 if there is none */
static inline bool gpu_present(void) {
  return gpu_count() > 0;
}
/* Fills in the target's description, multiprocessors and max_shared_bytes. */
orr_status gpu_open(orr_context *context, orr_target *target, gpu **opened);
void gpu_close(gpu *device);

typedef struct {
  unsigned megahertz, top_megahertz; /* of the multiprocessors: now, and at most */
  const char *throttle;              /* what holds it down, such as "heat"; or NULL */
} gpu_clock;

/* False, with no error reported, if it cannot be read. */
bool gpu_read_clock(gpu *device, gpu_clock *clock);

size_t gpu_parameter_limit(const gpu *device); /* in bytes, for one kernel */

void *gpu_allocate(gpu *device, size_t bytes); /* NULL, with no error reported, if there is no room */
void gpu_release(gpu *device, void *data);
/* The same, for host memory that kernels reach at the same address. */
void *gpu_allocate_shared(gpu *device, size_t bytes);
void gpu_release_shared(gpu *device, void *data);
/* These follow all earlier launches; upload and download also wait until they are done. */
orr_status gpu_clear(gpu *device, void *data, size_t bytes);
orr_status gpu_upload(gpu *device, void *data, const void *host, size_t bytes);
orr_status gpu_download(gpu *device, void *host, const void *data, size_t bytes);
orr_status gpu_wait(gpu *device);
/* A hint that the small arrays of `owner` will be downloaded, after `device` has been waited for. */
orr_status gpu_fetch_ahead(gpu *device, gpu *owner);

/* A translation unit that includes nothing and defines `extern "C" __global__ void NAME(PARAMETERS)`, where PARAMETERS
 * is one struct. It reaches dynamic shared memory through `ORR_DYNAMIC_SHARED(name)`, which declares an array of char.
 */
typedef struct {
  const char *name, *source;
  gpu_kernel *kernel; /* the result */
} gpu_program;

/* Compiles the programs side by side, or takes them from the cache. */
orr_status gpu_compile(gpu *device, gpu_program *programs, int count);

typedef struct {
  gpu_kernel *kernel; /* NULL for an FFT or a copy */
  int blocks, threads, shared_bytes;
  int more_rows; /* of that many blocks; they differ in blockIdx.y */
  const void *parameters;
  size_t parameter_bytes;
  bool urgent, fills_gaps; /* it is scheduled before other kernels, or after them */
  /* The kernel waits for its predecessors itself, with griddepcontrol.wait, so it may be started before they end. */
  bool starts_early;
  struct {
    int size[3];
    bool forward, is_double;
    void *values, *spectrum;
    orr_fft_axes axes;
  } fft;
  struct { /* only in a queue */
    void *to;
    const void *from;
    size_t bytes;
  } copy;
  const int *after; /* earlier nodes that must end first */
  int after_count;
} gpu_node;

/* Records nodes, copying all that it needs of them. */
orr_status gpu_record(gpu *device, const gpu_node *nodes, int count, gpu_graph **graph);
/* Starts a graph after all earlier launches, and does not wait for it. */
orr_status gpu_launch(gpu *device, gpu_graph *graph);
/* Waits for the graph if it is running. */
void gpu_discard(gpu *device, gpu_graph *graph);

/* Without graphs. Each queue runs its nodes in order, beside the other queues. Graphs, uploads and downloads go in
 * queue 0, and all that is said above of earlier launches holds only for that one. */
enum { GPU_QUEUES = 7, GPU_MIDDLE_QUEUE = 2, GPU_FIRST_URGENT_QUEUE = 3, GPU_MARKS = 129 };

/* Copies the parameters, and ignores `after`, `urgent` and `starts_early`. */
orr_status gpu_enqueue(gpu *device, int queue, const gpu_node *node);
/* Moves a mark to the present end of the queue. */
orr_status gpu_mark(gpu *device, int queue, int mark);
/* What the queue gets from now on waits for all that now lies before the mark. */
orr_status gpu_follow(gpu *device, int queue, int mark);
/* The host waits for that, and then sees what it wrote to shared memory. */
orr_status gpu_await(gpu *device, int mark);

#endif
