/* spelling.h: the valid name that a wrong one is nearest to. */
#ifndef CORE_CONFIG_SPELLING_H
#define CORE_CONFIG_SPELLING_H

#include "config/workspace.h"

/* Insertions, deletions, changes and swaps of neighbors between the first 64 bytes of each, ignoring case. */
int spelling_distance(const char *first, const char *second);
/* "did you mean 'b'? The choices are: a, b", from a list made by workspace_join, which may be NULL. */
const char *spelling_advice(workspace *work, const char *wrong, const char *names);

#endif
