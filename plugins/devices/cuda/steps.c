/* steps.c: steps run as graphs of up to 50, with no host in between. Replicas whose kernels agree share them. */
#include "../profile.h"
#include "device.h"

#include <string.h>
#include <xxhash.h>

enum { LEAST_SIGHTINGS = 6 };
/* More lanes are a little faster still, but their graphs take seconds to record. */
enum { MOST_LANES = 4, LEAST_LANE_ATOMS = 16000, LEAST_LANE_REPLICAS = 2 };

int lanes_of_batch(const cuda_device *self) {
  const int64_t replicas = orr->target(self->context)->replicas,
                atoms = replicas * orr->system(self->context)->atom_count;
  int lanes = MOST_LANES;
  while (lanes > 1 && (replicas < (int64_t)lanes * LEAST_LANE_REPLICAS || atoms < (int64_t)lanes * LEAST_LANE_ATOMS))
    lanes--;
  return lanes;
}

/* Graphs begin at multiples of their length, so that a few of them serve however a run is cut up. */
static int graph_length(int64_t step, int steps_left) {
  static const int lengths[] = {MAX_GRAPH_STEPS, 10};
  for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++)
    if (step % lengths[k] == 0 && steps_left >= lengths[k]) return lengths[k];
  return 1;
}

/* A batch's long graph takes as long to record as it saves in many runs, so it must prove that it recurs. */
static bool is_worth_recording(cuda_device *self, graph_request request) {
  if (request.count == 1 || (request.lane_count == 1 && request.lanes->replicas == 1)) return true;
  const uint64_t key = graph_key(request);
  if (graph_of(self, key)) return true;
  sighting *seen = &self->sightings[key % SIGHTINGS];
  if (seen->key != key) *seen = (sighting){key, 0};
  return ++seen->count >= LEAST_SIGHTINGS;
}

/* `self` is the first replica's device. */
static orr_status start_steps(cuda_device *self, int64_t first_step, const shared_steps *lanes, int lane_count) {
  const int count = lanes->count;
  ORR_TRY(choose_kernels(self, lanes, lane_count));
  if (self->clock_value != first_step) ORR_TRY(gpu_upload(self->gpu, self->clock, &first_step, sizeof first_step));
  /* A lone step is most often followed by another at the same time. */
  graph_request request = {lanes, lane_count, .advances = count > 1};
  self->clock_value = first_step + (request.advances ? count : 0);
  for (int singles_end = 0; request.first < count; request.first += request.count) {
    const int64_t step = first_step + request.first;
    request.count = request.first < singles_end ? 1 : graph_length(step, count - request.first);
    if (!is_worth_recording(self, request)) singles_end = request.first + request.count, request.count = 1;
    const recorded_graph *graph;
    ORR_TRY(find_graph(self, request, &graph));
    if (self->setting.timed) ORR_TRY(gpu_clear(self->gpu, self->times, TIME_BYTES));
    ORR_TRY(gpu_launch(self->gpu, graph->graph));
    if (self->setting.timed && lanes->plans[0]->plan->is_dynamics)
      ORR_TRY(collect_times(self, graph->steps, graph->step_count, step));
  }
  return ORR_OK;
}

orr_status cuda_run(void *instance, int64_t first_step, const orr_plan *const *plans, int count) {
  compiled_plan *compiled[ORR_EPOCH];
  ORR_TRY(compile_plans(instance, plans, count, compiled));
  if (plans[0]->is_halted) return run_divided(instance, first_step, compiled, count);
  return start_steps(instance, first_step, &(shared_steps){compiled, 1, count}, 1);
}

typedef struct {
  cuda_device *device;
  compiled_plan **plans;
  uint64_t identity; /* of all its steps */
  int most_replicas;
  bool has_lane;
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
  return gpu_wait(each->device->gpu); /* its steps run in the first one's stream */
}

/* Takes the first member, and those like it at every `stride`th place. Their plans go to `room`. */
static shared_steps form_lane(member *first, int rest, int stride, int count, compiled_plan **room) {
  shared_steps lane = {room, 0, count};
  for (int k = 0; k < rest && lane.replicas < first->most_replicas; k += stride) {
    member *each = first + k;
    if (each->has_lane || each->identity != first->identity) continue;
    memcpy((void *)(room + (ptrdiff_t)lane.replicas++ * count), (void *)each->plans,
           (size_t)count * sizeof(compiled_plan *));
    each->has_lane = true;
  }
  return lane;
}

static bool have_same_kernels(shared_steps a, shared_steps b) {
  bool same = (a.replicas > 1) == (b.replicas > 1);
  for (int step = 0; same && step < a.count; step++) same = a.plans[step]->identity == b.plans[step]->identity;
  return same;
}

/* Only lanes with the same kernels share a graph. With others among them, as after one replica's fault, driver 580
 * hangs in cuGraphInstantiate or cuStreamSynchronize with the GPU idle, or fails the launch. It reorders `lanes`. */
static orr_status start_lanes(cuda_device *self, int64_t first_step, shared_steps *lanes, int lane_count) {
  for (int first = 0, end; first < lane_count; first = end) {
    end = first + 1;
    for (int k = end; k < lane_count && end - first < lanes_of_batch(self); k++) {
      const shared_steps lane = lanes[k];
      if (have_same_kernels(lanes[first], lane)) lanes[k] = lanes[end], lanes[end++] = lane;
    }
    ORR_TRY(start_steps(self, first_step, lanes + first, end - first));
  }
  return ORR_OK;
}

orr_status cuda_run_together(void *const *instances, int members, int64_t first_step, const orr_plan *const *plans,
                             int count) {
  cuda_device *self = instances[0];
  const size_t total = (size_t)members * (size_t)count;
  compiled_plan **compiled = (compiled_plan **)orr->allocate(self->context, 2 * total, sizeof(compiled_plan *));
  member *all = orr->allocate(self->context, (size_t)members, sizeof *all);
  shared_steps *lanes = orr->allocate(self->context, (size_t)members, sizeof *lanes);
  orr_status status = ORR_OK;
  for (ptrdiff_t k = 0; k < members && status == ORR_OK; k++) {
    all[k] = (member){.device = instances[k], .plans = compiled + k * count};
    status = enrol(all + k, plans + k * count, count);
  }
  int lane_count = 0;
  for (int k = 0, placed = 0; k < members && status == ORR_OK; k++) {
    if (all[k].has_lane) continue;
    lanes[lane_count] =
        form_lane(all + k, members - k, lanes_of_batch(self), count, compiled + total + (ptrdiff_t)placed * count);
    placed += lanes[lane_count++].replicas;
  }
  if (status == ORR_OK) status = start_lanes(self, first_step, lanes, lane_count);
  for (int k = 0; k < members && status == ORR_OK; k++) status = gpu_fetch_ahead(self->gpu, all[k].device->gpu);
  if (status == ORR_OK) status = gpu_wait(self->gpu);
  orr->release(self->context, (void *)compiled);
  orr->release(self->context, all);
  orr->release(self->context, lanes);
  return status;
}
