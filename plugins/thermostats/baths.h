/* baths.h: what the thermostats that rescale velocities share: their keys, their groups of atoms and their steps.
 * Such a plugin's struct begins with a `thermostat`, and its kernels define the scalar operation "choose_scale". */
#ifndef THERMOSTATS_BATHS_H
#define THERMOSTATS_BATHS_H

#include <orrery/plugin.h>

enum { MAX_BATHS = 16 };

/* The bath of one group of atoms, or of all. */
typedef struct {
  const char *name, *atoms;
  orr_schedule own_temperature;
  const orr_schedule *temperature; /* that, or the thermostat's */
  double tau, degrees;
  char column[48];
  const orr_node *origin;
} heat_bath;

typedef struct {
  orr_schedule temperature;
  double tau;
  int64_t every;
  const orr_node *groups;

  int bath_count;
  heat_bath baths[MAX_BATHS];
  int32_t *bath_of_atom; /* NULL without groups */
  orr_array *kinetic;    /* sums, by bath */
} thermostat;

#define TEMPERATURE_KEY                                                                               \
  {                                                                                                   \
    "temperature", ORR_SCHEDULE, offsetof(thermostat, temperature), .unit = "K", .at_least = "0 K",   \
                                                                    .help = "Temperature of the bath" \
  }
#define GROUPS_KEY                                                                                              \
  {                                                                                                             \
    "groups", ORR_TREE, offsetof(thermostat, groups),                                                           \
        .optional = true,                                                                                       \
        .help = "Groups of atoms with a bath each: selections, or mappings of atoms, name, temperature and tau" \
  }

/* By default the thermostat acts at least `actions` times in the shortest tau. */
orr_status prepare_baths(thermostat *self, orr_context *context, double actions);
orr_status verify_baths(void *instance, orr_context *context);
orr_status set_up_baths(void *instance, orr_context *context);
orr_status retune_baths(void *instance, orr_context *context);
void plan_baths(void *instance, orr_context *context, orr_slot slot, const orr_step *step);
orr_status report_baths(void *instance, orr_context *context);

#endif
