/* timing.c: where a step's time goes. Kernels read the GPU's timer themselves, so overlap shows as it happens. */
#include "device.h"

#include <string.h>

/* Sums over the launches of one kernel, in ns. */
typedef struct launch_timing {
  char name[KERNEL_NAME_SIZE];
  double launches, start, duration; /* start counts from the step's beginning */
  struct launch_timing *next;
} launch_timing;

static const char whole_step[] = "whole step";

static void add_time(cuda_device *self, const char *name, uint64_t step_start, uint64_t start, uint64_t end) {
  launch_timing **link = &self->timings;
  while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next;
  if (!*link) *link = orr->allocate(self->context, 1, sizeof **link);
  snprintf((*link)->name, sizeof(*link)->name, "%s", name);
  (*link)->launches++;
  (*link)->start += (double)(int64_t)(start - step_start);
  (*link)->duration += (double)(int64_t)(end - start);
}

orr_status collect_times(cuda_device *self, const recorded_graph *graph) {
  uint64_t times[MAX_GRAPH_STEPS * ORR_MAX_LAUNCHES][2], step_start = 0;
  ORR_TRY(gpu_download(self->gpu, times, self->times, sizeof times));
  for (int step = 0, node = 0; step < graph->step_count; step++) {
    const compiled_plan *compiled = graph->steps[step];
    const int count = compiled->plan->launch_count;
    uint64_t step_end = 0;
    for (int k = 0; k < count; k++)
      if (times[node + k][1] > step_end) step_end = times[node + k][1];
    if (step > 0) add_time(self, whole_step, step_start, step_start, step_end);
    for (int k = 0; k < count; k++, node++)
      if (step > 0 && compiled->nodes[k].kernel)
        add_time(self, compiled->sources[k].name + strlen("run_"), step_start, times[node][0], times[node][1]);
    step_start = step_end;
  }
  return ORR_OK;
}

void report_times(const cuda_device *self) {
  if (!self->timings) return;
  fprintf(stderr, "%-40s %9s %9s %9s %9s\n", "kernel", "per step", "start, us", "takes, us", "us a step");
  for (const launch_timing *timing = self->timings; timing; timing = timing->next)
    fprintf(stderr, "%-40s %9.3f %9.2f %9.2f %9.2f\n", timing->name, timing->launches / self->timings->launches,
            1e-3 * timing->start / timing->launches, 1e-3 * timing->duration / timing->launches,
            1e-3 * timing->duration / self->timings->launches);
}
