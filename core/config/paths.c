/* paths.c: names of files and folders. */
#include "config/paths.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(workspace *work, const char *path) {
  return dirname(workspace_format(work, "%s", path));
}

const char *path_stem(workspace *work, const char *path) {
  char *name = workspace_format(work, "%s", last_part(path)), *dot = strrchr(name, '.');
  if (dot && dot != name) *dot = '\0';
  return name;
}

const char *path_join(workspace *work, const char *folder, const char *path) {
  if (path[0] == '/' || strcmp(folder, ".") == 0) return workspace_format(work, "%s", path);
  return workspace_format(work, "%s%s%s", folder, path_has_suffix(folder, "/") ? "" : "/", path);
}

const char *path_absolute(workspace *work, const char *path) {
  char folder[PATH_MAX];
  if (path_has_suffix(path, "/") || !realpath(path_folder(work, path), folder)) return path;
  return path_join(work, folder, last_part(path));
}

const char *path_installed(workspace *work, const char *path) {
  char program[PATH_MAX];
  const char *found = realpath("/proc/self/exe", program) ? program : "/proc/self/exe";
  return path_join(work, path_folder(work, path_folder(work, found)), path);
}

bool path_has_suffix(const char *path, const char *suffix) {
  const size_t length = strlen(path), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

bool path_exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}
