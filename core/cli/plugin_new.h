/* plugin_new.h: the folder that `orrery plugin new` is about to write. */
#ifndef CORE_CLI_PLUGIN_NEW_H
#define CORE_CLI_PLUGIN_NEW_H

#include "cli/cli.h"

enum { PROJECT_MAX_FILES = 8 };

typedef struct {
  const char *name, *kind;
  int file_count;
  const char *file_names[PROJECT_MAX_FILES], *texts[PROJECT_MAX_FILES];
} project;

void project_add(project *made, const char *name, const char *text);
/* Sets the kind, and adds NAME.c and run.yaml. `term` names one of several expressions, and may be NULL. */
orr_status project_from_expression(workspace *work, project *made, const char *path, const char *term);

#endif
