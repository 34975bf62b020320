/* nodes.c: turns a launch into what the driver runs. */
#include "device.h"

#include <string.h>

gpu_node kernel_node_of(const compiled_plan *compiled, int launch) {
  const kernel_source *source = &compiled->sources[launch];
  return (gpu_node){compiled->kernels[launch]->program.kernel,
                    .blocks = source->blocks,
                    .threads = source->threads,
                    .shared_bytes = source->shared_bytes,
                    .parameter_bytes = (size_t)compiled->kernels[launch]->capacity * source->parameter_bytes,
                    .urgent = compiled->plan->launches[launch].ops->call.urgent,
                    .fills_gaps = compiled->plan->launches[launch].shape == ORR_ITEM_SHAPE,
                    .starts_early = true};
}

void fill_parameters(const cuda_device *self, const kernel_source *source, int32_t since_clock, int timed_as,
                     kernel_parameters *parameters) {
  memcpy(parameters, &source->parameters, source->parameter_bytes);
  parameters->clock = self->clock, parameters->since_clock = since_clock;
  parameters->times = self->times ? self->times + 2L * timed_as : NULL;
}

gpu_node fft_node_of(const cuda_device *self, const orr_bound_op *op) {
  const orr_fft *fft = &op->fft;
  return (gpu_node){.urgent = op->call.urgent,
                    .fft = {{fft->size[0], fft->size[1], fft->size[2]},
                            fft->forward,
                            self->setting.is_double,
                            fft->values ? fft->values->data : NULL,
                            fft->spectrum->data,
                            fft->axes}};
}

gpu_node copy_node_of(const orr_copy *copy) {
  return (gpu_node){.copy = {copy->to->data, copy->from->data,
                             copy->length ? copy->length(copy->user, copy->is_received) : copy->from->bytes}};
}
