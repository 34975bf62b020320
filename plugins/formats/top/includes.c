/* includes.c: finds and opens the files of a topology. */
#include "source.h"

#include <limits.h>

enum { MAX_FILES = 20000 };

orr_status enter_file(source *self, const char *path) {
  open_file *file = &self->files[self->depth++];
  *file = (open_file){.file = (int32_t)self->paths.count, .outer_conditions = self->conditions.count};
  path = copy_of(self->context, path);
  *APPEND(self->context, self->paths) = path;
  orr_text *text = &file->text;
  ORR_TRY(orr_text_open(text, self->context, path));
  const char *zero = memchr(text->next, 0, (size_t)(text->end - text->next));
  if (!zero) return ORR_OK;
  while (text->next <= zero) orr_text_next(text);
  return orr_text_reject(text, "expected text, but found a zero byte: the file is binary, UTF-16 or damaged");
}

/* Whether a plain file of that name lies in the folder, which is `length` characters long. */
static bool lies_in(const char *folder, size_t length, const char *name, char path[PATH_MAX]) {
  const char *slash = length && folder[length - 1] != '/' ? "/" : "";
  struct stat facts;
  return snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folder, slash, name) < PATH_MAX && !stat(path, &facts) &&
         S_ISREG(facts.st_mode);
}

static bool lies_beside(const char *other, const char *name, char path[PATH_MAX]) {
  const char *slash = strrchr(other, '/');
  return lies_in(other, slash ? (size_t)(slash - other) + 1 : 0, name, path);
}

static bool lies_in_library(const char *name, char path[PATH_MAX]) {
  for (const char *folders = getenv("GMXLIB"); folders && *folders;) {
    const size_t length = strcspn(folders, ":");
    if (length && lies_in(folders, length, name, path)) return true;
    folders += length + (folders[length] == ':');
  }
  const char *data = getenv("GMXDATA");
  char library[PATH_MAX];
  return data && snprintf(library, sizeof library, "%s/top", data) < PATH_MAX &&
         lies_in(library, strlen(library), name, path);
}

static bool find_include(const source *self, const char *name, char path[PATH_MAX]) {
  if (name[0] == '/') return lies_in("", 0, name, path);
  if (lies_beside(self->files[self->depth - 1].text.path, name, path)) return true;
  for (int k = 0; k < self->include_path.count; k++)
    if (lies_in(self->include_path.items[k], strlen(self->include_path.items[k]), name, path)) return true;
  return lies_beside(self->files[0].text.path, name, path) || lies_in_library(name, path);
}

/* A file may include itself behind an #ifndef, so only a third time is a cycle. */
static bool is_open_twice(const source *self, const char *path) {
  struct stat wanted, other;
  int times = 0;
  if (stat(path, &wanted)) return false;
  for (int k = 0; k < self->depth; k++)
    times += !stat(self->files[k].text.path, &other) && other.st_dev == wanted.st_dev && other.st_ino == wanted.st_ino;
  return times > 1;
}

orr_status enter_include(source *self, const char *name) {
  char path[PATH_MAX];
  if (!find_include(self, name, path))
    return reject_line(self,
                       "cannot find the included file '%s' beside this file, in system.include_path or in GMXLIB. For "
                       "a force field that comes with GROMACS, name its folder share/gromacs/top in one of those",
                       name);
  if (is_open_twice(self, path)) return reject_line(self, "an include cycle: %s is already being read", path);
  if (self->depth == MAX_INCLUDE_DEPTH || self->paths.count == MAX_FILES)
    return reject_line(self, "includes may nest %d deep and number %d at most", MAX_INCLUDE_DEPTH, MAX_FILES);
  return enter_file(self, path);
}
