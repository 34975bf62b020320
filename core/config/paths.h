/* paths.h: names of files and folders. */
#ifndef CORE_CONFIG_PATHS_H
#define CORE_CONFIG_PATHS_H

#include "config/workspace.h"

const char *path_folder(workspace *work, const char *path);
/* The last part, less its extension. */
const char *path_stem(workspace *work, const char *path);
/* `path` as seen from `folder`. */
const char *path_join(workspace *work, const char *folder, const char *path);
/* With its folder made absolute, if that exists. The file itself may be a link, and keeps its name. */
const char *path_absolute(workspace *work, const char *path);
/* A path below the root of the install or build tree that holds this program. */
const char *path_installed(workspace *work, const char *path);
bool path_has_suffix(const char *path, const char *suffix);
/* Even a broken link counts. */
bool path_exists(const char *path);

#endif
