/* presets.c: merging presets under a run file. */
#include "run/presets.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "config/yaml_io.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static const char general_name[] = "defaults", presets_folder[] = "share/orrery/presets";

static const char *preset_path(workspace *work, const char *name) {
  return path_installed(work, workspace_format(work, "%s/%s.yaml", presets_folder, name));
}

static const char *preset_names(workspace *work) {
  struct dirent **entries = NULL;
  const int count = scandir(path_installed(work, presets_folder), &entries, NULL, alphasort);
  const char *names = NULL;
  for (int i = 0; i < count; i++) {
    const char *stem = path_stem(work, entries[i]->d_name);
    if (path_has_suffix(entries[i]->d_name, ".yaml") && strcmp(stem, general_name) != 0)
      names = workspace_join(work, names, stem);
    free(entries[i]);
  }
  free((void *)entries);
  return names;
}

static void merge_section(workspace *work, node *section, const node *under) {
  const node *type = node_get(section, "type");
  const char *preset_type = node_text(under, "type");
  if (section->kind != NODE_MAPPING || under->kind != NODE_MAPPING) return;
  if (type && preset_type && !node_is(type, preset_type)) return;
  EACH_CHILD(key, under) {
    if (!node_get(section, key->key)) node_add(section, key->key, node_copy(work, key));
  }
}

static void merge_layer(workspace *work, node *document, const node *layer) {
  if (!layer) return;
  EACH_CHILD(under, layer) {
    node *section = node_get(document, under->key);
    if (section)
      merge_section(work, section, under);
    else
      node_add(document, under->key, node_copy(work, under));
  }
}

static void add_required_outputs(workspace *work, node *document, const node *required) {
  if (!required) return;
  node *outputs = node_get(document, "outputs");
  if (!outputs) outputs = node_add(document, "outputs", node_new(work, NODE_LIST, &tree_defaults, 0));
  EACH_CHILD(wanted, required) {
    const char *type = node_text(wanted, "type");
    bool is_listed = false;
    EACH_CHILD(output, outputs) is_listed |= type && node_is(node_get(output, "type"), type);
    if (!is_listed) node_add(outputs, NULL, node_copy(work, wanted));
  }
}

static orr_status apply(workspace *work, node *document, const char *name, bool periodic, bool has_dynamics) {
  node *preset;
  ORR_TRY(tree_read(work, preset_path(work, name), true, &preset));
  if (!periodic) merge_layer(work, document, node_get(preset, "no_box"));
  if (has_dynamics) merge_layer(work, document, node_get(preset, "dynamics"));
  merge_layer(work, document, node_get(preset, "always"));
  add_required_outputs(work, document, node_get(preset, "required_outputs"));
  return ORR_OK;
}

orr_status presets_apply(workspace *work, node *document, const orr_system *system, bool has_dynamics) {
  node *chosen = node_find(work, document, "forcefield.preset");
  if (!chosen && system->preset) {
    node *forcefield = node_get(document, "forcefield");
    if (!forcefield) forcefield = node_add(document, "forcefield", node_new(work, NODE_MAPPING, &tree_defaults, 0));
    chosen = node_add(forcefield, "preset", node_scalar(work, system->preset, &tree_defaults, 0));
  }
  if (chosen) {
    ORR_TRY(node_expect(work, chosen, NODE_SCALAR));
    if (strchr(chosen->text, '/') || node_is(chosen, general_name) || !path_exists(preset_path(work, chosen->text)))
      return node_reject(work, chosen, "there is no preset '%s'; %s", chosen->text,
                         spelling_advice(work, chosen->text, preset_names(work)));
    ORR_TRY(apply(work, document, chosen->text, system->periodic, has_dynamics));
  }
  return apply(work, document, general_name, system->periodic, has_dynamics);
}
