/* force_groups.h: sends the forces, energy and virial of some terms to arrays of their own, as a boost needs. */
#ifndef ORRERY_FORCE_GROUPS_H
#define ORRERY_FORCE_GROUPS_H

#include <orrery/device.h>

/* The extension is a list of orr_binding that replaces the fields of kernel/force.h, and "slot_of_atom". */
static inline void orr_name_force_group(const char *energy, char *name, size_t size) {
  snprintf(name, size, "force group/%s", energy);
}

/* In `setup`: takes over the terms that report under `energy`. `with` must last. */
static inline void orr_claim_force_group(orr_context *context, const char *energy, const orr_binding *with) {
  char name[128];
  orr_name_force_group(energy, name, sizeof name);
  orr->offer(context, name, with);
}

/* orr_host.emit for an operation that reports under `energy`, and finds the slots of its atoms by "slot_of_atom". */
static inline void orr_emit_in_group(orr_context *context, const char *energy, const orr_call *call) {
  char name[128];
  orr_name_force_group(energy, name, sizeof name);
  const orr_binding *lists[] = {orr->extension(context, name), call->with};
  orr_binding with[2 * ORR_MAX_FIELDS + 1] = {0};
  for (int k = 0, count = 0; k < 2; k++)
    for (const orr_binding *next = lists[k]; next && next->name && count < 2 * ORR_MAX_FIELDS; next++)
      with[count++] = *next;
  orr_call grouped = *call;
  grouped.with = with;
  orr->emit(context, &grouped);
}

#endif
