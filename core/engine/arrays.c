/* arrays.c: named arrays on the device, and their copies to and from the host's types. */
#include "domains/domains.h"

#include <string.h>

#include <orrery/kernel/sum.h>

/* Whether the device's word is half as wide as the host's. */
static bool is_narrow(const orr_sim *sim, orr_word word) {
  return (word == ORR_REAL || word == ORR_FIXED) && !sim->target.is_double;
}

size_t word_bytes(const orr_sim *sim, orr_word word) {
  return word == ORR_INT32 || is_narrow(sim, word) ? 4 : 8;
}

static owned_array *own_array(orr_context *context, const char *name) {
  owned_array **link = &context->sim->arrays;
  while (*link && ((*link)->owner != context || strcmp((*link)->public.name, name) != 0)) link = &(*link)->next;
  if (!*link) {
    *link = host_allocate(context, 1, sizeof **link);
    (*link)->public.name = copy_text(context, name);
    (*link)->owner = context;
  }
  return *link;
}

static void release_array(const orr_sim *sim, const owned_array *array) {
  if (array->public.data)
    (array->is_shared ? sim->device->release_shared : sim->device->release)(sim->device_self, array->public.data);
}

orr_array *make_array(orr_context *context, const char *name, orr_word word, size_t count, bool is_shared) {
  orr_sim *sim = context->sim;
  owned_array *owned = own_array(context, name);
  orr_array *array = &owned->public;
  if (!sim->device) host_fail(context, "%s makes the array %s before the device is open", context->plugin->name, name);
  if (!sim->device || unpark(sim) != ORR_OK) return array;
  release_array(sim, owned);
  owned->is_shared = is_shared, owned->by_atom = (orr_atom_layout){0}, owned->whole = owned->in_transit = NULL;
  *array = (orr_array){array->name, NULL, count, count * word_bytes(sim, word), .word = word};
  array->data = is_shared ? sim->device->allocate_shared(sim->device_self, array->bytes ?: 64)
                          : allocate_on_device(sim, array->bytes);
  array->message = array->data;
  if (!array->data && sim->is_setting_up)
    sim->lacks_room = true;
  else if (!array->data)
    host_fail(context, "%s has no room for %.3g GB more (the array %s of %s)", sim->target.description,
              1e-9 * (double)array->bytes, name, context->plugin->name);
  else if (count)
    sim->device->clear(sim->device_self, array);
  sim->plans_are_stale = true;
  return array;
}

orr_array *host_array(orr_context *context, const char *name, orr_word word, size_t count) {
  return make_array(context, name, word, count, false);
}

orr_array *host_own_sums(orr_context *context, const char *name, size_t count) {
  orr_array *array = host_array(context, name, ORR_INT64, 2 * count);
  ((owned_array *)array)->is_sums = true;
  return array;
}

orr_array *host_sums(orr_context *context, const char *name, size_t count) {
  orr_array *array = host_own_sums(context, name, count);
  ((owned_array *)array)->is_totalled = context->sim->division;
  return array;
}

orr_array *host_find_array(orr_context *context, const char *name) {
  orr_array *found = NULL;
  for (owned_array *array = context->sim->arrays; array; array = array->next)
    if ((!found || array->owner == context) && !strcmp(array->public.name, name)) found = &array->public;
  return found;
}

void upload_part(orr_sim *sim, const orr_array *array, const void *bytes) {
  sim->knowledge = UNMEASURED;
  unpark(sim);
  if (sim->status == ORR_OK && array->data && array->bytes) sim->device->upload(sim->device_self, array, bytes);
}

void download_part(orr_sim *sim, const orr_array *array, void *bytes) {
  unpark(sim);
  if (sim->status == ORR_OK && array->data && array->bytes) sim->device->download(sim->device_self, array, bytes);
  if ((sim->status != ORR_OK || !array->data) && array->bytes) memset(bytes, 0, array->bytes);
}

size_t whole_count(const orr_sim *sim, const orr_array *array) {
  const owned_array *owned = (const owned_array *)array;
  if (!is_by_own_atoms(sim, array)) return (owned->whole ?: array)->count;
  return (size_t)sim->system.atom_count * (size_t)owned->by_atom.width * (size_t)owned->by_atom.planes;
}

size_t whole_bytes(const orr_sim *sim, const orr_array *array) {
  return whole_count(sim, array) * word_bytes(sim, array->word);
}

void upload_bytes(orr_sim *sim, const orr_array *array, const void *bytes) {
  const orr_array *whole = ((const owned_array *)array)->whole;
  sim->needs_refresh |= whole != NULL;
  if (is_by_own_atoms(sim, array))
    upload_own_atoms(sim, array, bytes);
  else
    upload_part(sim, whole ?: array, bytes);
}

void download_bytes(orr_sim *sim, const orr_array *array, void *bytes) {
  const owned_array *owned = (const owned_array *)array;
  if (!is_by_own_atoms(sim, array)) {
    download_part(sim, owned->whole ?: array, bytes);
    return;
  }
  for (int plane = 0; plane < owned->by_atom.planes; plane++)
    collect_atoms(sim, array, plane, all_atoms(sim),
                  (char *)bytes + (size_t)plane * (size_t)sim->system.atom_count * bytes_per_atom(sim, owned));
}

void host_write(orr_context *context, orr_array *array, const void *values) {
  if (!is_narrow(context->sim, array->word)) {
    upload_bytes(context->sim, array, values);
    return;
  }
  const size_t count = whole_count(context->sim, array);
  void *narrow = host_allocate(context, count, sizeof(int32_t));
  for (size_t k = 0; k < count; k++)
    if (array->word == ORR_REAL)
      ((float *)narrow)[k] = (float)((const double *)values)[k];
    else
      ((int32_t *)narrow)[k] = (int32_t)((const int64_t *)values)[k];
  upload_bytes(context->sim, array, narrow);
  host_release(context, narrow);
}

void host_read(orr_context *context, const orr_array *array, void *values) {
  if (is_by_own_atoms(context->sim, array)) check_all_ranks_ask(context);
  const bool is_sums = ((const owned_array *)array)->is_sums;
  if (!is_sums && !is_narrow(context->sim, array->word)) {
    download_bytes(context->sim, array, values);
    return;
  }
  const size_t count = whole_count(context->sim, array);
  void *stored = host_allocate(context, whole_bytes(context->sim, array), 1);
  download_bytes(context->sim, array, stored);
  for (size_t k = 0; k < (is_sums ? count / 2 : count); k++)
    if (is_sums)
      ((double *)values)[k] = orr_sum_value(((const orr_sum *)stored)[k]);
    else if (array->word == ORR_REAL)
      ((double *)values)[k] = ((const float *)stored)[k];
    else
      ((int64_t *)values)[k] = ((const int32_t *)stored)[k];
  host_release(context, stored);
}

void clear_accumulators(orr_sim *sim) {
  unpark(sim);
  for (const owned_array *array = sim->arrays; array && sim->status == ORR_OK; array = array->next)
    if (array->accumulates && array->public.count) sim->device->clear(sim->device_self, &array->public);
}

orr_status check_room(orr_sim *sim) {
  if (!sim->lacks_room) return sim->status;
  double needed = 0;
  for (const owned_array *array = sim->arrays; array; array = array->next) needed += (double)array->public.bytes;
  return host_reject(sim_context(sim), NULL, "these %d atoms need %.3g GB of the device's memory, and %s has less free",
                     sim->system.atom_count, 1e-9 * needed, sim->target.description);
}

void release_arrays(orr_sim *sim) {
  for (const owned_array *array = sim->arrays; array; array = array->next) release_array(sim, array);
}
