/* assemble_system.c: the section `system`: its files and its transforms. */
#include "config/fill.h"
#include "run/assemble.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { HEAD_BYTES = 4096 };

static const char *const role_keys[] = {[ORR_TOPOLOGY_FILE] = "topology", [ORR_COORDINATE_FILE] = "coordinates"};

static const orr_parameter *keys_of(const plugin_file *file) {
  return file->entry->plugin->parameters;
}

/* NULL for another kind of plugin. */
static const orr_format *format_of(const plugin_file *file) {
  return plugin_is(file, ORR_FORMAT) ? file->entry->plugin->interface : NULL;
}

/* The value of the first key of a plugin, or NULL. */
static node *first_key(const plugin_file *file, const node *section) {
  return keys_of(file) && keys_of(file)->name ? node_get(section, keys_of(file)->name) : NULL;
}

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

/* Refuses a file that no format of its role knows. `other` is one of another role that does, or NULL. */
static orr_status reject_file(job *self, const node *name, orr_file_role role, const plugin_file *other) {
  workspace *work = &self->work;
  const char *known = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    const orr_format *format = format_of(file);
    if (format && format->role == role && format->recognizes) known = workspace_join(work, known, file->name);
  }
  if (!other)
    return node_reject(work, name, "%s is of no known format. The formats for %s are: %s%s", name->text, name->key,
                       known ? known : "none", registry_failures(work, &self->plugins));
  const orr_file_role true_role = format_of(other)->role;
  return node_reject(work, name, "%s is in the %s format, which does not give the %s; it belongs under system.%s",
                     name->text, other->name, name->key,
                     true_role == ORR_FURTHER_FILE ? keys_of(other)->name : role_keys[true_role]);
}

/* A format, and the key that it reads. */
typedef struct {
  const plugin_file *plugin;
  node *key;
  const char *path; /* NULL if it reads no file */
} reader;

static orr_status recognize(job *self, orr_file_role role, reader *found) {
  static const orr_parameter path_row = {.type = ORR_INPUT_FILE};
  char head[HEAD_BYTES];
  size_t length = 0;
  ORR_TRY(fill_value(&self->work, &path_row, found->key, NAN, (void *)&found->path));
  ORR_TRY(read_head(&self->work, found->key, head, &length));
  const plugin_file *other = NULL;
  EACH_PLUGIN(file, &self->plugins) {
    const orr_format *format = format_of(file);
    if (!format || !format->recognizes || !format->recognizes(found->path, head, length)) continue;
    if (format->role == role && !found->plugin) found->plugin = file;
    other = file;
  }
  if (!found->plugin) reject_file(self, found->key, role, other);
  return found->plugin ? ORR_OK : ORR_BAD_INPUT;
}

const orr_plugin *coordinate_format(void *user, node *name) {
  reader found = {.key = name};
  return recognize(user, ORR_COORDINATE_FILE, &found) == ORR_OK ? found.plugin->entry->plugin : NULL;
}

/* With neither a file nor a key that stands in for one, a topology is left to a format whose keys are optional. */
static orr_status choose_reader(job *self, node *section, orr_file_role role, reader *found) {
  *found = (reader){.key = node_get(section, role_keys[role])};
  EACH_PLUGIN(file, &self->plugins) {
    const orr_format *format = format_of(file);
    if (!format || format->role != role || format->recognizes) continue;
    node *key = first_key(file, section);
    if (key && found->key) {
      node_reject(&self->work, key, "give either %s or %s", found->key->key, key->key);
      return ORR_BAD_INPUT;
    }
    if (key || (!found->key && role == ORR_TOPOLOGY_FILE && (!keys_of(file) || keys_of(file)->optional)))
      *found = (reader){.plugin = file, .key = key};
  }
  if (found->plugin) return ORR_OK;
  if (found->key) return recognize(self, role, found);
  node_reject(&self->work, section, "the key '%s' is missing", role_keys[role]);
  return ORR_BAD_INPUT;
}

/* NULL after an error. */
static orr_context *add_instance(job *self, const plugin_file *file, node *section, const node *origin) {
  orr_context *instance = sim_add(self->sim, file->entry, origin);
  return fill_struct(&self->work, keys_of(file), section, NAN, sim_self(instance)) == ORR_OK ? instance : NULL;
}

static orr_status read_with(job *self, const reader *chosen, node *section) {
  orr_context *instance = add_instance(self, chosen->plugin, section, chosen->key ? chosen->key : section);
  return instance ? job_check(self, sim_read(instance, chosen->path)) : ORR_BAD_INPUT;
}

static orr_status read_further_files(job *self, const plugin_file *file, node *section) {
  const node *names = first_key(file, section);
  if (!names) return ORR_OK;
  orr_context *instance = add_instance(self, file, section, names);
  if (!instance) return ORR_BAD_INPUT;
  for (const node *name = names->kind == NODE_LIST ? names->first : names; name;
       name = name == names ? NULL : name->next) {
    char head[HEAD_BYTES];
    size_t length = 0;
    ORR_TRY(read_head(&self->work, name, head, &length));
    ORR_TRY(job_check(self, sim_read(instance, name->text)));
  }
  return ORR_OK;
}

static bool has_row(const plugin_file *file, const char *key) {
  EACH_PARAMETER(row, keys_of(file)) {
    if (strcmp(row->name, key) == 0) return true;
  }
  return false;
}

/* The keys of a format that is not used would be ignored. */
static orr_status reject_idle_keys(job *self, const node *section, const reader *topology, const reader *coordinates) {
  EACH_CHILD(value, section) {
    const char *owners = NULL;
    bool is_used = false;
    EACH_PLUGIN(file, &self->plugins) {
      if (!format_of(file) || !has_row(file, value->key)) continue;
      owners = workspace_join(&self->work, owners, file->name);
      is_used |= file == topology->plugin || file == coordinates->plugin ||
                 (format_of(file)->role == ORR_FURTHER_FILE && first_key(file, section));
    }
    if (owners && !is_used)
      return node_reject(&self->work, value, "this key is for the format %s, but the system is read as %s and %s",
                         owners, topology->plugin->name, coordinates->plugin->name);
  }
  return ORR_OK;
}

static orr_status read_atoms(job *self, node *section) {
  reader topology, coordinates;
  ORR_TRY(choose_reader(self, section, ORR_TOPOLOGY_FILE, &topology));
  if (format_of(topology.plugin)->holds_positions && !node_get(section, role_keys[ORR_COORDINATE_FILE])) {
    ORR_TRY(reject_idle_keys(self, section, &topology, &topology));
    return read_with(self, &topology, section);
  }
  ORR_TRY(choose_reader(self, section, ORR_COORDINATE_FILE, &coordinates));
  if (!topology.path && !format_of(coordinates.plugin)->names_atoms)
    return node_reject(&self->work, section, "the key 'topology' is missing; coordinates in the %s format need one",
                       coordinates.plugin->name);
  ORR_TRY(reject_idle_keys(self, section, &topology, &coordinates));
  ORR_TRY(read_with(self, topology.path ? &topology : &coordinates, section));
  if (topology.path) sim_host.system(sim_context(self->sim))->velocity = NULL; /* they go with its positions */
  return read_with(self, topology.path ? &coordinates : &topology, section);
}

static orr_status add_transform(job *self, const plugin_file *file, node *section) {
  bool is_wanted = false;
  EACH_PARAMETER(row, keys_of(file)) is_wanted |= node_get(section, row->name) != NULL;
  return !is_wanted || add_instance(self, file, section, section) ? ORR_OK : ORR_BAD_INPUT;
}

orr_status assemble_system(job *self, node *section) {
  workspace *work = &self->work;
  ORR_TRY(node_expect(work, section, NODE_MAPPING));
  const char *names = "topology, coordinates, box";
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_TRANSFORM) || format_of(file)) names = parameter_names(work, names, keys_of(file));
  }
  ORR_TRY(check_keys(work, section, names));
  ORR_TRY(read_atoms(self, section));
  node *box = node_get(section, "box");
  if (box) ORR_TRY(assemble_box(work, box, sim_host.system(sim_context(self->sim))));
  EACH_PLUGIN(file, &self->plugins) {
    if (plugin_is(file, ORR_TRANSFORM)) ORR_TRY(add_transform(self, file, section));
    if (format_of(file) && format_of(file)->role == ORR_FURTHER_FILE) ORR_TRY(read_further_files(self, file, section));
  }
  return ORR_OK;
}
