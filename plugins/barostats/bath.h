/* bath.h: the keys and checks that the barostats have in common. */
#ifndef BAROSTATS_BATH_H
#define BAROSTATS_BATH_H

#include <orrery/dynamics.h>
#include <orrery/plugin.h>
#include <orrery/schedule.h>

#define ORR_DOUBLE 1
#include "coupling.h"

/* A barostat's struct begins with this. */
typedef struct {
  orr_schedule pressure, surface_tension;
  int coupling;
} pressure_bath;

/* clang-format off */
#define BATH_PARAMETERS                                                                                                \
  {"pressure", ORR_SCHEDULE, offsetof(pressure_bath, pressure), .unit = "bar", .fallback = "1 bar",                    \
   .help = "Pressure of the bath; under a surface tension, the pressure along z"},                                     \
  {"coupling", ORR_CHOICE, offsetof(pressure_bath, coupling), .fallback = "isotropic",                                 \
   .choices = "isotropic | semi-isotropic | anisotropic",                                                              \
   .help = "semi-isotropic scales x and y together and z on its own, for a membrane in the xy plane; anisotropic "     \
           "scales each on its own, for a solid"},                                                                     \
  {"surface_tension", ORR_SCHEDULE, offsetof(pressure_bath, surface_tension), .unit = "bar nm",                        \
   .fallback = "0 bar nm", .help = "Tension in the xy plane, summed over all interfaces; 1 mN/m is 10 bar nm"}
/* clang-format on */

static inline orr_status verify_bath(const pressure_bath *bath, orr_context *context) {
  if (!orr->system(context)->periodic)
    return orr->reject(context, "", "a barostat needs a periodic box, and this system has none");
  if (isnan(orr->number(context, "bath_temperature", NAN)))
    return orr->reject(context, "", "a barostat needs a heat bath; add a thermostat, or use the langevin integrator");
  if (orr->system(context)->frozen)
    return orr->reject(context, "system.frozen",
                       "a barostat would move frozen atoms with the box; restrain them instead");
  if (bath->coupling == ISOTROPIC && (bath->surface_tension.from != 0 || bath->surface_tension.to != 0))
    return orr->reject(context, "surface_tension", "a surface tension needs coupling: semi-isotropic or anisotropic");
  return ORR_OK;
}

static inline orr_status retune_bath(void *self, orr_context *context) {
  const pressure_bath *bath = self;
  orr->write(context, orr->find_array(context, "bath"),
             (const orr_schedule[]){bath->pressure, bath->surface_tension, orr->schedule(context, "bath_temperature")});
  return ORR_OK;
}

static inline void set_up_bath(pressure_bath *bath, orr_context *context) {
  orr->array(context, "scaling", ORR_REAL, 6);
  orr_keep_work(context);
  orr_ramps(context, "bath", sizeof(bath_schedules) / sizeof(orr_ramp));
  retune_bath(bath, context);
}

/* A `report` callback. The work on the atoms includes P dV, so the column "conserved" needs no term for that. */
static inline orr_status report_bath(void *self, orr_context *context) {
  (void)self;
  orr_report_work(context);
  return ORR_OK;
}

#endif
