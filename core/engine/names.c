/* names.c: the numbers and extensions that plugins share by name. */
#include "engine.h"

#include <math.h>
#include <string.h>

typedef struct named_value {
  const char *name;
  double *numbers;
  int count;
  const orr_schedule *schedule; /* a plugin's key, which stands for the numbers; or NULL */
  const void *extension;
  struct named_value *next;
} named_value;

static named_value *find(named_value *list, const char *name) {
  while (list && strcmp(list->name, name) != 0) list = list->next;
  return list;
}

static named_value *find_or_add(orr_context *context, named_value **list, const char *name) {
  named_value *value = find(*list, name);
  if (value) return value;
  value = host_allocate(context, 1, sizeof *value);
  *value = (named_value){.name = copy_text(context, name), .next = *list};
  return *list = value;
}

void host_publish(orr_context *context, const char *name, const double *values, int count) {
  named_value *value = find_or_add(context, &context->sim->numbers, name);
  const size_t bytes = (size_t)count * sizeof *values;
  if (!value->schedule && value->numbers && value->count == count && (!count || !memcmp(value->numbers, values, bytes)))
    return;
  host_release(context, value->numbers);
  value->numbers = host_allocate(context, (size_t)count + 1, sizeof *values);
  value->count = count, value->schedule = NULL;
  if (count) memcpy(value->numbers, values, bytes);
  context->sim->plans_are_stale = true;
}

void host_publish_schedule(orr_context *context, const char *name, const orr_schedule *key) {
  find_or_add(context, &context->sim->numbers, name)->schedule = key;
  context->sim->plans_are_stale = true;
}

const double *find_numbers(orr_context *reader, const char *name, int *count) {
  const named_value *value = find(reader->sim->numbers, name);
  *count = !value ? 0 : value->schedule ? 1 : value->count;
  if (!value || !value->schedule) return value ? value->numbers : NULL;
  reader->must_consent = true;
  return &value->schedule->from;
}

double host_number(orr_context *context, const char *name, double fallback) {
  int count;
  const double *numbers = find_numbers(context, name, &count);
  return numbers ? numbers[0] : fallback;
}

orr_schedule host_schedule(orr_context *context, const char *name) {
  const double start = host_number(context, name, NAN);
  const named_value *value = find(context->sim->numbers, name);
  return value && value->schedule ? *value->schedule : (orr_schedule){start, start, 0, 0};
}

void host_offer(orr_context *context, const char *name, const void *extension) {
  find_or_add(context, &context->sim->extensions, name)->extension = extension;
}

const void *host_extension(orr_context *context, const char *name) {
  const named_value *value = find(context->sim->extensions, name);
  return value ? value->extension : NULL;
}
