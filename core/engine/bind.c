/* bind.c: finds the compiled operation for a call, and fills in its fields by name. */
#include "engine.h"

#include <string.h>

static const orr_module *module_of(orr_context *context, const orr_plugin *plugin) {
  if (!plugin) return context->module;
  const sim_services *services = &context->sim->services;
  const orr_entry *entry = services->find_plugin(services->user, plugin->name);
  return entry ? entry->module : NULL;
}

static const orr_op *best_variant(const orr_module *module, const char *name, bool is_double, orr_isa limit) {
  const orr_op *best = NULL;
  if (!module) return NULL;
  for (const orr_op *const *op = module->ops_begin; op != module->ops_end; op++)
    if ((*op)->is_double == is_double && (*op)->isa <= limit && !strcmp((*op)->name, name) &&
        (!best || (*op)->isa > best->isa))
      best = *op;
  return best;
}

const orr_op *host_find_op(orr_context *context, const orr_plugin *plugin, const char *name) {
  return best_variant(module_of(context, plugin), name, true, ORR_ISA_BASE);
}

static const orr_binding *find_binding(const orr_call *call, const char *name) {
  for (const orr_binding *binding = call->with; binding && binding->name; binding++)
    if (!strcmp(binding->name, name)) return binding;
  return NULL;
}

static void store_numbers(const orr_op *op, const orr_field *field, const double *values, int count, void *member) {
  const bool is_float = field->word == ORR_REAL && !op->is_double;
  const int room = (int)field->size / (is_float || field->word == ORR_INT32 ? 4 : 8);
  for (int k = 0; k < SMALLER(count, room); k++)
    if (is_float)
      ((float *)member)[k] = (float)values[k];
    else if (field->word == ORR_INT32)
      ((int32_t *)member)[k] = (int32_t)values[k];
    else if (field->word == ORR_INT64)
      ((int64_t *)member)[k] = (int64_t)values[k];
    else
      ((double *)member)[k] = values[k];
}

static bool bind_number(orr_context *caller, const orr_binding *binding, unsigned flags, const orr_op *op,
                        const orr_field *field, void *member) {
  double given;
  const double *values = &given;
  int count = 1;
  if (binding)
    given = binding->number;
  else if (!strcmp(field->name, "wants_energy"))
    given = (flags & ORR_ENERGY) != 0;
  else if (!strcmp(field->name, "wants_virial"))
    given = (flags & ORR_VIRIAL) != 0;
  else
    values = find_numbers(caller, field->name, &count);
  if (values) store_numbers(op, field, values, count, member);
  return values != NULL;
}

static orr_array *bind_array(orr_context *caller, const orr_binding *binding, const orr_field *field, void *member) {
  orr_array *array = binding ? binding->array : host_find_array(caller, field->name);
  if (!array) return NULL;
  memcpy(member, &array->data, sizeof array->data);
  if (field->role == ORR_ADDS || field->role == ORR_SHARES) ((owned_array *)array)->accumulates = true;
  return array;
}

bool bind_call(orr_context *caller, const orr_call *call, unsigned flags, orr_bound_op *bound) {
  orr_sim *sim = caller->sim;
  const char *plugin = call->plugin ? call->plugin->name : caller->plugin->name;
  const orr_module *module = call->module ? call->module : module_of(caller, call->plugin);
  const orr_op *op = best_variant(module, call->op, sim->target.is_double, sim->target.isa);
  if (!op) {
    host_fail(caller, "plugin %s has no operation %s", plugin, call->op);
    return false;
  }
  *bound = (orr_bound_op){.op = op, .module = module, .plugin = plugin, .call = *call};
  bound->call.op = op->name;
  bound->call.with = NULL;
  if (op->shape == ORR_GROUP_SHAPE) bound->call.count = sim->groups.count, bound->call.live = sim->groups.live;
  if (op->shape == ORR_SCALAR_SHAPE) bound->call.count = 1;
  bound->arguments = host_allocate(caller, 1, op->arguments_size);
  *(orr_launch_state *)bound->arguments =
      (orr_launch_state){.status = sim->run_status->data, .count = bound->call.count, .owner = caller->number};

  for (int k = 0; op->fields[k].name; k++) {
    const orr_field *field = &op->fields[k];
    const orr_binding *binding = find_binding(call, field->name);
    void *member = (char *)bound->arguments + field->offset;
    const bool is_array = field->role < ORR_CONSTANT;
    if (k == ORR_MAX_FIELDS)
      host_fail(caller, "operation %s of %s has more than %d fields", op->name, plugin, k);
    else if (is_array ? !(bound->arrays[k] = bind_array(caller, binding, field, member))
                      : !bind_number(caller, binding, flags, op, field, member))
      host_fail(caller, "operation %s of %s needs the %s \"%s\", which no plugin provides", op->name, plugin,
                is_array ? "array" : "number", field->name);
    if (sim->status != ORR_OK) return false;
  }
  return true;
}
