/* plugin_new.c: the command `orrery plugin new`, which copies a template under a new name. */
#include "cli/plugin_new.h"

#include "config/paths.h"
#include "config/spelling.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
enum { MAX_NAME = 40 };

static const char placeholder[] = "my-plugin";
static const char kinds[] = "pair, bond, angle, dihedral, position, force, forcefield, neighbors, electrostatics, "
                            "constraint_solver, integrator, minimizer, thermostat, barostat, momentum, kinetics, "
                            "variable, bias, transform, format, output, device";
/* CMake's own targets, and words that run files and energy outputs give a meaning. */
static const char reserved[] =
    "all, clean, depend, edit_cache, help, install, m, preinstall, rebuild_cache, plugin, auto, none, "
    "null, density, kinetic, potential, pressure, step, temperature, time, total, volume";

static bool is_among(workspace *work, const char *word, const char *list) {
  return !strchr(word, ',') && strstr(workspace_format(work, " %s,", list), workspace_format(work, " %s,", word));
}

static orr_status check_name(workspace *work, const char *name) {
  if (!*name || !strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789-_")] || strlen(name) > MAX_NAME)
    return workspace_fail(work, ORR_BAD_INPUT,
                          "'%s' cannot name a plugin: begin with a letter, and use at most %d "
                          "letters, digits, - and _. The folder is made in the working folder",
                          name, MAX_NAME);
  if (is_among(work, name, reserved))
    return workspace_fail(work, ORR_BAD_INPUT, "'%s' has a meaning to CMake or to Orrery; choose another name", name);
  return ORR_OK;
}

static orr_status check_namesake(workspace *work, const project *made) {
  const char *name = made->name;
  registry plugins = {0};
  registry_scan(work, &plugins);
  const plugin_file *other = registry_find(&plugins, name);
  if (!other || !other->entry) return ORR_OK;
  if (strcmp(template_name(other->entry->plugin), made->kind) != 0)
    return workspace_fail(work, ORR_BAD_INPUT, "there is a plugin '%s' of another kind (%s); choose another name", name,
                          template_name(other->entry->plugin));
  fprintf(stderr, "There is a plugin '%s' already. A run file that lists yours gets yours instead.\n", name);
  return ORR_OK;
}

static const char *replaced(workspace *work, const char *text, const char *old, const char *new) {
  const char *done = "";
  for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
    done = workspace_format(work, "%s%.*s%s", done, (int)(found - text), text, new);
  return workspace_format(work, "%s%s", done, text);
}

void project_add(project *made, const char *name, const char *text) {
  made->file_names[made->file_count] = name;
  made->texts[made->file_count++] = text;
}

static orr_status add_template(workspace *work, project *made, const char *folder, const char *name) {
  const char *path = path_join(work, folder, name);
  FILE *file = fopen(path, "r");
  char *text = NULL;
  size_t room = 0;
  const bool is_read = file && getdelim(&text, &room, '\0', file) >= 0;
  if (!is_read)
    workspace_fail(work, ORR_FAILED, "cannot read the template %s: %s", path, strerror(errno));
  else
    project_add(made, replaced(work, name, placeholder, made->name), replaced(work, text, placeholder, made->name));
  free(text);
  if (file) fclose(file);
  return is_read ? ORR_OK : ORR_FAILED;
}

static orr_status add_templates(workspace *work, project *made) {
  const char *folder = path_installed(work, workspace_format(work, "share/orrery/templates/%s", made->kind));
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0) return workspace_fail(work, ORR_FAILED, "cannot read the template %s: %s", folder, strerror(errno));
  for (int k = 0; k < count; k++) {
    if (entries[k]->d_name[0] != '.' && made->file_count + 1 < PROJECT_MAX_FILES)
      add_template(work, made, folder, entries[k]->d_name);
    free(entries[k]);
  }
  free((void *)entries);
  return work->status;
}

static bool has_file(const project *made, const char *name) {
  for (int k = 0; k < made->file_count; k++)
    if (strcmp(made->file_names[k], name) == 0) return true;
  return false;
}

static orr_status add_build_file(workspace *work, project *made) {
  const char *files = !has_file(made, "plugin.c")   ? workspace_format(work, "%s.c", made->name)
                      : has_file(made, "kernels.h") ? "SOURCES plugin.c KERNELS kernels.h"
                                                    : "SOURCES plugin.c";
  ORR_TRY(add_template(work, made, path_installed(work, "share/orrery/templates"), "CMakeLists.txt"));
  made->texts[made->file_count - 1] = replaced(work, made->texts[made->file_count - 1], "MY_FILES", files);
  return ORR_OK;
}

static bool write_new_file(const char *path, const char *text) {
  FILE *file = fopen(path, "wx");
  if (!file) return false;
  const bool is_written = fputs(text, file) >= 0;
  return fclose(file) == 0 && is_written;
}

/* Leaves all of the project, or nothing. */
static orr_status write_project(workspace *work, const project *made) {
  if (mkdir(made->name, 0777) != 0)
    return errno == EEXIST ? workspace_fail(work, ORR_BAD_INPUT, "%s exists already, and stays as it is", made->name)
                           : workspace_fail(work, ORR_FAILED, "cannot create %s: %s", made->name, strerror(errno));
  for (int k = 0; k < made->file_count; k++) {
    const char *path = path_join(work, made->name, made->file_names[k]);
    if (write_new_file(path, made->texts[k])) continue;
    workspace_fail(work, ORR_FAILED, "cannot write %s: %s", path, strerror(errno));
    for (; k >= 0; k--) unlink(path_join(work, made->name, made->file_names[k]));
    rmdir(made->name);
    break;
  }
  return work->status;
}

static void say_what_comes_next(workspace *work, const project *made) {
  const char *names = NULL, *name = made->name;
  for (int k = 0; k < made->file_count; k++) names = workspace_join(work, names, made->file_names[k]);
  const char *prefix = path_folder(work, path_installed(work, "bin"));
  printf(
      "Wrote the folder %s: %s. Next:\n\n  cd %s\n  cmake -B build -DCMAKE_PREFIX_PATH='%s' && cmake --build build -j\n"
      "  orrery plugin test build/%s.so\n  orrery run run.yaml%s%s\n",
      name, names, name, replaced(work, prefix, "'", "'\\''"), name,
      strcmp(made->kind, "device") == 0 ? " --device " : "", strcmp(made->kind, "device") == 0 ? name : "");
}

orr_status command_plugin_new(workspace *work, int count, char **words) {
  command_line line;
  ORR_TRY(parse_words(work, "--kind, --from, --term", false, count, words, &line));
  if (!line.file || line.override_count)
    return workspace_fail(work, ORR_BAD_INPUT, "write `orrery plugin new NAME`, with --kind KIND or --from FILE");
  project made = {.name = line.file, .kind = line.kind && strcmp(line.kind, "term") != 0 ? line.kind : "pair"};
  if (!is_among(work, made.kind, kinds))
    return workspace_fail(work, ORR_BAD_INPUT, "there is no kind '%s'; %s", made.kind,
                          spelling_advice(work, made.kind, kinds));
  if (line.from ? line.kind : line.term)
    return workspace_fail(work, ORR_BAD_INPUT,
                          line.from ? "with --from, the expression decides the kind" : "--term goes with --from");
  ORR_TRY(check_name(work, made.name));
  ORR_TRY(line.from ? project_from_expression(work, &made, line.from, line.term) : add_templates(work, &made));
  ORR_TRY(check_namesake(work, &made));
  ORR_TRY(add_build_file(work, &made));
  ORR_TRY(write_project(work, &made));
  say_what_comes_next(work, &made);
  return ORR_OK;
}
