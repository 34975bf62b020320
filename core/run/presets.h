/* presets.h: the data files of defaults that lie under a run file. */
#ifndef CORE_RUN_PRESETS_H
#define CORE_RUN_PRESETS_H

#include "config/tree.h"

#include <orrery/system.h>

/* Adds what `document` leaves out, from forcefield.preset or the system's, and then from the general defaults. */
orr_status presets_apply(workspace *work, node *document, const orr_system *system);

#endif
