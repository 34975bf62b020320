/* assemble.h: the parts of job_load. */
#ifndef CORE_RUN_ASSEMBLE_H
#define CORE_RUN_ASSEMBLE_H

#include "run/job.h"

/* Reads the files of the section `system`, sets its box and adds its transforms. */
orr_status assemble_system(job *self, node *section);
/* Replaces the system's box by that of `value`. */
orr_status assemble_box(workspace *work, node *value, orr_system *system);
/* Reads the section `run`, and publishes its numbers. */
orr_status assemble_run(job *self, node *section);

#endif
