/* keep.c: what goes into a checkpoint, and how it comes back. */
#include "domains/domains.h"

#include <orrery/cell.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 512 };

/* Either `memory` or `array` is set. */
typedef struct kept_item {
  const char *name;
  orr_context *owner;
  field_type type;
  void *memory;
  size_t count;
  orr_array *array;
  struct kept_item *next;
} kept_item;

static field_type type_of(orr_word word, size_t bytes) {
  if (word == ORR_FLOAT64 || word == ORR_REAL) return bytes == 4 ? FIELD_FLOAT32 : FIELD_FLOAT64;
  return bytes == 4 ? FIELD_INT32 : FIELD_INT64;
}

void sim_name_instance(orr_context *instance, const char *name) {
  instance->name = name;
}

/* "plugin/name"; "plugin#2/name" for a plugin's second instance, and "plugin#pull/name" for one that is named. */
static kept_item *item_named(orr_context *context, const char *name) {
  orr_sim *sim = context->sim;
  int ordinal = 1;
  for (int k = 0; k < context->number; k++) ordinal += sim->by_number[k]->plugin == context->plugin;
  char full[NAME_SIZE];
  if (context->name)
    snprintf(full, sizeof full, "%s#%s/%s", context->plugin->name, context->name, name);
  else if (ordinal == 1)
    snprintf(full, sizeof full, "%s/%s", context->plugin->name, name);
  else
    snprintf(full, sizeof full, "%s#%d/%s", context->plugin->name, ordinal, name);
  kept_item **link = &sim->kept;
  while (*link && strcmp((*link)->name, full) != 0) link = &(*link)->next;
  if (!*link) {
    *link = host_allocate(context, 1, sizeof **link);
    (*link)->name = copy_text(context, full), (*link)->owner = context;
  }
  context->must_consent = true;
  return *link;
}

/* False if the checkpoint lacks the item. */
static bool load_item(const kept_item *item, const checkpoint *from) {
  orr_sim *sim = item->owner->sim;
  const checkpoint_field *field = checkpoint_find(from, item->name);
  if (!field) return false;
  if (field->type != item->type || field->count != (item->array ? whole_count(sim, item->array) : item->count)) {
    host_fail(item->owner, "the checkpoint's field %s does not have the size that the plugin expects", item->name);
    return false;
  }
  if (item->array)
    upload_bytes(sim, item->array, field->values);
  else if (item->count)
    memcpy(item->memory, field->values, field_bytes(field));
  return true;
}

static bool resume_item(const kept_item *item) {
  const orr_sim *sim = item->owner->sim;
  return sim->resumed_from && !(sim->forgotten_kinds >> item->owner->plugin->kind & 1) &&
         load_item(item, sim->resumed_from);
}

bool host_keep(orr_context *context, const char *name, orr_word word, void *memory, size_t count) {
  if (is_leaders_output(context) && !orr_leads(context->sim->domain.network)) return false;
  kept_item *item = item_named(context, name);
  item->type = type_of(word, word == ORR_INT32 ? 4 : 8), item->memory = memory, item->count = count;
  return resume_item(item);
}

bool host_keep_array(orr_context *context, orr_array *array) {
  kept_item *item = item_named(context, array->name);
  item->type = type_of(array->word, word_bytes(context->sim, array->word)), item->array = array;
  return resume_item(item);
}

void load_kept(orr_sim *sim, unsigned kinds, const checkpoint *from) {
  for (const kept_item *item = sim->kept; item; item = item->next)
    if (kinds >> item->owner->plugin->kind & 1) load_item(item, from);
}

static void save_block(orr_sim *sim, const kept_item *item, checkpoint *to) {
  const owned_array *array = (const owned_array *)item->array;
  const size_t atoms = range_size(even_block(sim)), planes = (size_t)array->by_atom.planes;
  char *values = checkpoint_add(to, item->name, item->type, planes * atoms * (size_t)array->by_atom.width);
  checkpoint_mark_block(to, item->name, planes, whole_count(sim, item->array));
  for (size_t plane = 0; plane < planes; plane++)
    collect_atoms(sim, item->array, (int)plane, even_block(sim), values + plane * atoms * bytes_per_atom(sim, array));
}

static void save_item(orr_sim *sim, const kept_item *item, checkpoint *to) {
  if (!item->array) {
    void *values = checkpoint_add(to, item->name, item->type, item->count);
    if (item->count) memcpy(values, item->memory, field_bytes(to->fields));
  } else if (is_by_own_atoms(sim, item->array)) {
    save_block(sim, item, to);
  } else {
    download_bytes(sim, item->array, checkpoint_add(to, item->name, item->type, whole_count(sim, item->array)));
  }
}

void save_kept(orr_sim *sim, unsigned kinds, checkpoint *to) {
  for (const kept_item *item = sim->kept; item; item = item->next)
    if (kinds >> item->owner->plugin->kind & 1) save_item(sim, item, to);
}

orr_status sim_save(orr_sim *sim, checkpoint *to) {
  checkpoint_add_integer(to, "step", sim->step);
  checkpoint_add_integer(to, "in dynamics", sim->dynamics_started);
  save_batch(sim, to);
  save_state(sim, to);
  if (sim->has_traded) checkpoint_add_integer(to, "noise", (int64_t)host_number(sim_context(sim), "seed", 0));
  save_kept(sim, ~0U, to);
  return sim->status;
}

orr_status begin_from(orr_sim *sim, const sim_options *options) {
  sim->step = options->first_step;
  if (!options->state) return sim->status;
  saved_state state;
  ORR_TRY(find_own_state(sim, options->state, &state));
  double box[3][3];
  orr_cell_of_edges(state.edges, box);
  /* A device may plan for the shape of the system's box. */
  if (state.is_periodic && orr_cell_is_skewed(box) != orr_cell_is_skewed(sim->system.box))
    memcpy(sim->system.box, box, sizeof box);
  load_state(sim, &state, 1);
  orr_publish(sim_context(sim), "inherited_velocities", 1);
  sim->resumed_from = options->state;
  sim->forgotten_kinds = options->forgotten_kinds;
  if (!options->resumes) return sim->status;
  sim->has_traded = checkpoint_find(options->state, "noise");
  if (sim->has_traded) orr_publish(sim_context(sim), "seed", (double)checkpoint_integer(options->state, "noise", 0));
  sim->reviewed_step = sim->step = checkpoint_integer(options->state, "step", 0);
  sim->dynamics_started = checkpoint_integer(options->state, "in dynamics", 0) && !options->forgotten_kinds;
  sim->needs_placing = !sim->dynamics_started;
  return sim->status;
}
