/* plugins.c: the command `orrery plugins`. */
#include "cli/cli.h"

#include "config/fill.h"
#include "config/spelling.h"

static const char *summary_of(const orr_plugin *plugin) {
  return plugin->summary ? plugin->summary : "";
}

static void list_plugins(const registry *plugins) {
  for (orr_kind kind = ORR_DEVICE; kind <= ORR_OUTPUT; kind++) {
    EACH_PLUGIN(file, plugins) {
      if (plugin_is(file, kind))
        printf("%-17s %-17s %s\n", kind_name(kind), file->name, summary_of(file->entry->plugin));
    }
  }
  EACH_PLUGIN(file, plugins) {
    if (!file->entry) printf("%-17s %-17s %s\n", "not loaded", file->name, file->fault);
  }
}

static void print_key(const orr_parameter *row) {
  static const char *const type_names[] = {
      [ORR_BOOLEAN] = "true or false",
      [ORR_INTEGER] = "whole number",
      [ORR_INTEGER_TRIPLE] = "three whole numbers",
      [ORR_NUMBER] = "number",
      [ORR_TEXT] = "text",
      [ORR_INPUT_FILE] = "input file",
      [ORR_OUTPUT_FILE] = "file in the run's folder",
      [ORR_TEXT_LIST] = "list of texts",
      [ORR_INPUT_FILES] = "list of input files",
      [ORR_SELECTION] = "selection",
      [ORR_TREE] = "list or mapping",
      [ORR_INTERVAL] = "time or 'N steps'",
  };
  printf("\n  %s: %s", row->name, row->type == ORR_CHOICE ? row->choices : type_names[row->type]);
  if (row->unit) printf(" in %s", row->unit);
  if (row->above) printf(", above %s", row->above);
  if (row->at_least) printf(", at least %s", row->at_least);
  if (row->at_most) printf(", at most %s", row->at_most);
  if (row->may_be_none) printf(", or none");
  if (row->fallback)
    printf("; default %s\n", row->fallback);
  else
    puts(row->optional ? "; optional" : "; required");
  if (row->help) printf("      %s\n", row->help);
}

static void print_term_parameters(const orr_term_parameter *row, bool on_pairs) {
  static const char *const rules[] = {"no", "arithmetic", "geometric", "harmonic"};
  for (; row->name && !row->is_derived; row++) {
    print_key(&(orr_parameter){row->key ? row->key : row->name, row->is_curve ? ORR_INPUT_FILE : ORR_NUMBER,
                               .unit = row->unit, .fallback = row->fallback, .optional = row->atom_property,
                               .above = row->above, .at_least = row->at_least, .help = row->help});
    if (row->atom_property) printf("      By default the atom's %s\n", row->atom_property);
    if (on_pairs && row->mixing < ORR_OF_FIRST) printf("      It has %s mixing\n", rules[row->mixing]);
  }
}

static void describe_term(const orr_term *term) {
  if (term->column_help) printf("columns: %s\n", term->column_help);
  if (!term->parameters) return;
  puts("In an item of forcefield.terms, these go under parameters, per_type, per_atom or per_term:");
  print_term_parameters(term->parameters, term->geometry == ORR_ON_PAIRS);
  if (!term->alternative) return;
  puts("\nOr these in their place:");
  print_term_parameters(term->alternative->parameters, term->geometry == ORR_ON_PAIRS);
}

static void describe_plugin(const plugin_file *file) {
  const orr_plugin *plugin = file->entry->plugin;
  printf("%s (%s): %s\nfile: %s\n", plugin->name, kind_name(plugin->kind), summary_of(plugin), file->path);
  if (plugin->kind == ORR_TERM) describe_term(plugin->interface);
  if ((plugin->kind == ORR_TRANSFORM || plugin->kind == ORR_FORMAT) && plugin->parameters)
    puts("Its keys go in the section `system`.");
  EACH_PARAMETER(row, plugin->parameters) {
    if (row->enlists) printf("Its keys go in the section `forcefield`, where %s turns it on.\n", row->name);
  }
  if (plugin->kind == ORR_FORCEFIELD) puts("A preset replaces these defaults; `orrery check` shows the result.");
  if (plugin->kind != ORR_TERM && (!plugin->parameters || !plugin->parameters->name)) puts("It has no keys.");
  EACH_PARAMETER(row, plugin->parameters) print_key(row);
}

orr_status command_plugins(workspace *work, const char *name) {
  registry plugins = {0};
  registry_scan(work, &plugins);
  if (!name) {
    list_plugins(&plugins);
    return ORR_OK;
  }
  const plugin_file *found = registry_find(&plugins, name);
  if (!found) {
    const char *names = NULL;
    EACH_PLUGIN(file, &plugins) names = workspace_join(work, names, file->name);
    return workspace_fail(work, ORR_BAD_INPUT, "there is no plugin '%s'; %s", name, spelling_advice(work, name, names));
  }
  if (!found->entry) return workspace_fail(work, ORR_FAILED, "cannot load the plugin: %s", found->fault);
  describe_plugin(found);
  return ORR_OK;
}
