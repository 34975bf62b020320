/* tree.c: building, searching and editing documents. */
#include "config/tree.h"

#include <stdlib.h>
#include <string.h>

const tree_source tree_defaults = {.name = "the defaults", .folder = ".", .is_default = true};

const tree_source *tree_source_new(workspace *work, const char *name, const char *folder) {
  tree_source *source = workspace_allocate(work, sizeof *source);
  source->name = workspace_format(work, "%s", name);
  source->folder = workspace_format(work, "%s", folder);
  return source;
}

node *node_new(workspace *work, node_kind kind, const tree_source *source, int line) {
  node *value = workspace_allocate(work, sizeof *value);
  *value = (node){.kind = kind, .source = source, .line = line};
  return value;
}

node *node_scalar(workspace *work, const char *text, const tree_source *source, int line) {
  node *value = node_new(work, NODE_SCALAR, source, line);
  value->text = workspace_format(work, "%s", text);
  return value;
}

node *node_copy(workspace *work, const node *original) {
  node *copy = node_new(work, original->kind, original->source, original->line);
  copy->text = original->text;
  copy->is_lua_number = original->is_lua_number;
  EACH_CHILD(child, original) node_add(copy, child->key, node_copy(work, child));
  return copy;
}

/* `sources` holds the parent's source and its copy, which most children share. */
static node *import_from(workspace *work, const node *original, const tree_source *const sources[2]) {
  const tree_source *own[2] = {original->source, sources[1]};
  if (own[0] != sources[0]) {
    tree_source *copy = workspace_allocate(work, sizeof *copy);
    *copy = (tree_source){workspace_format(work, "%s", own[0]->name),
                          own[0]->folder ? workspace_format(work, "%s", own[0]->folder) : NULL, own[0]->is_default};
    own[1] = copy;
  }
  node *copy = node_new(work, original->kind, own[1], original->line);
  copy->text = original->text ? workspace_format(work, "%s", original->text) : NULL;
  copy->is_lua_number = original->is_lua_number;
  EACH_CHILD(child, original)
  node_add(copy, child->key ? workspace_format(work, "%s", child->key) : NULL, import_from(work, child, own));
  return copy;
}

node *node_import(workspace *work, const node *original) {
  return import_from(work, original, (const tree_source *const[]){&tree_defaults, &tree_defaults});
}

node *node_add(node *parent, const char *key, node *child) {
  child->key = key;
  child->parent = parent;
  child->next = NULL;
  *(parent->last ? &parent->last->next : &parent->first) = child;
  parent->last = child;
  parent->count++;
  return child;
}

node *node_add_text(workspace *work, node *parent, const char *key, const char *text) {
  return text ? node_add(parent, key, node_scalar(work, text, &tree_defaults, 0)) : NULL;
}

node *node_add_empty(workspace *work, node *parent, const char *key, node_kind kind) {
  return node_add(parent, key, node_new(work, kind, &tree_defaults, 0));
}

void node_assign(node *target, const node *value) {
  const node old = *target;
  *target = *value;
  target->key = old.key;
  target->parent = old.parent;
  target->next = old.next;
  EACH_CHILD(child, target) child->parent = target;
}

void node_remove(node *child) {
  if (!child) return;
  node *parent = child->parent, *before = NULL;
  for (node *other = parent->first; other != child; other = other->next) before = other;
  *(before ? &before->next : &parent->first) = child->next;
  if (parent->last == child) parent->last = before;
  parent->count--;
}

node *node_get(const node *mapping, const char *key) {
  if (!mapping || mapping->kind != NODE_MAPPING) return NULL;
  EACH_CHILD(child, mapping) {
    if (strcmp(child->key, key) == 0) return child;
  }
  return NULL;
}

const char *node_text(const node *mapping, const char *key) {
  const node *child = node_get(mapping, key);
  return child ? child->text : NULL;
}

bool node_is(const node *scalar, const char *text) {
  return scalar && scalar->kind == NODE_SCALAR && strcmp(scalar->text, text) == 0;
}

/* 0 if the word is not a number. */
static long item_number(const char *word) {
  return word[strspn(word, "0123456789")] ? 0 : strtol(word, NULL, 10);
}

static node *child_named(const node *parent, const char *word) {
  if (parent->kind != NODE_LIST) return node_get(parent, word);
  long remaining = item_number(word);
  const bool is_number = remaining > 0;
  EACH_CHILD(child, parent) {
    if (is_number ? --remaining == 0 : node_is(node_get(child, "name"), word)) return child;
  }
  return NULL;
}

node *node_find(workspace *work, node *root, const char *path) {
  char *rest = workspace_format(work, "%s", path);
  while (root && rest) root = child_named(root, strsep(&rest, "."));
  return root;
}

orr_status node_set(workspace *work, node *root, const char *path, const node *value) {
  const char *origin = value->source->name;
  char *rest = workspace_format(work, "%s", path);
  node *at = root;
  for (int depth = 0; rest; depth++) {
    const char *word = strsep(&rest, ".");
    if (!*word || depth == TREE_MAX_DEPTH)
      return workspace_fail(work, ORR_BAD_INPUT, "%s: '%s' is not a path such as run.seed", origin, path);
    node *child = child_named(at, word);
    const bool is_item = item_number(word) > 0;
    if (!child && !is_item && !at->first) node_assign(at, node_new(work, NODE_MAPPING, at->source, at->line));
    if (!child && (at->kind == NODE_LIST ? item_number(word) != at->count + 1 : is_item))
      return workspace_fail(work, ORR_BAD_INPUT, "%s: %s: there is no item %s; the run file lists %d, counted from 1",
                            origin, path, word, at->kind == NODE_LIST ? at->count : 0);
    at = child ? child : node_add(at, is_item ? NULL : word, node_new(work, NODE_EMPTY, value->source, value->line));
  }
  node_assign(at, value);
  return ORR_OK;
}

orr_status node_expect(workspace *work, node *value, node_kind kind) {
  if (value->kind == kind) return ORR_OK;
  if (value->kind == NODE_EMPTY && kind != NODE_MAPPING) return node_reject(work, value, "it has no value");
  if (kind == NODE_SCALAR) return node_reject(work, value, "expected one value, not a list or mapping");
  if (value->kind == NODE_SCALAR || value->first)
    return node_reject(work, value, "expected %s", kind == NODE_LIST ? "a list" : "a mapping of keys to values");
  value->kind = kind;
  return ORR_OK;
}

const char *node_path(workspace *work, const node *value) {
  if (!value->parent) return "";
  int number = 1;
  for (const node *other = value->parent->first; other && other != value; other = other->next) number++;
  const char *word = value->key ? value->key : workspace_format(work, "%d", number);
  return value->parent->parent ? workspace_format(work, "%s.%s", node_path(work, value->parent), word) : word;
}

const char *node_place(workspace *work, const node *value) {
  const node *written = value;
  while (written->source->is_default && written->parent) written = written->parent;
  const char *place = written->source->name;
  if (written->line && (written == value || written->parent))
    place = workspace_format(work, "%s:%d", place, written->line);
  if (value->parent) place = workspace_format(work, "%s: %s", place, node_path(work, value));
  if (written != value && value->text) place = workspace_format(work, "%s (%s by default)", place, value->text);
  return place;
}

orr_status node_reject(workspace *work, const node *value, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = workspace_vformat(work, format, arguments);
  va_end(arguments);
  return workspace_fail(work, ORR_BAD_INPUT, "%s: %s", node_place(work, value), message);
}
