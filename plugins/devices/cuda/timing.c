/* timing.c: where a step's time goes. Kernels read the GPU's timer themselves, so overlap shows as it happens. */
#include "../profile.h"
#include "device.h"

#include <math.h>

enum { STEPS_BETWEEN_CLOCK_READINGS = 500 };

/* In ns. */
typedef struct {
  uint64_t start, end;
} interval;

struct gpu_timing {
  step_profile profile;
  int64_t next_reading; /* in steps of the profile */
  int readings, throttled_readings;
  double clock_sum;
  gpu_clock latest;
  const char *throttle;
};

struct gpu_timing *create_timing(orr_context *context) {
  return orr->allocate(context, 1, sizeof(struct gpu_timing));
}

static void read_clock(struct gpu_timing *timing, gpu *device) {
  if (timing->profile.steps < timing->next_reading) return;
  timing->next_reading = timing->profile.steps + STEPS_BETWEEN_CLOCK_READINGS;
  if (!gpu_read_clock(device, &timing->latest)) return;
  timing->readings++;
  timing->clock_sum += timing->latest.megahertz;
  if (!timing->latest.throttle) return;
  timing->throttled_readings++;
  timing->throttle = timing->latest.throttle;
}

/* From the first of the step's kernels to the last. A kernel of no blocks leaves zeros. */
static interval span_of(const orr_plan *plan, const interval *times) {
  interval span = {UINT64_MAX, 0};
  for (int k = 0; k < plan->launch_count; k++) {
    if (times[k].start && times[k].start < span.start) span.start = times[k].start;
    if (times[k].end > span.end) span.end = times[k].end;
  }
  return span.end ? span : (interval){0, 0};
}

/* Only kernels read the timer, so an FFT or a transfer is given the gap between the kernels around it. */
static interval gap_around(const orr_plan *plan, const interval *times, int index, interval step) {
  orr_launch_set before = plan->launches[index].after, from_here = orr_launch_bit(index);
  for (int k = index - 1; k >= 0; k--) {
    if (!has_launch(before, k)) continue;
    before |= plan->launches[k].after;
    if (times[k].end > step.start) step.start = times[k].end;
  }
  for (int k = index + 1; k < plan->launch_count; k++) {
    if (!(plan->launches[k].after & from_here)) continue;
    from_here |= orr_launch_bit(k);
    if (times[k].start && times[k].start < step.end) step.end = times[k].start;
  }
  return step;
}

static double seconds_between(uint64_t start, uint64_t end) {
  return 1e-9 * fmax((double)(int64_t)(end - start), 0);
}

static void add_step(step_profile *profile, const orr_plan *plan, const interval *times, interval step) {
  profile->steps++;
  profile->seconds += seconds_between(step.start, step.end);
  for (int k = 0; k < plan->launch_count; k++) {
    if (plan->launches[k].shape == ORR_COPY_SHAPE) continue; /* it counts with its transfer */
    const interval taken = has_kernel(&plan->launches[k]) ? times[k] : gap_around(plan, times, k, step);
    profile_add(profile, &plan->launches[k], seconds_between(step.start, taken.start),
                seconds_between(taken.start, taken.end));
  }
}

static const orr_run_status *status_of(const compiled_plan *step) {
  const kernel_source *source = step->sources;
  while (!source->parameters.status) source++;
  return source->parameters.status;
}

orr_status collect_times(cuda_device *self, const compiled_plan *const *steps, int count, int64_t first_step) {
  read_clock(self->timing, self->gpu); /* while the steps are running */
  interval times[MAX_GRAPH_STEPS * ORR_MAX_LAUNCHES];
  orr_run_status status;
  ORR_TRY(gpu_download(self->gpu, times, self->times, sizeof times));
  ORR_TRY(gpu_download(self->gpu, &status, status_of(steps[0]), sizeof status));
  uint64_t previous_end = 0;
  for (int k = 0, node = 0; k < count; k++) {
    if (status.fault.code && first_step + k >= status.fault.step) break; /* the rest did no work */
    const orr_plan *plan = steps[k]->plan;
    interval step = span_of(plan, times + node);
    if (k > 0) step.start = previous_end;
    add_step(&self->timing->profile, plan, times + node, step);
    previous_end = step.end;
    node += plan->launch_count;
  }
  return ORR_OK;
}

void print_times(const cuda_device *self) {
  struct gpu_timing *timing = self->timing;
  profile_print(&timing->profile, orr->target(self->context)->description);
  if (!timing->profile.steps) return;
  if (!timing->readings) {
    puts("GPU clock: unknown, as NVIDIA's management library (libnvidia-ml.so.1) did not give it");
    return;
  }
  printf("GPU clock: %.0f MHz on average, of at most %u\n", timing->clock_sum / timing->readings,
         timing->latest.top_megahertz);
  if (timing->throttle)
    printf("warning: the GPU was throttled by %s in %d of %d readings, so these times are longer than they could be\n",
           timing->throttle, timing->throttled_readings, timing->readings);
}
