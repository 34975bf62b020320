/* tree.h: a document of mappings, lists and scalars that remember where they were written. */
#ifndef CORE_CONFIG_TREE_H
#define CORE_CONFIG_TREE_H

#include "config/workspace.h"

/* Limits on any document, which keep the work linear in its size. */
enum { TREE_MAX_DEPTH = 32, TREE_MAX_CHILDREN = 1000, TREE_MAX_NODES = 100000 };

typedef struct {
  const char *name;   /* for messages */
  const char *folder; /* that relative paths start from */
  bool is_default;    /* the user did not write it */
} tree_source;

typedef enum {
  NODE_EMPTY = ORR_NODE_EMPTY,
  NODE_SCALAR = ORR_NODE_SCALAR,
  NODE_LIST = ORR_NODE_LIST,
  NODE_MAPPING = ORR_NODE_MAPPING
} node_kind;

typedef struct node {
  node_kind kind;
  const char *key;     /* in a mapping */
  const char *text;    /* of a scalar */
  bool is_lua_number;  /* so it needs no unit */
  const char *meaning; /* of a scalar or selection that was read: the same however the value is spelled */
  bool is_input_file;
  const tree_source *source;
  int line; /* from 1; 0 if the source has no lines */
  int count;
  struct node *parent, *first, *last, *next;
} node;

#define EACH_CHILD(child, parent) for (node * (child) = (parent)->first; (child); (child) = (child)->next)

/* The source of values that come from parameter tables. */
extern const tree_source tree_defaults;

const tree_source *tree_source_new(workspace *work, const char *name, const char *folder);
node *node_new(workspace *work, node_kind kind, const tree_source *source, int line);
node *node_scalar(workspace *work, const char *text, const tree_source *source, int line);
node *node_copy(workspace *work, const node *original);
/* A copy that outlives the workspace of the original. */
node *node_import(workspace *work, const node *original);
/* Appends and returns `child`. The key is NULL in a list. */
node *node_add(node *parent, const char *key, node *child);
/* Append a value that the program makes, and return it. A NULL text adds nothing. */
node *node_add_text(workspace *work, node *parent, const char *key, const char *text);
node *node_add_empty(workspace *work, node *parent, const char *key, node_kind kind);
/* Gives `target` the value and origin of `value`. */
void node_assign(node *target, const node *value);
void node_remove(node *child); /* accepts NULL */

/* These three accept and may return NULL. */
node *node_get(const node *mapping, const char *key);
const char *node_text(const node *mapping, const char *key);
node *node_find(workspace *work, node *root, const char *path); /* "outputs.1.every"; an item's `name` serves too */

bool node_is(const node *scalar, const char *text);
/* Puts `value` at a path, making the mappings on the way. One past the end of a list appends. */
orr_status node_set(workspace *work, node *root, const char *path, const node *value);
/* Rejects another kind, but converts an empty list, mapping or value. */
orr_status node_expect(workspace *work, node *value, node_kind kind);

const char *node_path(workspace *work, const node *value);
/* "run.yaml:7: integrator.timestep" */
const char *node_place(workspace *work, const node *value);
/* Returns ORR_BAD_INPUT, with the place before the message. */
orr_status node_reject(workspace *work, const node *value, const char *format, ...) ORR_PRINTF(3);

#endif
