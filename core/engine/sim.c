/* sim.c: a simulation's plugin instances and their life cycle. */
#include "domains/domains.h"

#include <stdlib.h>

/* The core takes part as an instance of no kind, so that it can own arrays and emit operations. */
static const orr_plugin core_plugin = {.kind = (orr_kind)(ORR_OUTPUT + 1), .name = "core"};

orr_sim *sim_create(const sim_services *services) {
  orr_sim *sim = calloc(1, sizeof *sim);
  if (!sim) abort();
  sim->services = *services;
  sim->target.threads = sim->target.replicas = 1;
  sim->lookahead = FIRST_LOOKAHEAD;
  sim_add(sim, &(orr_entry){.plugin = &core_plugin, .module = &orr_this_module}, NULL);
  return sim;
}

void sim_destroy(orr_sim *sim) {
  if (!sim) return;
  leave_device(sim);
  drop_plans(sim);
  release_arrays(sim);
  for (int k = sim->instance_count - 1; k >= 0; k--)
    if (sim->by_kind[k]->plugin->destroy) sim->by_kind[k]->plugin->destroy(sim->by_kind[k]->self);
  release_all_memory(sim);
  free(sim);
}

orr_context *sim_context(orr_sim *sim) {
  return sim->by_number[0];
}

orr_context *sim_add(orr_sim *sim, const orr_entry *entry, const void *origin) {
  orr_context made = {sim, entry->plugin, entry->module, .origin = origin, .number = sim->instance_count};
  orr_context *instance = host_allocate(&made, 1, sizeof *instance);
  *instance = made;
  instance->self = host_allocate(instance, 1, entry->plugin->size);
  if (sim->instance_count == MAX_INSTANCES) {
    host_reject(instance, "", "a run can have at most %d plugin instances", MAX_INSTANCES - 1);
    return instance;
  }
  int place = sim->instance_count++;
  sim->by_number[place] = instance;
  for (; place > 0 && sim->by_kind[place - 1]->plugin->kind > entry->plugin->kind; place--)
    sim->by_kind[place] = sim->by_kind[place - 1];
  sim->by_kind[place] = instance;
  return instance;
}

void *sim_self(orr_context *instance) {
  return instance->self;
}

unsigned sim_output_wants(const orr_context *instance) {
  const orr_output *output = instance->plugin->interface;
  return output->wants | (output->also_wants ? output->also_wants(instance->self) : 0);
}

const orr_plugin *sim_plugin(const orr_sim *sim, int index) {
  return index < sim->instance_count ? sim->by_kind[index]->plugin : NULL;
}

orr_context *instance_of_kind(const orr_sim *sim, orr_kind kind) {
  for (int k = 0; k < sim->instance_count; k++)
    if (sim->by_kind[k]->plugin->kind == kind) return sim->by_kind[k];
  return NULL;
}

orr_status after_callback(orr_context *instance, orr_status returned) {
  if (returned != ORR_OK) host_fail(instance, "plugin %s failed without giving a reason", instance->plugin->name);
  return instance->sim->status;
}

orr_status sim_read(orr_context *format, const char *path) {
  const orr_format *reader = format->plugin->interface;
  ORR_TRY(format->sim->status);
  return after_callback(format, reader->read(format->self, format, path, &format->sim->system));
}

static orr_status check_system(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  const orr_system *system = &sim->system;
  if (system->atom_count < 1 || !system->position || !system->mass)
    return host_reject(core, "system.topology", "the system has no atoms");
  ORR_TRY(check_masses(sim));
  return settle_box(sim);
}

orr_status sim_prepare(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  ORR_TRY(sim->status);
  ORR_TRY(check_system(sim));
  for (int k = 0; k < sim->instance_count; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->prepare)
      ORR_TRY(after_callback(instance, instance->plugin->prepare(instance->self, instance)));
    if (instance->plugin->kind == ORR_TRANSFORM) ORR_TRY(settle_box(sim));
  }
  orr_publish(core, "atom_count", sim->system.atom_count);
  if (!sim->group_starts) host_set_groups(core, 0, NULL, NULL);
  for (int k = 0; k < sim->instance_count; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->verify) ORR_TRY(after_callback(instance, instance->plugin->verify(instance->self, instance)));
  }
  for (const orr_table *table = sim->system.tables; table; table = table->next)
    if (!table->claimed)
      return host_reject(core, "system.topology", "no plugin in this run handles interactions of the form \"%s\"",
                         table->form);
  return check_divisible(sim);
}

orr_status sim_setup(orr_sim *sim, const sim_options *options) {
  ORR_TRY(sim->status);
  orr_context *device = instance_of_kind(sim, ORR_DEVICE);
  if (!device) return host_fail(sim_context(sim), "the simulation has no device");
  sim->target = (orr_target){
      .is_double = options->is_double, .is_profiled = options->is_profiled, .threads = options->threads, .replicas = 1};
  sim->fused = options->fused;
  const orr_device *functions = device->plugin->interface;
  ORR_TRY(after_callback(device, functions->open(device->self, device, &sim->target)));
  sim->device = functions;
  sim->device_self = device->self;
  join_device(sim);
  divide_atoms(sim, options);
  ORR_TRY(sim->status);
  create_state(sim);
  ORR_TRY(begin_from(sim, options));
  keep_cuts(sim);
  sim->is_setting_up = true;
  for (int k = 0; k < sim->instance_count && sim->status == ORR_OK; k++) {
    orr_context *instance = sim->by_kind[k];
    if (instance->plugin->setup) after_callback(instance, instance->plugin->setup(instance->self, instance));
  }
  if (options->resumes && !options->forgotten_kinds) resume_in_batch(sim);
  sim->resumed_from = NULL;
  sim->is_setting_up = false;
  return check_room(sim);
}
