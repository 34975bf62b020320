/* domains.h: what the engine needs for a system that is divided among ranks. See orrery/domains.h. */
#ifndef CORE_ENGINE_DOMAINS_H
#define CORE_ENGINE_DOMAINS_H

#include "../engine.h"

/* Ids from `first` up to `end`. */
typedef struct {
  int first, end;
} id_range;

/* All ranks call it together, each with any range. It gets one plane of an array by atom for those ids, in input order
 * and in the device's words. It works in a run that is not divided too. */
void collect_atoms(orr_sim *sim, const orr_array *array, int plane, id_range wanted, void *bytes);

#endif
