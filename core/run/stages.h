/* stages.h: a run file with `stages`, each of which is a run of its own in a subfolder. */
#ifndef CORE_RUN_STAGES_H
#define CORE_RUN_STAGES_H

#include "run/job.h"

enum { MAX_STAGES = 100 };

/* Makes a list of whole run files, each with its `name`, from the document and its stages. */
orr_status stages_expand(workspace *work, node *document, node **stages);
/* A copy of one of those, as job_load takes it. */
node *stage_document(workspace *work, const node *stage);
/* Loads every stage, and returns the run file with every default. */
orr_status stages_check(workspace *work, const job_options *options, node *stages, node **filled);
/* Runs the stages that are not finished. `has_run` tells whether there were any. */
orr_status stages_run(workspace *work, const job_options *options, node *stages, bool *has_run);

#endif
