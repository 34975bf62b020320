/* assemble_system.c: the section `system`: its files and its transforms. */
#include "config/fill.h"
#include "run/assemble.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { HEAD_BYTES = 4096 };

typedef struct {
  const char *topology, *coordinates;
} system_files;

static const orr_parameter file_keys[] = {
    {"topology", ORR_INPUT_FILE, offsetof(system_files, topology), .help = "the file of atoms and parameters"},
    {"coordinates", ORR_INPUT_FILE, offsetof(system_files, coordinates), .help = "the file of starting positions"},
    {0}};

static orr_status read_head(workspace *work, const node *name, char head[HEAD_BYTES], size_t *length) {
  static const struct {
    const char *signature, *program;
  } packings[] = {{"\x1f\x8b", "gzip"}, {"\3757zXZ", "xz"}, {"BZh9", "bzip2"}, {"\x28\xb5\x2f\xfd", "zstd"}};
  struct stat status;
  if (stat(name->text, &status) == 0 && !S_ISREG(status.st_mode))
    return node_reject(work, name, "%s is %s", name->text, S_ISDIR(status.st_mode) ? "a folder" : "not a plain file");
  FILE *file = fopen(name->text, "rb");
  if (!file) return node_reject(work, name, "cannot open %s: %s", name->text, strerror(errno));
  *length = fread(head, 1, HEAD_BYTES - 1, file);
  head[*length] = '\0';
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return node_reject(work, name, "cannot read %s: %s", name->text, strerror(error));
  if (*length == 0) return node_reject(work, name, "%s is empty", name->text);
  for (size_t i = 0; i < COUNT_OF(packings); i++)
    if (strncmp(head, packings[i].signature, strlen(packings[i].signature)) == 0)
      return node_reject(work, name, "%s is compressed with %s; unpack it first", name->text, packings[i].program);
  return ORR_OK;
}

static orr_status read_file(job *self, const node *name, orr_file_role role) {
  workspace *work = &self->work;
  char head[HEAD_BYTES];
  size_t length = 0;
  ORR_TRY(read_head(work, name, head, &length));
  const char *known = NULL, *other_role = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    if (!plugin_is(file, ORR_FORMAT)) continue;
    const orr_format *format = file->entry->plugin->interface;
    const bool is_recognized = format->recognizes(name->text, head, length);
    if (format->role == role && is_recognized)
      return job_check(self, sim_read(sim_add(self->sim, file->entry, name), name->text));
    if (format->role == role) known = workspace_join(work, known, file->name);
    if (is_recognized) other_role = file->name;
  }
  if (other_role)
    return node_reject(work, name, "%s is in the %s format, which does not give the %s", name->text, other_role,
                       name->key);
  return node_reject(work, name, "%s is of no known format. The formats for %s are: %s%s", name->text, name->key,
                     known ? known : "none", registry_failures(work, &self->plugins));
}

static orr_status add_transform(job *self, const orr_entry *entry, node *section) {
  bool is_wanted = false;
  EACH_PARAMETER(row, entry->plugin->parameters) is_wanted |= node_get(section, row->name) != NULL;
  if (!is_wanted) return ORR_OK;
  return fill_struct(&self->work, entry->plugin->parameters, section, NAN,
                     sim_self(sim_add(self->sim, entry, section)));
}

orr_status assemble_system(job *self, node *section) {
  workspace *work = &self->work;
  ORR_TRY(node_expect(work, section, NODE_MAPPING));
  const char *names = workspace_join(work, parameter_names(work, NULL, file_keys), "box");
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_TRANSFORM)) names = parameter_names(work, names, file->entry->plugin->parameters);
  }
  ORR_TRY(check_keys(work, section, names));

  system_files files;
  ORR_TRY(fill_struct(work, file_keys, section, NAN, &files));
  ORR_TRY(read_file(self, node_get(section, "topology"), ORR_TOPOLOGY_FILE));
  ORR_TRY(read_file(self, node_get(section, "coordinates"), ORR_COORDINATE_FILE));
  node *box = node_get(section, "box");
  if (box) ORR_TRY(assemble_box(work, box, sim_host.system(sim_context(self->sim))));
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_TRANSFORM)) ORR_TRY(add_transform(self, file->entry, section));
  }
  return ORR_OK;
}
