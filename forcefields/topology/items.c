/* items.c: the keys of the items in forcefield.terms, and what items of every geometry do alike. */
#include "items.h"

#include <orrery/cell.h>

enum { MAX_NAME = 40 };

#define TREE_KEY(key) \
  { #key, ORR_TREE, offsetof(item_keys, key), .optional = true }
static const orr_parameter type_key[] = {{.name = "type", .type = ORR_TEXT}, {0}};
static const orr_parameter common_keys[] = {{"name", ORR_TEXT, offsetof(item_keys, name), .optional = true},
                                            {"replaces", ORR_TEXT, offsetof(item_keys, replaces), .optional = true},
                                            {"atoms", ORR_SELECTION, offsetof(item_keys, atoms), .optional = true},
                                            TREE_KEY(parameters),
                                            TREE_KEY(per_type),
                                            {0}};
static const orr_parameter pair_keys[] = {TREE_KEY(between), TREE_KEY(per_atom), TREE_KEY(mixing), {0}};
static const orr_parameter position_keys[] = {TREE_KEY(centre), TREE_KEY(per_atom), TREE_KEY(per_term), {0}};
static const orr_parameter listed_keys[] = {TREE_KEY(between), TREE_KEY(per_term), {0}};
static const orr_parameter range_keys[] = {
    {"cutoff", ORR_NUMBER, offsetof(pair_range, cutoff), .unit = "nm", .optional = true, .above = "0 nm"},
    {"vdw_modifier", ORR_CHOICE, offsetof(pair_range, modifier), .optional = true, .choices = MODIFIER_CHOICES},
    {"switch_distance", ORR_NUMBER, offsetof(pair_range, switch_distance), .unit = "nm", .optional = true,
     .at_least = "0 nm"},
    {"dispersion_correction", ORR_BOOLEAN, offsetof(pair_range, has_tail), .optional = true},
    {0}};
static const orr_parameter no_keys[] = {{0}};

const char *key_of(const orr_term_parameter *parameter) {
  return parameter->key ? parameter->key : parameter->name;
}

/* A term that only adds to the topology's pairs takes no tail unless it asks for one. */
static orr_status read_range(const forcefield *self, const item *of) {
  const orr_node *node = of->term->node;
  pair_range *range = &of->term->range;
  range->modifier = self->range.modifier;
  range->has_tail = self->range.has_tail && (of->keys.replaces || !self->pairs);
  ORR_TRY(orr->read_keys(of->context, node, range_keys, range));
  if (isnan(range->cutoff)) range->cutoff = self->range.cutoff;
  if (isnan(range->switch_distance) && is_switch(range->modifier)) range->switch_distance = self->range.switch_distance;
  if (range->cutoff <= self->range.cutoff) return ORR_OK;
  return refuse_term(of->term, of->context, "cutoff",
                     "a term cannot reach beyond the force field's cutoff of %g nm; raise that", self->range.cutoff);
}

static orr_status make_form(term *of, orr_context *context) {
  if (!of->form->make) return ORR_OK;
  orr_term *made = orr->allocate(context, 1, sizeof *made);
  *made = *of->form;
  of->form = made;
  of->self = orr->allocate(context, 1, of->plugin->size);
  if (of->plugin->parameters) ORR_TRY(orr->read_keys(context, of->node, of->plugin->parameters, of->self));
  return made->make(of->self, context, of->node, made);
}

static orr_status check_name(const item *of) {
  static const char *const taken[] = {"step",        "time",     "total",  "potential", "kinetic",
                                      "temperature", "pressure", "volume", "density",   NULL};
  const char *name = of->keys.name;
  if (!name) return ORR_OK;
  const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
  if (name[length] || !length || length > MAX_NAME || *name == '-')
    return refuse_term(of->term, of->context, "name", "a name has up to %d letters, digits, - and _", MAX_NAME);
  for (const char *const *other = taken; *other; other++)
    if (!strcmp(name, *other))
      return refuse_term(of->term, of->context, "name", "the outputs already have '%s'; choose another name", name);
  return ORR_OK;
}

static bool is_key_of(const orr_parameter *const *tables, const char *key) {
  for (; *tables; tables++)
    for (const orr_parameter *row = *tables; row->name; row++)
      if (!strcmp(row->name, key)) return true;
  return false;
}

/* Other plugins take their values beside `type`, so users write a term's there too. */
static orr_status refuse_loose_values(const item *of, const orr_parameter *const *tables,
                                      const orr_term_parameter *parameters) {
  for (const orr_term_parameter *row = parameters; row->name; row++) {
    const orr_node *loose = orr_child(of->term->node, key_of(row));
    if (loose && !is_key_of(tables, loose->key))
      return orr->reject_at(of->context, loose, "a term takes its values as parameters: {%s: ...}", loose->key);
  }
  return ORR_OK;
}

static orr_status read_item(const forcefield *self, item *of) {
  orr_context *context = of->context;
  const orr_node *node = of->term->node;
  const orr_plugin *plugin = of->term->plugin;
  ORR_TRY(make_form(of->term, context));
  ORR_TRY(load_term(of->term, context));
  const orr_geometry geometry = of->term->form->geometry;
  if (!of->term->form->parameters)
    return refuse_term(of->term, context, "type", "the plugin %s does not name its parameters", plugin->name);
  const orr_parameter *own = geometry == ORR_ON_PAIRS       ? pair_keys
                             : geometry == ORR_ON_POSITIONS ? position_keys
                                                            : listed_keys;
  const orr_parameter *tables[] = {
      type_key, common_keys, own, geometry == ORR_ON_PAIRS ? range_keys : no_keys, plugin->parameters, NULL};
  ORR_TRY(refuse_loose_values(of, tables, of->term->form->parameters));
  if (of->term->form->alternative) ORR_TRY(refuse_loose_values(of, tables, of->term->form->alternative->parameters));
  ORR_TRY(orr->check_keys(context, node, tables));
  ORR_TRY(orr->read_keys(context, node, common_keys, &of->keys));
  ORR_TRY(orr->read_keys(context, node, own, &of->keys));
  if (geometry == ORR_ON_POSITIONS) orr_publish(context, "external_forces", 1);
  if (geometry == ORR_ON_PAIRS || of->keys.replaces) orr_publish(context, "added_pair_terms", 1);
  if (geometry == ORR_ON_PAIRS) ORR_TRY(read_range(self, of));
  return check_name(of);
}

orr_status read_items(forcefield *self, orr_context *context) {
  item **link = &self->items;
  ORR_EACH_CHILD(node, self->item_nodes) {
    const orr_plugin *plugin = orr->find_plugin(context, orr_child(node, "type")->text);
    if (plugin->kind != ORR_TERM) continue;
    item *added = *link = orr->allocate(context, 1, sizeof *added);
    link = &added->next;
    added->context = context;
    added->term = orr->allocate(context, 1, sizeof *added->term);
    *added->term = (term){.plugin = plugin, .form = plugin->interface, .node = node};
    ORR_TRY(read_item(self, added));
  }
  return ORR_OK;
}

static orr_status select_atoms(item *of) {
  static const orr_parameter side = {.name = "between", .type = ORR_SELECTION};
  const orr_node *between = of->keys.between;
  if (!between) {
    ORR_TRY(orr->select(of->context, of->keys.atoms ? of->keys.atoms : "all", &of->first));
    of->second = of->first;
    return ORR_OK;
  }
  if (of->keys.atoms) return orr->reject_at(of->context, between, "give either `atoms` or `between`");
  if (between->kind != ORR_NODE_LIST || between->count != 2)
    return orr->reject_at(of->context, between, "expected two selections, such as [protein, water]");
  ORR_EACH_CHILD(node, between) {
    const char *text;
    ORR_TRY(orr->read_value(of->context, node, &side, (void *)&text));
    ORR_TRY(orr->select(of->context, text, node->next ? &of->first : &of->second));
  }
  return ORR_OK;
}

static orr_status read_centre(const item *of) {
  static const orr_parameter coordinate = {.name = "centre", .type = ORR_NUMBER, .unit = "nm"};
  const orr_system *system = orr->system(of->context);
  const orr_node *centre = of->keys.centre;
  double *next = of->term->centre;
  of->term->has_centre = centre || of->term->form->is_centred;
  if (of->term->form->geometry == ORR_ON_POSITIONS && !of->term->has_centre)
    orr_publish(of->context, "energy_depends_on_origin", 1);
  if (of->term->has_centre && system->periodic) orr_cell_position(system->box, (double[]){0.5, 0.5, 0.5}, next);
  if (centre && (centre->kind != ORR_NODE_LIST || centre->count != 3))
    return orr->reject_at(of->context, centre, "expected three lengths, such as [1 nm, 1 nm, 2 nm]");
  ORR_EACH_CHILD(node, centre) ORR_TRY(orr->read_value(of->context, node, &coordinate, next++));
  return ORR_OK;
}

bool is_replaced(const item *by, const term *of) {
  const char *name = by->keys.replaces;
  return name && !of->node && of->form->geometry == by->term->form->geometry &&
         (!strcmp(of->table->form, name) || !strcmp(of->table->energy, name));
}

/* A term that replaces another reports under that one's name, unless it has its own. */
static orr_status find_replaced(const forcefield *self, item *of) {
  const char *choices = NULL;
  const orr_geometry geometry = of->term->form->geometry;
  EACH_TERM(other, geometry == ORR_ON_PAIRS ? self->pairs : self->listed) {
    if (is_replaced(of, other)) {
      if (!of->keys.name) of->keys.name = other->table->energy;
      return ORR_OK;
    }
    if (!other->node && other->form->geometry == geometry)
      choices = choices ? lasting_text(of->context, "%s, %s", choices, other->table->form) : other->table->form;
  }
  if (!choices)
    return refuse_term(of->term, of->context, "replaces", "the topology has no term on the same number of atoms");
  return refuse_term(of->term, of->context, "replaces",
                     "the topology has no such term '%s' on the same number of atoms; %s", of->keys.replaces,
                     orr->advise(of->context, of->keys.replaces, choices));
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const orr_name *)a)->text, ((const orr_name *)b)->text);
}

static const type_names *list_type_names(orr_context *context) {
  const orr_system *system = orr->system(context);
  const size_t atoms = (size_t)system->atom_count;
  type_names *types = orr->allocate(context, 1, sizeof *types);
  orr_name *names = types->names =
      memcpy(orr->allocate(context, atoms, sizeof *names), system->type_name, atoms * sizeof *names);
  qsort(names, atoms, sizeof *names, compare_names);
  for (size_t k = 0; k < atoms; k++)
    if (!k || compare_names(names + k, names + types->count - 1)) names[types->count++] = names[k];
  types->of_atom = orr->allocate(context, atoms, sizeof *types->of_atom);
  for (size_t atom = 0; atom < atoms; atom++)
    types->of_atom[atom] = (int32_t)((orr_name *)bsearch(system->type_name + atom, names, (size_t)types->count,
                                                         sizeof *names, compare_names) -
                                     names);
  return types;
}

orr_status add_items(forcefield *self, orr_context *context) {
  const type_names *types = NULL;
  start_classes(self, context);
  for (item *each = self->items; each; each = each->next) {
    if (each->keys.per_type && !orr->system(context)->type_name)
      return orr->reject_at(context, each->keys.per_type, "this system's atom types have no names; use per_atom");
    if (each->keys.per_type) each->types = types = types ? types : list_type_names(context);
    if (each->keys.replaces) ORR_TRY(find_replaced(self, each));
    ORR_TRY(select_atoms(each));
    ORR_TRY(read_centre(each));
    ORR_TRY(read_values(each));
    if (each->term->form->geometry == ORR_ON_PAIRS) ORR_TRY(refine_for_item(self, each));
  }
  spread_over_classes(self, context);
  for (const item *each = self->items; each; each = each->next) {
    const bool on_pairs = each->term->form->geometry == ORR_ON_PAIRS;
    ORR_TRY(on_pairs ? fill_pair_item(self, each) : fill_listed_item(self, each));
    append_term(on_pairs ? &self->pairs : &self->listed, each->term);
  }
  return ORR_OK;
}
