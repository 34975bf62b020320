/* steps.c: steps run as graphs of up to 50, with no host in between. Replicas whose kernels agree share them. */
#include "../profile.h"
#include "device.h"

#include <string.h>
#include <xxhash.h>

enum { LEAST_SIGHTINGS = 6 };

/* Graphs begin at multiples of their length, so that a few of them serve however a run is cut up. */
static int graph_length(int64_t step, int steps_left) {
  static const int lengths[] = {MAX_GRAPH_STEPS, 10};
  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++)
    if (step % lengths[k] == 0 && steps_left >= lengths[k]) return lengths[k];
  return 1;
}

/* A batch's long graph takes as long to record as it saves in many runs, so it must prove that it recurs. */
static bool is_worth_recording(cuda_device *self, shared_steps steps) {
  if (steps.replicas == 1 || steps.count == 1) return true;
  const uint64_t key = graph_key(steps, true);
  if (graph_of(self, key)) return true;
  sighting *seen = &self->sightings[key % SIGHTINGS];
  if (seen->key != key) *seen = (sighting){key, 0};
  return ++seen->count >= LEAST_SIGHTINGS;
}

/* `self` is the first replica's device. */
static orr_status start_steps(cuda_device *self, int64_t first_step, shared_steps steps) {
  ORR_TRY(choose_kernels(self, steps));
  if (self->clock_value != first_step) ORR_TRY(gpu_upload(self->gpu, self->clock, &first_step, sizeof first_step));
  const bool advances = steps.count > 1; /* a lone step is most often followed by another at the same time */
  self->clock_value = first_step + (advances ? steps.count : 0);
  for (int done = 0, singles_end = 0, length; done < steps.count; done += length) {
    const recorded_graph *graph;
    length = done < singles_end ? 1 : graph_length(first_step + done, steps.count - done);
    if (!is_worth_recording(self, (shared_steps){steps.plans + done, steps.replicas, length, steps.stride}))
      singles_end = done + length, length = 1;
    ORR_TRY(
        find_graph(self, (shared_steps){steps.plans + done, steps.replicas, length, steps.stride}, advances, &graph));
    if (self->setting.timed) ORR_TRY(gpu_clear(self->gpu, self->times, TIME_BYTES));
    ORR_TRY(gpu_launch(self->gpu, graph->graph));
    if (self->setting.timed && profile_counts(steps.count)) ORR_TRY(collect_times(self, graph, first_step + done));
  }
  return ORR_OK;
}

orr_status cuda_run(void *instance, int64_t first_step, const orr_plan *const *plans, int count) {
  compiled_plan *compiled[ORR_EPOCH];
  ORR_TRY(compile_plans(instance, plans, count, compiled));
  return start_steps(instance, first_step, (shared_steps){compiled, 1, count, count});
}

typedef struct {
  cuda_device *device;
  compiled_plan **plans;
  uint64_t identity; /* of all its steps */
  int most_replicas;
  bool has_started;
} member;

static orr_status enrol(member *each, const orr_plan *const *plans, int count) {
  ORR_TRY(compile_plans(each->device, plans, count, each->plans));
  uint64_t identities[ORR_EPOCH];
  each->most_replicas = each->plans[0]->most_replicas;
  for (int k = 0; k < count; k++) {
    identities[k] = each->plans[k]->identity;
    if (each->plans[k]->most_replicas < each->most_replicas) each->most_replicas = each->plans[k]->most_replicas;
  }
  each->identity = XXH3_64bits(identities, (size_t)count * sizeof *identities);
  return gpu_wait(each->device->gpu); /* its steps may run in another's stream */
}

/* Starts the first member with those of its lane that are like it. `room` holds the plans of all. */
static orr_status start_alike(member *first, int rest, int64_t first_step, int count, compiled_plan **room) {
  const int lanes = lane_count(first->device);
  shared_steps steps = {room, 0, count, count};
  for (int k = 0; k < rest && steps.replicas < first->most_replicas; k += lanes) {
    member *each = first + k;
    if (each->has_started || each->identity != first->identity) continue;
    memcpy((void *)(room + (ptrdiff_t)steps.replicas++ * count), (void *)each->plans,
           (size_t)count * sizeof(compiled_plan *));
    each->has_started = true;
  }
  return start_steps(first->device, first_step, steps);
}

orr_status cuda_run_together(void *const *instances, int members, int64_t first_step, const orr_plan *const *plans,
                             int count) {
  orr_context *context = ((cuda_device *)instances[0])->context;
  const size_t total = (size_t)members * (size_t)count;
  compiled_plan **compiled = (compiled_plan **)orr->allocate(context, 2 * total, sizeof(compiled_plan *));
  member *all = orr->allocate(context, (size_t)members, sizeof *all);
  orr_status status = ORR_OK;
  for (ptrdiff_t k = 0; k < members && status == ORR_OK; k++) {
    all[k] = (member){.device = instances[k], .plans = compiled + k * count};
    status = enrol(all + k, plans + k * count, count);
  }
  for (int k = 0; k < members && status == ORR_OK; k++)
    if (!all[k].has_started) status = start_alike(all + k, members - k, first_step, count, compiled + total);
  for (int k = 0; k < members && status == ORR_OK; k++) status = gpu_wait(all[k].device->gpu);
  orr->release(context, (void *)compiled);
  orr->release(context, all);
  return status;
}
