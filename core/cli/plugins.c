/* plugins.c: the command `orrery plugins`, which describes plugins as text or as Markdown. */
#include "cli/cli.h"

#include "config/fill.h"
#include "config/spelling.h"
#include "lua/protocol.h"

/* How a plugin's keys are printed. Each format takes texts: the heading, or a key's name, values, default and help. */
typedef struct {
  const char *heading, *key;
  bool is_markdown;
} layout;

static const layout as_text = {"\n%s:\n", "  %s: %s; %s\n      %s\n", false};
static const layout as_markdown = {"\n| %s | Values | Default | Meaning |\n|---|---|---|---|\n",
                                   "| `%s` | %s | %s | %s |\n", true};

const char *template_name(const orr_plugin *plugin) {
  static const char *const geometries[] = {"pair", "position", "bond", "angle", "dihedral"};
  if (plugin->kind != ORR_TERM) return kind_name(plugin->kind);
  const size_t geometry = ((const orr_term *)plugin->interface)->geometry;
  return geometry < COUNT_OF(geometries) ? geometries[geometry] : kind_name(ORR_TERM);
}

/* `text` may be NULL. */
static const char *shown(workspace *work, const layout *style, const char *text) {
  if (!text || !style->is_markdown) return text ? text : "";
  char *escaped = workspace_allocate(work, 2 * strlen(text) + 1), *end = escaped;
  for (; *text; *end++ = *text++)
    if (strchr("|*<", *text)) *end++ = '\\';
  return escaped;
}

static const char *describe_values(workspace *work, const orr_parameter *row) {
  static const char *const type_names[] = {
      [ORR_BOOLEAN] = "true or false",
      [ORR_INTEGER] = "whole number",
      [ORR_INTEGER_TRIPLE] = "three whole numbers",
      [ORR_NUMBER] = "number",
      [ORR_SCHEDULE] = "number or schedule",
      [ORR_TEXT] = "text",
      [ORR_INPUT_FILE] = "input file",
      [ORR_OUTPUT_FILE] = "file in the run's folder",
      [ORR_TEXT_LIST] = "list of texts",
      [ORR_INPUT_FILES] = "list of input files",
      [ORR_SELECTION] = "selection",
      [ORR_TREE] = "value, list or mapping",
      [ORR_INTERVAL] = "time or 'N steps'",
  };
  const char *text = row->choices ? row->choices : type_names[row->type];
  if (row->unit) text = workspace_format(work, "%s in %s", text, row->unit);
  if (row->above) text = workspace_format(work, "%s, above %s", text, row->above);
  if (row->at_least) text = workspace_format(work, "%s, at least %s", text, row->at_least);
  if (row->at_most) text = workspace_format(work, "%s, at most %s", text, row->at_most);
  return row->may_be_none ? workspace_format(work, "%s, or none", text) : text;
}

static void print_key(workspace *work, const layout *style, const orr_parameter *row) {
  const char *fallback = row->optional ? "optional" : "required";
  if (row->fallback) fallback = workspace_format(work, style->is_markdown ? "%s" : "default %s", row->fallback);
  printf(style->key, row->name, shown(work, style, describe_values(work, row)), shown(work, style, fallback),
         shown(work, style, row->help));
}

static void print_term_parameters(workspace *work, const layout *style, const char *heading,
                                  const orr_term_parameter *table) {
  static const char *const rules[] = {[ORR_ARITHMETIC] = "arithmetic",
                                      [ORR_GEOMETRIC] = "geometric",
                                      [ORR_HARMONIC] = "harmonic",
                                      [ORR_OF_SECOND] = NULL};
  if (table && table->name) printf(style->heading, heading);
  for (const orr_term_parameter *row = table; row && row->name; row++) {
    if (row->is_derived || row->mixing == ORR_OF_SECOND) continue;
    const char *rule = rules[row->mixing], *help = row->help ? row->help : "";
    const char *own = row->atom_property ? workspace_format(work, "the atom's %s", row->atom_property) : NULL;
    print_key(work, style,
              &(orr_parameter){row->key ? row->key : row->name, row->is_curve ? ORR_INPUT_FILE : ORR_NUMBER,
                               .unit = row->unit, .fallback = own ? own : row->fallback, .above = row->above,
                               .at_least = row->at_least,
                               .help = rule ? workspace_format(work, "%s. Mixing: %s", help, rule) : help});
  }
}

static void print_keys(workspace *work, const layout *style, const orr_plugin *plugin) {
  const orr_term *term = plugin->kind == ORR_TERM ? plugin->interface : NULL;
  const bool has_keys = plugin->parameters && plugin->parameters->name;
  if ((plugin->kind == ORR_TRANSFORM || plugin->kind == ORR_FORMAT) && has_keys)
    puts("Its keys go in the section `system`.");
  EACH_PARAMETER(row, plugin->parameters) {
    if (row->enlists) printf("Its keys go in the section `forcefield`, where `%s` turns it on.\n", row->name);
  }
  if (plugin->kind == ORR_FORCEFIELD) puts("A preset replaces these defaults; `orrery check` shows the result.");
  if (has_keys) printf(style->heading, "Keys");
  EACH_PARAMETER(row, plugin->parameters) print_key(work, style, row);
  if (!has_keys && !term) puts("It has no keys.");
  if (!term) return;
  if (term->parameters && !style->is_markdown)
    puts("In an item of forcefield.terms, its parameters go under parameters, per_type, per_atom or per_term.");
  print_term_parameters(work, style, "Parameters", term->parameters);
  if (term->alternative) print_term_parameters(work, style, "Or else", term->alternative->parameters);
}

static void list_plugins(workspace *work, const registry *plugins, const orr_plugin *protocols) {
  for (orr_kind kind = ORR_DEVICE; kind <= ORR_OUTPUT; kind++) {
    EACH_PLUGIN(file, plugins) {
      if (plugin_is(file, kind))
        printf("%-17s %-19s %s\n", kind_name(kind), file->name, shown(work, &as_text, file->entry->plugin->summary));
    }
  }
  for (; protocols->name; protocols++) printf("%-17s %-19s %s\n", "protocol", protocols->name, protocols->summary);
  EACH_PLUGIN(file, plugins) {
    if (!file->entry) printf("%-17s %-19s %s\n", "not loaded", file->name, file->fault);
  }
}

static void print_entry(workspace *work, const char *name, const orr_plugin *plugin) {
  printf("\n### %s\n\n%s.\n", name, shown(work, &as_markdown, plugin->summary));
  print_keys(work, &as_markdown, plugin);
}

static void print_reference(workspace *work, const registry *plugins, const orr_plugin *protocols) {
  puts("# Reference\n\nEvery plugin and its keys, from their parameter tables. The sections `system` and `run` are in\n"
       "[run-file.md](run-file.md). To write this page anew: `build/bin/orrery plugins --markdown >docs/reference.md`");
  for (orr_kind kind = ORR_DEVICE; kind <= ORR_OUTPUT; kind++) {
    printf("\n## Kind: %s\n", kind_name(kind));
    EACH_PLUGIN(file, plugins) {
      if (plugin_is(file, kind)) print_entry(work, file->name, file->entry->plugin);
    }
  }
  puts("\n## Protocols");
  for (; protocols->name; protocols++) print_entry(work, protocols->name, protocols);
}

static orr_status describe_plugin(workspace *work, const registry *plugins, const orr_plugin *protocols,
                                  const char *name) {
  const plugin_file *found = registry_find(plugins, name);
  const char *names = NULL;
  for (; protocols->name && strcmp(protocols->name, name) != 0; protocols++)
    names = workspace_join(work, names, protocols->name);
  if (protocols->name) {
    printf("%s (protocol): %s\n", name, protocols->summary);
    print_keys(work, &as_text, protocols);
    if (!found) return ORR_OK;
    putchar('\n'); /* a bias may have the same name */
  }
  if (!found) {
    EACH_PLUGIN(file, plugins) names = workspace_join(work, names, file->name);
    return workspace_fail(work, ORR_BAD_INPUT, "there is no plugin '%s'; %s", name, spelling_advice(work, name, names));
  }
  if (!found->entry) return workspace_fail(work, ORR_FAILED, "cannot load the plugin: %s", found->fault);
  const orr_plugin *plugin = found->entry->plugin;
  printf("%s (%s): %s\nfile: %s\n", name, kind_name(plugin->kind), shown(work, &as_text, plugin->summary), found->path);
  print_keys(work, &as_text, plugin);
  return ORR_OK;
}

orr_status command_plugins(workspace *work, const char *name) {
  registry plugins = {0};
  registry_scan(work, &plugins);
  const orr_plugin *protocols;
  ORR_TRY(protocol_list(work, &protocols));
  if (name && strcmp(name, "--markdown") != 0) return describe_plugin(work, &plugins, protocols, name);
  (name ? print_reference : list_plugins)(work, &plugins, protocols);
  return ORR_OK;
}
