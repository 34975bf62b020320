/* divided.c: the steps of a divided system. The host starts every launch that it can, and then attends to the next
 * transfer. The GPU never waits for the host with work in hand, so ranks can share it and transfers can call CUDA. */
#include "../profile.h"
#include "device.h"

#include <stdlib.h>

/* The marks before this one belong to the launches. */
enum { START_MARK = ORR_MAX_LAUNCHES };
_Static_assert((int)START_MARK < (int)GPU_MARKS, "too few marks");

typedef struct {
  cuda_device *device;
  const compiled_plan *compiled;
  int32_t since_clock;     /* the step, less the device's clock */
  int first_time;          /* the place of its first launch among the device's times */
  orr_launch_set started;  /* a transfer has then ended too */
  orr_launch_set repeated; /* those that have had their first round */
  int round;               /* of the loop under way */
} running_step;

static orr_status wait_in(const running_step *step, int queue, int mark) {
  return queue == ON_HOST ? gpu_await(step->device->gpu, mark) : gpu_follow(step->device->gpu, queue, mark);
}

static orr_status follow_predecessors(const running_step *step, int launch) {
  const int *queue = step->compiled->layout.queue;
  const orr_launch_set after = step->compiled->plan->launches[launch].after;
  if (!after && queue[launch] != 0) return wait_in(step, queue[launch], START_MARK);
  for (int earlier = 0; earlier < launch; earlier++)
    if (has_launch(after, earlier) && queue[earlier] != ON_HOST && queue[earlier] != queue[launch])
      ORR_TRY(wait_in(step, queue[launch], earlier));
  return ORR_OK;
}

static orr_status enqueue(const running_step *step, int launch) {
  const cuda_device *self = step->device;
  const compiled_plan *compiled = step->compiled;
  const orr_launch *of = &compiled->plan->launches[launch];
  kernel_parameters parameters;
  gpu_node node = has_kernel(of)                ? kernel_node_of(compiled, launch)
                  : of->shape == ORR_COPY_SHAPE ? copy_node_of(&of->ops->copy)
                                                : fft_node_of(self, of->ops);
  if (has_kernel(of)) {
    const int timed_as = has_launch(step->repeated, launch) ? SPARE_TIMES : step->first_time + launch;
    fill_parameters(self, &compiled->sources[launch], step->since_clock, timed_as, &parameters);
    node.parameters = &parameters;
  }
  const int queue = compiled->layout.queue[launch];
  ORR_TRY(gpu_enqueue(self->gpu, queue, &node));
  return has_launch(compiled->layout.marked, launch) ? gpu_mark(self->gpu, queue, launch) : ORR_OK;
}

static orr_status start_launch(running_step *step, int launch) {
  const orr_launch *of = &step->compiled->plan->launches[launch];
  ORR_TRY(follow_predecessors(step, launch));
  step->started |= orr_launch_bit(launch);
  if (of->shape != ORR_TRANSFER_SHAPE) return enqueue(step, launch);
  const orr_transfer *transfer = &of->ops->transfer;
  transfer->start(transfer->user);
  while (!transfer->has_ended(transfer->user)) continue;
  return ORR_OK;
}

/* Makes the first queue, and so all copies and the next step, wait for these launches. */
static orr_status join(const running_step *step, orr_launch_set launches) {
  for (int k = 0; k < step->compiled->plan->launch_count; k++) {
    const int queue = step->compiled->layout.queue[k];
    if (!has_launch(launches, k) || queue == 0 || queue == ON_HOST) continue;
    ORR_TRY(gpu_mark(step->device->gpu, queue, k));
    ORR_TRY(gpu_follow(step->device->gpu, 0, k));
  }
  return ORR_OK;
}

/* All ranks read the same flag after the same round, so they leave together. */
static orr_status end_round(running_step *step, int last) {
  const orr_call *call = &step->compiled->plan->launches[last].ops->call;
  int32_t is_over = ++step->round >= call->loop.rounds;
  if (!is_over) {
    ORR_TRY(join(step, orr_launch_bit(last)));
    ORR_TRY(gpu_download(step->device->gpu, &is_over, call->loop.until->data, sizeof is_over));
  }
  if (is_over) step->round = 0;
  for (int k = last + 1 - call->loop.calls; k <= last && !is_over; k++)
    step->started &= ~orr_launch_bit(k), step->repeated |= orr_launch_bit(k);
  return ORR_OK;
}

/* One for the GPU if any is ready, else a transfer; -1 once all have been started. */
static int next_launch(const running_step *step) {
  const orr_plan *plan = step->compiled->plan;
  int transfer = -1;
  for (int k = 0; k < plan->launch_count; k++) {
    if (has_launch(step->started, k) || plan->launches[k].after & ~step->started) continue;
    if (plan->launches[k].shape != ORR_TRANSFER_SHAPE) return k;
    if (transfer < 0) transfer = k;
  }
  return transfer;
}

static orr_status run_step(running_step *step) {
  const orr_plan *plan = step->compiled->plan;
  if (step->compiled->layout.marks_start) ORR_TRY(gpu_mark(step->device->gpu, 0, START_MARK));
  for (int k = next_launch(step); k >= 0 && !*plan->is_halted; k = next_launch(step)) {
    ORR_TRY(start_launch(step, k));
    if (plan->launches[k].ops->call.loop.calls) ORR_TRY(end_round(step, k));
  }
  return join(step, *plan->is_halted ? step->started : ~step->compiled->layout.followed);
}

/* As many steps as there is room to time. */
static orr_status run_stretch(cuda_device *self, int64_t first_step, compiled_plan *const *plans, int count,
                              bool is_profiled) {
  if (is_profiled) ORR_TRY(gpu_clear(self->gpu, self->times, TIME_BYTES));
  int whole = 0;
  for (int first_time = 0; whole < count; first_time += plans[whole++]->plan->launch_count) {
    const int32_t since_clock = (int32_t)(first_step + whole - self->clock_value);
    ORR_TRY(run_step(&(running_step){self, plans[whole], since_clock, .first_time = first_time}));
    if (*plans[whole]->plan->is_halted) break;
  }
  return is_profiled && whole ? collect_times(self, (const compiled_plan *const *)plans, whole, first_step) : ORR_OK;
}

/* Each launch is told how far its step is from the clock, which therefore need seldom be set. */
orr_status run_divided(cuda_device *self, int64_t first_step, compiled_plan *const *plans, int count) {
  ORR_TRY(choose_kernels(self, &(shared_steps){plans, 1, count}, 1));
  if (self->clock_value < 0 || llabs(first_step - self->clock_value) > INT32_MAX - count) {
    ORR_TRY(gpu_upload(self->gpu, self->clock, &first_step, sizeof first_step));
    self->clock_value = first_step;
  }
  for (int done = 0; done < count && !*plans[done]->plan->is_halted; done += MAX_GRAPH_STEPS)
    ORR_TRY(run_stretch(self, first_step + done, plans + done,
                        count - done < MAX_GRAPH_STEPS ? count - done : MAX_GRAPH_STEPS,
                        self->setting.timed && plans[0]->plan->is_dynamics));
  return ORR_OK;
}
