/* plugin.c: the CPU device. Arrays are host memory, and a run has ended when its call returns. */
#include "buffer.h"
#include "processor.h"
#include "team.h"

#include <omp.h>
#include <orrery/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  orr_context *context;
  int threads; /* of the team */
  bool is_double;
  cpu_team *team;
  cpu_fft *ffts;
  step_profile *profile; /* or NULL */
} cpu_device;

static const char *const isa_names[] = {[ORR_ISA_BASE] = "base", [ORR_ISA_AVX2] = "avx2", [ORR_ISA_AVX512] = "avx512"};

static bool present(void) {
  return true;
}

/* The best that the processor has, that was built (a bit each in BUILT_ISAS) and that ORRERY_ISA allows. */
static orr_status choose_isa(orr_context *context, orr_isa *chosen) {
  const char *cap = getenv("ORRERY_ISA");
  int isa = ORR_ISA_AVX512;
  while (cap && *cap && isa >= 0 && strcmp(cap, isa_names[isa]) != 0) isa--;
  if (isa < 0) return orr->reject(context, NULL, "ORRERY_ISA is \"%s\"; it must be base, avx2 or avx512", cap);
  while (isa > ORR_ISA_BASE && (isa > (int)processor_isa() || !(BUILT_ISAS >> isa & 1))) isa--;
  *chosen = (orr_isa)isa;
  return ORR_OK;
}

static orr_status open_device(void *self, orr_context *context, orr_target *target) {
  cpu_device *device = self;
  ORR_TRY(choose_isa(context, &target->isa));
  device->context = context;
  device->is_double = target->is_double;
  if (target->is_profiled) device->profile = orr->allocate(context, 1, sizeof *device->profile);
  target->is_gpu = false;
  snprintf(target->description, sizeof target->description, "CPU, %d thread%s, %s instructions", target->threads,
           target->threads == 1 ? "" : "s", isa_names[target->isa]);
  return ORR_OK;
}

static void *allocate(void *self, size_t bytes) {
  (void)self;
  cpu_buffer *buffer = buffer_create(bytes);
  return buffer ? memset(buffer->data, 0, buffer->bytes) : NULL;
}

static void release(void *self, void *data) {
  (void)self;
  if (data) buffer_destroy(buffer_of(data));
}

/* The array's memory, with the threads' copies emptied into it. */
static void *settled(const orr_array *array) {
  buffer_merge(buffer_of(array->data));
  return array->data;
}

static orr_status clear(void *self, const orr_array *array) {
  (void)self;
  memset(settled(array), 0, array->bytes);
  return ORR_OK;
}

static orr_status upload(void *self, const orr_array *array, const void *bytes) {
  (void)self;
  if (array->bytes) memcpy(settled(array), bytes, array->bytes);
  return ORR_OK;
}

static orr_status download(void *self, const orr_array *array, void *bytes) {
  (void)self;
  if (array->bytes) memcpy(bytes, settled(array), array->bytes);
  return ORR_OK;
}

static orr_status prepare_op(cpu_device *device, const orr_bound_op *op) {
  if (op->transfer.start) return ORR_OK;
  if (!op->op) {
    if (fft_prepare(&device->ffts, &op->fft, device->is_double)) return ORR_OK;
    const int *size = op->fft.size;
    return orr->fail(device->context, "FFTW cannot plan a %d x %d x %d transform", size[0], size[1], size[2]);
  }
  for (int k = 0; op->op->fields[k].name; k++) {
    const orr_array *array = op->arrays[k];
    if (array && buffer_of(array->data)->copy_count != device->threads - 1) buffer_drop_copies(buffer_of(array->data));
    if (!array || op->op->fields[k].role != ORR_ADDS) continue;
    const bool wide =
        array->word == ORR_FIXED || array->word == ORR_REAL ? device->is_double : array->word != ORR_INT32;
    if (!buffer_make_copies(buffer_of(array->data), device->threads, wide))
      return orr->fail(device->context, "out of memory for %d threads' copies of the array \"%s\"; try fewer threads",
                       device->threads, array->name);
  }
  return ORR_OK;
}

static orr_status prepare_plan(cpu_device *device, const orr_plan *plan) {
  for (const orr_launch *launch = plan->launches; launch < plan->launches + plan->launch_count; launch++)
    for (int k = 0; k < launch->op_count; k++) ORR_TRY(prepare_op(device, launch->ops + k));
  return ORR_OK;
}

/* Replicas share the threads out evenly. */
static orr_status prepare_steps(cpu_device *device, const orr_plan *const *plans, int count) {
  const orr_target *target = orr->target(device->context);
  const int threads = target->threads > target->replicas ? target->threads / target->replicas : 1;
  if (threads != device->threads) {
    team_destroy(device->team);
    device->team = team_create(device->threads = threads);
  }
  if (!device->team) return orr->fail(device->context, "out of memory for %d threads", threads);
  for (int k = 0; k < count; k++)
    if (k == 0 || plans[k] != plans[k - 1]) ORR_TRY(prepare_plan(device, plans[k]));
  return ORR_OK;
}

static void run_prepared(cpu_device *device, int64_t first_step, const orr_plan *const *plans, int count) {
  team_run(device->team,
           &(cpu_steps){first_step, plans, count, device->ffts, plans[0]->is_dynamics ? device->profile : NULL});
}

static orr_status run(void *self, int64_t first_step, const orr_plan *const *plans, int count) {
  ORR_TRY(prepare_steps(self, plans, count));
  run_prepared(self, first_step, plans, count);
  return ORR_OK;
}

static orr_status run_together(void *const *selves, int members, int64_t first_step, const orr_plan *const *plans,
                               int count) {
  for (int k = 0; k < members; k++) ORR_TRY(prepare_steps(selves[k], plans + (ptrdiff_t)k * count, count));
  const cpu_device *first = selves[0];
  /* NOLINTNEXTLINE(*DeadStores): the pragma reads it */
  const int teams = orr->target(first->context)->threads / first->threads;
  omp_set_max_active_levels(2);
#pragma omp parallel for num_threads(teams < members ? teams : members) schedule(dynamic)
  for (int k = 0; k < members; k++) run_prepared(selves[k], first_step, plans + (ptrdiff_t)k * count, count);
  return ORR_OK;
}

static void forget(void *self) {
  cpu_device *device = self;
  fft_destroy(device->ffts);
  device->ffts = NULL;
}

static void destroy(void *self) {
  cpu_device *device = self;
  if (device->profile) profile_print(device->profile, orr->target(device->context)->description);
  forget(self);
  team_destroy(device->team);
}

static const orr_device interface = {.rank = 0,
                                     .present = present,
                                     .open = open_device,
                                     .allocate = allocate,
                                     .release = release,
                                     .clear = clear,
                                     .upload = upload,
                                     .download = download,
                                     .run = run,
                                     .run_together = run_together,
                                     .forget = forget,
                                     .allocate_shared = allocate,
                                     .release_shared = release};

ORR_PLUGIN(.kind = ORR_DEVICE, .name = "cpu", .summary = "Runs on the processor, with threads and vector instructions",
           .size = sizeof(cpu_device), .interface = &interface, .destroy = destroy);
