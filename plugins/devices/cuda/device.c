/* device.c: the CUDA device's entry points. Steps run as graphs of up to 50, with no host in between. */
#include "device.h"

#include "../profile.h"

enum { TIME_BYTES = sizeof(uint64_t) * 2 * MAX_GRAPH_STEPS * ORR_MAX_LAUNCHES };

orr_status cuda_open(void *instance, orr_context *context, orr_target *target) {
  cuda_device *self = instance;
  const orr_system *system = orr->system(context);
  self->context = context;
  self->setting = (kernel_setting){
      .is_double = target->is_double,
      .triclinic = system->periodic && (system->box[1][0] != 0 || system->box[2][0] != 0 || system->box[2][1] != 0),
      .timed = target->is_profiled};
  if (target->is_profiled) self->timing = create_timing(context);
  target->is_gpu = true;
  ORR_TRY(gpu_open(context, target, &self->gpu));
  self->clock = gpu_allocate(self->gpu, sizeof *self->clock);
  self->times = gpu_allocate(self->gpu, TIME_BYTES);
  self->clock_value = -1;
  return self->clock && self->times ? ORR_OK : orr->fail(context, "%s has no free memory", target->description);
}

void *cuda_allocate(void *instance, size_t bytes) {
  return gpu_allocate(((cuda_device *)instance)->gpu, bytes);
}

void cuda_release(void *instance, void *data) {
  gpu_release(((cuda_device *)instance)->gpu, data);
}

orr_status cuda_clear(void *instance, const orr_array *array) {
  return gpu_clear(((cuda_device *)instance)->gpu, array->data, array->bytes);
}

orr_status cuda_upload(void *instance, const orr_array *array, const void *bytes) {
  return gpu_upload(((cuda_device *)instance)->gpu, array->data, bytes, array->bytes);
}

orr_status cuda_download(void *instance, const orr_array *array, void *bytes) {
  return gpu_download(((cuda_device *)instance)->gpu, bytes, array->data, array->bytes);
}

/* Graphs begin at multiples of their length, so that a few of them serve however a run is cut up. */
static int graph_length(int64_t step, int steps_left) {
  static const int lengths[] = {MAX_GRAPH_STEPS, 10};
  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++)
    if (step % lengths[k] == 0 && steps_left >= lengths[k]) return lengths[k];
  return 1;
}

orr_status cuda_run(void *instance, int64_t first_step, const orr_plan *const *plans, int count) {
  cuda_device *self = instance;
  const compiled_plan *compiled[ORR_EPOCH];
  ORR_TRY(compile_plans(self, plans, count, compiled));
  if (self->clock_value != first_step) ORR_TRY(gpu_upload(self->gpu, self->clock, &first_step, sizeof first_step));
  const bool advances = count > 1; /* a lone step is most often followed by another at the same time */
  self->clock_value = first_step + (advances ? count : 0);
  for (int done = 0, length; done < count; done += length) {
    const recorded_graph *graph;
    length = graph_length(first_step + done, count - done);
    ORR_TRY(find_graph(self, compiled + done, length, advances, &graph));
    if (self->setting.timed) ORR_TRY(gpu_clear(self->gpu, self->times, TIME_BYTES));
    ORR_TRY(gpu_launch(self->gpu, graph->graph));
    if (self->setting.timed && profile_counts(count)) ORR_TRY(collect_times(self, graph, first_step + done));
  }
  return ORR_OK;
}

void cuda_forget(void *instance) {
  forget_graphs(instance);
  forget_plans(instance);
}

void cuda_destroy(void *instance) {
  cuda_device *self = instance;
  if (!self->gpu) return;
  if (self->timing) print_times(self);
  if (self->clock) gpu_release(self->gpu, self->clock);
  if (self->times) gpu_release(self->gpu, self->times);
  gpu_close(self->gpu);
}
