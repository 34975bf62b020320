/* presets.c: merging presets under a run file. presets/defaults.yaml describes their form. */
#include "run/presets.h"

#include "config/paths.h"
#include "config/spelling.h"
#include "config/yaml_io.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char general_name[] = "defaults", presets_folder[] = "share/orrery/presets";

typedef struct {
  workspace *work;
  node *document;
  node *facts; /* about the system, for conditions */
} merging;

static const char *preset_path(workspace *work, const char *name) {
  return path_installed(work, workspace_format(work, "%s/%s.yaml", presets_folder, name));
}

/* Those of force fields, in the form of workspace_join. */
static const char *preset_names(workspace *work) {
  struct dirent **entries = NULL;
  const int count = scandir(path_installed(work, presets_folder), &entries, NULL, alphasort);
  const char *names = NULL;
  for (int i = 0; i < count; i++) {
    const char *stem = path_stem(work, entries[i]->d_name);
    node *preset;
    if (path_has_suffix(entries[i]->d_name, ".yaml") &&
        tree_read(work, preset_path(work, stem), true, &preset) == ORR_OK &&
        !node_is(node_get(preset, "listed"), "false"))
      names = workspace_join(work, names, stem);
    free(entries[i]);
  }
  free((void *)entries);
  return names;
}

static bool matches(const node *value, const node *wanted) {
  EACH_CHILD(choice, wanted) {
    if (matches(value, choice)) return true;
  }
  if (!wanted->text) return false;
  if (node_is(wanted, "absent")) return !value;
  if (node_is(wanted, "given")) return value && !node_is(value, "none");
  for (const node *item = value ? value->first : NULL; item; item = item->next)
    if (node_is(item, wanted->text)) return true;
  return value && value->text && fnmatch(wanted->text, value->text, 0) == 0;
}

static bool holds(const merging *in, const node *conditions) {
  for (const node *wanted = conditions ? conditions->first : NULL; wanted; wanted = wanted->next) {
    const node *fact = node_get(in->facts, wanted->key);
    if (!matches(fact ? fact : node_find(in->work, in->document, wanted->key), wanted)) return false;
  }
  return true;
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

static void merge_layer(const merging *in, const node *layer) {
  EACH_CHILD(under, layer) {
    node *section = node_get(in->document, under->key);
    if (section)
      merge_section(in->work, section, under);
    else if (strcmp(under->key, "when") != 0)
      node_add(in->document, under->key, node_copy(in->work, under));
  }
}

static orr_status merge_layers(const merging *in, node *layers) {
  if (!layers) return ORR_OK;
  ORR_TRY(node_expect(in->work, layers, NODE_LIST));
  EACH_CHILD(layer, layers) {
    node *conditions = node_get(layer, "when");
    ORR_TRY(node_expect(in->work, layer, NODE_MAPPING));
    if (conditions) ORR_TRY(node_expect(in->work, conditions, NODE_MAPPING));
    if (holds(in, conditions)) merge_layer(in, layer);
  }
  return ORR_OK;
}

static void add_required_outputs(const merging *in, const node *required) {
  workspace *work = in->work;
  node *document = in->document;
  if (!required) return;
  node *outputs = node_get(document, "outputs");
  if (!outputs) outputs = node_add_empty(work, document, "outputs", NODE_LIST);
  EACH_CHILD(choice, required) {
    const node *wanted = node_get(choice, "output");
    const char *type = node_text(wanted, "type");
    bool is_listed = false;
    EACH_CHILD(output, outputs) is_listed |= type && node_is(node_get(output, "type"), type);
    if (!is_listed && holds(in, node_get(choice, "when"))) node_add(outputs, NULL, node_copy(work, wanted));
  }
}

static node *describe_system(workspace *work, const orr_system *system) {
  bool is_charged = false;
  for (int atom = 0; system->charge && atom < system->atom_count; atom++) is_charged |= system->charge[atom] != 0;
  node *facts = node_new(work, NODE_MAPPING, &tree_defaults, 0);
  node_add_text(work, facts, "periodic", system->periodic ? "true" : "false");
  node_add_text(work, facts, "charged", is_charged ? "true" : "false");
  return facts;
}

/* A guess at these settings would run, and be wrong. Another force field plugin has keys of its own. */
static orr_status require_settings(workspace *work, node *document, const node *general) {
  const node *forcefield = node_get(document, "forcefield"), *type = node_get(forcefield, "type");
  if (type && !matches(type, node_get(general, "presets_are_for"))) return ORR_OK;
  const bool has_cutoff = node_get(forcefield, "cutoff"), has_electrostatics = node_get(document, "electrostatics");
  if (has_cutoff && has_electrostatics) return ORR_OK;
  const node *topology = node_find(work, document, "system.topology");
  return node_reject(work, topology ? topology : document,
                     "this topology does not say which settings its force field needs. Set forcefield.preset to one of "
                     "%s; or else give %s%s%s",
                     preset_names(work), has_cutoff ? "" : "forcefield.cutoff",
                     has_cutoff || has_electrostatics ? "" : " and ",
                     has_electrostatics ? "" : "the section 'electrostatics'");
}

static orr_status read_preset(workspace *work, node *name, node **preset) {
  ORR_TRY(node_expect(work, name, NODE_SCALAR));
  if (strchr(name->text, '/') || node_is(name, general_name) || !path_exists(preset_path(work, name->text)))
    return node_reject(work, name, "there is no preset '%s'; %s", name->text,
                       spelling_advice(work, name->text, preset_names(work)));
  return tree_read(work, preset_path(work, name->text), true, preset);
}

orr_status presets_apply(workspace *work, node *document, const orr_system *system) {
  node *chosen = node_find(work, document, "forcefield.preset"), *general, *preset = NULL;
  if (!chosen && system->preset) {
    node *forcefield = node_get(document, "forcefield");
    if (!forcefield) forcefield = node_add_empty(work, document, "forcefield", NODE_MAPPING);
    chosen = node_add_text(work, forcefield, "preset", system->preset);
  }
  ORR_TRY(tree_read(work, preset_path(work, general_name), true, &general));
  ORR_TRY(chosen ? read_preset(work, chosen, &preset) : require_settings(work, document, general));
  const merging in = {work, document, describe_system(work, system)};
  ORR_TRY(merge_layers(&in, node_get(general, "before_preset")));
  ORR_TRY(merge_layers(&in, node_get(preset, "layers")));
  ORR_TRY(merge_layers(&in, node_get(general, "layers")));
  add_required_outputs(&in, node_get(general, "required_outputs"));
  return ORR_OK;
}
