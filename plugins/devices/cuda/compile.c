/* compile.c: describes each plan's kernels, and compiles each distinct one once. */
#include "device.h"

#include <limits.h>
#include <orrery/cell.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char clock_source[] =
    "struct parameters { long long *clock, steps; };\n"
    "extern \"C\" __global__ void advance_clock(const parameters p) { *p.clock += p.steps; }\n";

static int replicas_that_fit(const cuda_device *self, const kernel_source *source) {
  return (int)(gpu_parameter_limit(self->gpu) / source->parameter_bytes);
}

static orr_status describe_launch(const cuda_device *self, compiled_plan *compiled, int index) {
  const orr_launch *launch = &compiled->plan->launches[index];
  kernel_source *source = &compiled->sources[index];
  if (has_kernel(launch)) {
    if (!describe_kernel(launch, compiled->setting, source))
      return orr->fail(self->context, "kernel %s has more parameters than a GPU takes", source->name);
    if (replicas_that_fit(self, source) < compiled->most_replicas)
      compiled->most_replicas = replicas_that_fit(self, source);
  }
  const uint64_t traits[] = {compiled->identity, source->identity, XXH3_64bits(&launch->after, sizeof launch->after),
                             (uint64_t)source->shared_bytes, (uint64_t)launch->ops->call.loop.calls};
  compiled->identity = XXH3_64bits(traits, sizeof traits);
  return ORR_OK;
}

static orr_status describe_plan(cuda_device *self, const orr_plan *plan) {
  static uint64_t last_serial;
  const orr_system *system = orr->system(self->context);
  const int largest_group = (int)orr->number(self->context, "largest_group", 1);
  self->setting.group_size = largest_group > 4 ? largest_group : 4;
  self->setting.triclinic = system->periodic && orr_cell_is_skewed(system->box);
  compiled_plan *compiled = orr->allocate(self->context, 1, sizeof *compiled);
  *compiled = (compiled_plan){
      .plan = plan, .serial = ++last_serial, .most_replicas = INT_MAX, .setting = self->setting, .next = self->plans};
  compiled->sources = orr->allocate(self->context, (size_t)plan->launch_count, sizeof *compiled->sources);
  if (plan->is_halted) compiled->layout = lay_out_queues(plan);
  self->plans = compiled;
  for (int k = 0; k < plan->launch_count; k++) ORR_TRY(describe_launch(self, compiled, k));
  return ORR_OK;
}

orr_status compile_plans(cuda_device *self, const orr_plan *const *plans, int count, compiled_plan **compiled) {
  for (int k = 0; k < count; k++) {
    compiled_plan *known = k > 0 && plans[k] == plans[k - 1] ? compiled[k - 1] : self->plans;
    while (known && known->plan != plans[k]) known = known->next;
    if (!known) ORR_TRY(describe_plan(self, plans[k]));
    compiled[k] = known ? known : self->plans;
  }
  return ORR_OK;
}

/* It takes over `text`. */
static const known_kernel *add_kernel(cuda_device *self, uint64_t identity, int capacity, const char *name,
                                      char *text) {
  known_kernel *known = orr->allocate(self->context, 1, sizeof *known + strlen(name) + 1);
  *known = (known_kernel){identity, capacity, {memcpy(known + 1, name, strlen(name) + 1), text, NULL}, self->kernels};
  return self->kernels = known;
}

/* Any part of a lane takes the kernels of the whole, and capacities double, so that few are ever compiled. */
static const known_kernel *know_kernel(cuda_device *self, const compiled_plan *compiled, int launch, int replicas) {
  const kernel_source *source = &compiled->sources[launch];
  int capacity = 1;
  while (replicas > 1 &&
         (capacity < replicas || capacity * lanes_of_batch(self) < orr->target(self->context)->replicas))
    capacity *= 2;
  if (capacity > replicas_that_fit(self, source)) capacity = replicas_that_fit(self, source);
  for (const known_kernel *known = self->kernels; known; known = known->next)
    if (known->identity == source->identity && known->capacity == capacity) return known;
  return add_kernel(self, source->identity, capacity, source->name,
                    write_kernel(&compiled->plan->launches[launch], compiled->setting, capacity));
}

/* New kernels stand at the head of the list, and still have their text. */
static orr_status compile_new_kernels(cuda_device *self) {
  int count = 0;
  for (const known_kernel *known = self->kernels; known && known->program.source; known = known->next) count++;
  if (!count) return ORR_OK;
  gpu_program *programs = orr->allocate(self->context, (size_t)count, sizeof *programs);
  known_kernel *known = self->kernels;
  for (int k = 0; k < count; k++, known = known->next) programs[k] = known->program;
  const orr_status status = gpu_compile(self->gpu, programs, count);
  known = self->kernels;
  for (int k = 0; k < count; k++, known = known->next) {
    free((void *)known->program.source);
    known->program = (gpu_program){known->program.name, NULL, programs[k].kernel};
  }
  orr->release(self->context, programs);
  return status;
}

static void choose_for_plan(cuda_device *self, compiled_plan *compiled, int replicas) {
  if (compiled->kernel_owner == self->serial && compiled->kernel_replicas == replicas) return;
  for (int k = 0; k < compiled->plan->launch_count; k++)
    if (has_kernel(&compiled->plan->launches[k])) compiled->kernels[k] = know_kernel(self, compiled, k, replicas);
  compiled->kernel_owner = self->serial, compiled->kernel_replicas = replicas;
}

orr_status choose_kernels(cuda_device *self, const shared_steps *lanes, int lane_count) {
  if (!self->advance_clock) self->advance_clock = add_kernel(self, 0, 1, "advance_clock", strdup(clock_source));
  for (const shared_steps *lane = lanes; lane < lanes + lane_count; lane++)
    for (int step = 0; step < lane->count; step++) choose_for_plan(self, lane->plans[step], lane->replicas);
  return compile_new_kernels(self);
}

void forget_plans(cuda_device *self) {
  while (self->plans) {
    compiled_plan *compiled = self->plans;
    self->plans = compiled->next;
    orr->release(self->context, compiled->sources);
    orr->release(self->context, compiled);
  }
}
