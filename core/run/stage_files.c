/* stage_files.c: lays each stage over the rest of the run file. */
#include "config/fill.h"
#include "config/units.h"
#include "run/assemble.h"
#include "run/stages.h"

#include <math.h>
#include <string.h>

static void drop(node *mapping, const char *key) {
  node_remove(node_get(mapping, key));
}

static const char *type_of(const node *section) {
  return section->kind == NODE_SCALAR ? section->text : node_text(section, "type");
}

/* Sections merge key by key, unless the stage gives another type. Anything else is replaced. */
static void lay_over(workspace *work, node *document, const node *section) {
  node *below = node_get(document, section->key);
  const bool is_other = below && type_of(section) && type_of(below) && strcmp(type_of(section), type_of(below)) != 0;
  if (below && !is_other && type_of(below) && section->kind == NODE_SCALAR) return;
  if (below && below->kind == NODE_SCALAR) expand_section(work, below);
  if (!below || is_other || section->kind != NODE_MAPPING || below->kind != NODE_MAPPING) {
    drop(document, section->key);
    node_add(document, section->key, node_copy(work, section));
    return;
  }
  EACH_CHILD(value, section) {
    drop(below, value->key);
    node_add(below, value->key, node_copy(work, value));
  }
}

static orr_status check_name(workspace *work, const node *stage, const node *earlier_stages) {
  node *name = node_get(stage, "name");
  if (!name) return node_reject(work, stage, "the key 'name' is missing; it names the stage's folder");
  ORR_TRY(node_expect(work, name, NODE_SCALAR));
  const char *fault = folder_name_fault(name->text);
  if (fault) return node_reject(work, name, "'%s' cannot name a folder in the run's: %s", name->text, fault);
  EACH_CHILD(other, earlier_stages) {
    if (strcasecmp(node_text(other, "name"), name->text) == 0)
      return node_reject(work, name, "an earlier stage is named '%s' too", name->text);
  }
  return ORR_OK;
}

static const node *length_of(const node *document) {
  const node *run = node_get(document, "run");
  return node_get(document, "protocol") ?: node_get(run, "steps") ?: node_get(run, "duration");
}

static bool has_dynamics(const node *document) {
  const node *length = length_of(document);
  long double amount = 1;
  return length && !(length->text && units_split(length->text, &amount) && amount == 0);
}

/* A bad value is refused later, when the stage is loaded. */
static bool minimizes(const node *document) {
  const node *value = node_get(node_get(document, "run"), "minimize");
  bool is_set = false;
  workspace scratch = {0};
  if (value) fill_value(&scratch, &(orr_parameter){.type = ORR_BOOLEAN}, node_copy(&scratch, value), NAN, &is_set);
  workspace_free(&scratch);
  return is_set;
}

/* A stage that asks to minimize must not go on with the length that was meant for production. */
static node *merge(workspace *work, const node *common, const node *stage) {
  node *merged = node_copy(work, common), *run = node_get(merged, "run");
  merged->source = stage->source, merged->line = stage->line;
  if (length_of(stage) || minimizes(stage)) drop(run, "steps"), drop(run, "duration");
  const node *timed = length_of(stage) ? stage : merged;
  if (length_of(timed) ? !has_dynamics(timed) : minimizes(stage) || minimizes(common))
    drop(merged, "integrator"), drop(merged, "outputs"), drop(run, "velocities");
  EACH_CHILD(section, stage) lay_over(work, merged, section);
  return merged;
}

orr_status stages_expand(workspace *work, node *document, node **stages) {
  node *listed = node_get(document, "stages"), *common = node_copy(work, document);
  ORR_TRY(node_expect(work, listed, NODE_LIST));
  if (listed->count < 1 || listed->count > MAX_STAGES)
    return node_reject(work, listed, "expected from 1 to %d stages", MAX_STAGES);
  drop(common, "stages");
  /* A protocol that stands beside the stages belongs to the last. */
  if (node_get(common, "protocol") && listed->last->kind == NODE_MAPPING && !node_get(listed->last, "protocol"))
    node_add(listed->last, "protocol", node_copy(work, node_get(common, "protocol")));
  else if (node_get(common, "protocol") && listed->last->kind == NODE_MAPPING)
    return node_reject(work, node_get(common, "protocol"), "the last stage has a protocol too; keep one of the two");
  drop(common, "protocol");
  ORR_TRY(check_sections(work, common, NULL));
  *stages = node_new(work, NODE_LIST, listed->source, listed->line);
  EACH_CHILD(stage, listed) {
    ORR_TRY(node_expect(work, stage, NODE_MAPPING));
    ORR_TRY(check_sections(work, stage, "name"));
    ORR_TRY(check_name(work, stage, *stages));
    /* Minimizing and drawing velocities begin a run, so later stages do not inherit them. */
    const node *merged = node_add(*stages, NULL, merge(work, common, stage));
    drop(node_get(common, "run"), "minimize");
    if (has_dynamics(merged)) drop(node_get(common, "run"), "velocities");
  }
  return ORR_OK;
}

node *stage_document(workspace *work, const node *stage) {
  node *document = node_copy(work, stage);
  drop(document, "name");
  return document;
}
