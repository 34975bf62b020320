/* plugin.c: a device, which holds the arrays and runs the planned steps. This one runs them on one CPU thread, in the
 * order given, and has no Fourier transform. Choose it with --device my-plugin. */
#include <orrery/device.h>
#include <orrery/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ORR_DOUBLE 1 /* the larger groups, so that there is room for either precision */
#include <orrery/kernel/group.h>

typedef struct {
  orr_context *context;
} device;

static bool present(void) {
  return true;
}

static orr_status open_device(void *self, orr_context *context, orr_target *target) {
  ((device *)self)->context = context;
  target->isa = ORR_ISA_BASE;
  snprintf(target->description, sizeof target->description, "my-plugin, one CPU thread");
  return ORR_OK;
}

static void *allocate(void *self, size_t bytes) {
  (void)self;
  return aligned_alloc(64, (bytes + 63) / 64 * 64);
}

static void release(void *self, void *data) {
  (void)self;
  free(data);
}

static orr_status clear(void *self, const orr_array *array) {
  (void)self;
  memset(array->data, 0, array->bytes);
  return ORR_OK;
}

static orr_status upload(void *self, const orr_array *array, const void *bytes) {
  (void)self;
  memcpy(array->data, bytes, array->bytes);
  return ORR_OK;
}

static orr_status download(void *self, const orr_array *array, void *bytes) {
  (void)self;
  memcpy(bytes, array->data, array->bytes);
  return ORR_OK;
}

/* Group operations hand each group from one to the next. Those of other shapes run one after another. */
static void run_launch(const orr_launch *launch, int64_t step) {
  const orr_bound_op *first = launch->ops, *end = first + launch->op_count;
  for (const orr_bound_op *op = first; op < end; op++) ((orr_launch_state *)op->arguments)->step = step;
  if (launch->shape != ORR_GROUP_SHAPE) {
    for (const orr_bound_op *op = first; op < end; op++) op->op->run(op->arguments, 0, op->call.count, NULL);
    return;
  }
  for (int index = 0; index < first->call.count; index++) {
    orr_group group;
    for (const orr_bound_op *op = first; op < end; op++) op->op->run(op->arguments, index, index + 1, &group);
  }
}

static orr_status run(void *self, int64_t first_step, const orr_plan *const *plans, int count) {
  for (int step = 0; step < count; step++)
    for (int k = 0, round = 0; k < plans[step]->launch_count; k++) {
      const orr_launch *launch = &plans[step]->launches[k];
      if (launch->shape == ORR_FFT_SHAPE)
        return orr->reject(((device *)self)->context, NULL, "%s needs a Fourier transform, which my-plugin lacks",
                           launch->ops->plugin);
      if (((const orr_launch_state *)launch->ops->arguments)->status->fault.code)
        return ORR_OK; /* the core's to repair */
      run_launch(launch, first_step + step);
      const orr_call *call = &launch->ops->call;
      if (!call->loop.calls) continue;
      if (++round < call->loop.rounds && !*(const int32_t *)call->loop.until->data)
        k -= call->loop.calls;
      else
        round = 0;
    }
  return ORR_OK;
}

static const orr_device interface = {.rank = -1,
                                     .present = present,
                                     .open = open_device,
                                     .allocate = allocate,
                                     .release = release,
                                     .clear = clear,
                                     .upload = upload,
                                     .download = download,
                                     .run = run};

ORR_PLUGIN(.kind = ORR_DEVICE, .name = "my-plugin", .summary = "Runs on one CPU thread", .size = sizeof(device),
           .interface = &interface);
