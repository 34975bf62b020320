/* assemble.h: the parts of job_load. */
#ifndef CORE_RUN_ASSEMBLE_H
#define CORE_RUN_ASSEMBLE_H

#include "run/job.h"

/* Refuses a key of a run file that is neither a section nor among `other_names`, which may be NULL. */
orr_status check_sections(workspace *work, node *document, const char *other_names);
/* A lone word stands for a section with only that type, so `thermostat: none` is `thermostat: {type: none}`. */
orr_status expand_section(workspace *work, node *section);
/* Says why a section's `type` is none of `names`, the plugins that `what` describes. */
orr_status reject_type(job *self, node *section, const char *what, const char *names);
/* Makes an instance of the section's plugin. A section that is not used only has its keys checked. */
orr_status add_section(job *self, node *section, orr_kind kind, bool is_used);
/* Sees that no other output writes the files that the section names. */
orr_status claim_output_files(job *self, const orr_parameter *table, const node *section);
/* Makes the job write the instance as an output. */
void keep_output(job *self, const orr_output *interface, orr_context *context, const node *section);

/* Either section may be NULL. */
orr_status assemble_biases(job *self, node *variables, node *biases);
/* Once every plugin has verified: gives each bias its energy, after all others, and refuses names that are taken. */
orr_status name_bias_energies(job *self);

/* The keys of the section `forcefield` that are not its plugin's, in the form of workspace_join. */
const char *forcefield_keys(job *self);
/* Sees that each item of forcefield.terms, which may be NULL, is a mapping that names a term or a force. */
orr_status check_terms(job *self, node *terms);
orr_status assemble_forces(job *self, node *forcefield);

/* Reads the files of the section `system`, sets its box and adds its transforms. */
orr_status assemble_system(job *self, node *section);
/* The sim_services function of that name; `user` is the job. */
const orr_plugin *coordinate_format(void *user, node *name);
/* Replaces the system's box by that of `value`. */
orr_status assemble_box(workspace *work, node *value, orr_system *system);
/* So that a transform can refuse a system before it makes one that is too large. */
void publish_memory(job *self);
/* Reads the section `run`, and publishes its numbers. */
orr_status assemble_run(job *self, node *section);
/* `section` may be NULL. */
orr_status assemble_checkpoint(job *self, node *section);

#endif
