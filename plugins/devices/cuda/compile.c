/* compile.c: turns plans into graph nodes, compiling each distinct kernel once. */
#include "device.h"

#include <stdlib.h>
#include <string.h>

typedef struct known_kernel {
  gpu_program program;
  struct known_kernel *next;
} known_kernel;

static const char clock_source[] =
    "struct parameters { long long *clock, steps; };\n"
    "extern \"C\" __global__ void advance_clock(const parameters p) { *p.clock += p.steps; }\n";

static const char *keep_text(orr_context *context, const char *text) {
  return memcpy(orr->allocate(context, strlen(text) + 1, 1), text, strlen(text) + 1);
}

static const gpu_program *know_kernel(cuda_device *self, const char *name, const char *text) {
  for (const known_kernel *known = self->kernels; known; known = known->next)
    if (!strcmp(known->program.name, name) && !strcmp(known->program.source, text)) return &known->program;
  known_kernel *known = orr->allocate(self->context, 1, sizeof *known);
  *known = (known_kernel){{keep_text(self->context, name), keep_text(self->context, text), NULL}, self->kernels};
  self->kernels = known;
  return &known->program;
}

/* New kernels stand at the head of the list. */
static orr_status compile_new_kernels(cuda_device *self) {
  int count = 0;
  for (const known_kernel *known = self->kernels; known && !known->program.kernel; known = known->next) count++;
  if (!count) return ORR_OK;
  gpu_program *programs = orr->allocate(self->context, (size_t)count, sizeof *programs);
  known_kernel *known = self->kernels;
  for (int k = 0; k < count; k++, known = known->next) programs[k] = known->program;
  const orr_status status = gpu_compile(self->gpu, programs, count);
  known = self->kernels;
  for (int k = 0; k < count; k++, known = known->next) known->program.kernel = programs[k].kernel;
  orr->release(self->context, programs);
  return status;
}

static orr_status write_plan(cuda_device *self, const orr_plan *plan) {
  compiled_plan *compiled = orr->allocate(self->context, 1, sizeof *compiled);
  compiled->plan = plan;
  compiled->sources = orr->allocate(self->context, (size_t)plan->launch_count, sizeof *compiled->sources);
  compiled->next = self->plans;
  self->plans = compiled;
  for (int k = 0; k < plan->launch_count; k++) {
    const orr_launch *launch = &plan->launches[k];
    kernel_source *source = &compiled->sources[k];
    if (launch->shape == ORR_FFT_SHAPE) continue;
    if (!write_kernel(launch, self->setting, source))
      return orr->fail(self->context, "kernel %s has more parameters than a GPU takes", source->name);
    know_kernel(self, source->name, source->text);
  }
  return ORR_OK;
}

static void make_nodes(cuda_device *self, compiled_plan *compiled) {
  for (int k = 0; k < compiled->plan->launch_count; k++) {
    const orr_bound_op *op = compiled->plan->launches[k].ops;
    kernel_source *source = &compiled->sources[k];
    gpu_node *node = &compiled->nodes[k];
    node->urgent = op->call.urgent;
    if (!op->op) {
      memcpy(node->fft.size, op->fft.size, sizeof node->fft.size);
      node->fft.forward = op->fft.forward, node->fft.is_double = self->setting.is_double;
      node->fft.values = op->fft.values->data, node->fft.spectrum = op->fft.spectrum->data;
      continue;
    }
    node->kernel = know_kernel(self, source->name, source->text)->kernel;
    node->blocks = source->blocks, node->threads = source->threads, node->shared_bytes = source->shared_bytes;
    node->parameter_bytes = source->parameter_bytes;
    node->starts_early = true;
    free(source->text);
    source->text = NULL;
  }
}

static const compiled_plan *find_plan(const cuda_device *self, const orr_plan *plan) {
  const compiled_plan *compiled = self->plans;
  while (compiled && compiled->plan != plan) compiled = compiled->next;
  return compiled;
}

orr_status compile_plans(cuda_device *self, const orr_plan *const *plans, int count, const compiled_plan **compiled) {
  const compiled_plan *known = self->plans;
  const int largest_group = (int)orr->number(self->context, "largest_group", 1);
  self->setting.group_size = largest_group > 4 ? largest_group : 4;
  for (int k = 0; k < count; k++) {
    if (!find_plan(self, plans[k])) ORR_TRY(write_plan(self, plans[k]));
    compiled[k] = find_plan(self, plans[k]);
  }
  if (self->plans == known) return ORR_OK;
  const gpu_program *clock = know_kernel(self, "advance_clock", clock_source);
  ORR_TRY(compile_new_kernels(self));
  self->advance_clock = clock->kernel;
  for (compiled_plan *fresh = self->plans; fresh != known; fresh = fresh->next) make_nodes(self, fresh);
  return ORR_OK;
}

void forget_plans(cuda_device *self) {
  while (self->plans) {
    compiled_plan *compiled = self->plans;
    self->plans = compiled->next;
    for (int k = 0; k < compiled->plan->launch_count; k++) free(compiled->sources[k].text);
    orr->release(self->context, compiled->sources);
    orr->release(self->context, compiled);
  }
}
