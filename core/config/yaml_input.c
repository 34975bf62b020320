/* yaml_input.c: libyaml's events become a document. */
#include "config/paths.h"
#include "config/yaml_io.h"

#include <errno.h>
#include <string.h>
#include <yaml.h>

typedef struct {
  workspace *work;
  const tree_source *source;
  bool has_lines;
  yaml_parser_t parser;
  yaml_event_t event;
  node anchors; /* a mapping from each name to a copy of its value */
  int node_count;
} reader;

static int line_of(const reader *in, yaml_mark_t mark) {
  return in->has_lines ? (int)mark.line + 1 : 0;
}

static orr_status reject_at(reader *in, yaml_mark_t mark, const char *message) {
  return node_reject(in->work, node_new(in->work, NODE_EMPTY, in->source, line_of(in, mark)), "%s", message);
}

static orr_status reject_event(reader *in, const char *message) {
  return reject_at(in, in->event.start_mark, message);
}

static orr_status next_event(reader *in) {
  yaml_event_delete(&in->event);
  const yaml_parser_t *parser = &in->parser;
  if (yaml_parser_parse(&in->parser, &in->event)) return ORR_OK;
  if (parser->error == YAML_READER_ERROR)
    return workspace_fail(in->work, ORR_BAD_INPUT, "%s: not UTF-8 text: %s at byte %zu", in->source->name,
                          parser->problem, parser->problem_offset);
  if (parser->error == YAML_SCANNER_ERROR && parser->unread && *parser->buffer.pointer == '\t')
    return reject_at(in, parser->problem_mark, "not valid YAML: it allows no tab here; indent with blanks");
  const char *message = workspace_format(in->work, "not valid YAML: %s", parser->problem ? parser->problem : "no room");
  if (parser->context && in->has_lines)
    message =
        workspace_format(in->work, "%s %s from line %d", message, parser->context, line_of(in, parser->context_mark));
  return reject_at(in, parser->problem_mark, message);
}

static orr_status count_node(reader *in, int depth) {
  if (depth > TREE_MAX_DEPTH)
    return reject_event(in, workspace_format(in->work, "nested over %d deep", TREE_MAX_DEPTH));
  if (++in->node_count <= TREE_MAX_NODES) return ORR_OK;
  return reject_event(in, workspace_format(in->work, "over %d values, counting those of aliases", TREE_MAX_NODES));
}

static orr_status count_children(reader *in, const node *value, int depth) {
  EACH_CHILD(child, value) {
    ORR_TRY(count_node(in, depth + 1));
    ORR_TRY(count_children(in, child, depth + 1));
  }
  return ORR_OK;
}

static orr_status read_alias(reader *in, node *value, int depth) {
  const char *name = (const char *)in->event.data.alias.anchor;
  const node *anchor = node_get(&in->anchors, name);
  if (!anchor) return reject_event(in, workspace_format(in->work, "no anchor &%s ends before this alias", name));
  ORR_TRY(count_children(in, anchor, depth));
  const int line = value->line;
  node_assign(value, node_copy(in->work, anchor));
  value->line = line;
  return ORR_OK;
}

static orr_status keep_anchor(reader *in, const char *name, const node *value) {
  node *earlier = node_get(&in->anchors, name);
  if (earlier) node_remove(earlier);
  if (in->anchors.count == TREE_MAX_CHILDREN)
    return reject_event(in, workspace_format(in->work, "over %d anchors", TREE_MAX_CHILDREN));
  ORR_TRY(count_children(in, value, 0));
  node_add(&in->anchors, name, node_copy(in->work, value));
  return ORR_OK;
}

static orr_status read_scalar(reader *in, node *value) {
  const char *text = (const char *)in->event.data.scalar.value;
  if (strlen(text) != in->event.data.scalar.length) return reject_event(in, "a value holds a NUL character");
  const bool is_plain = in->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  if (is_plain && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)) return ORR_OK;
  value->kind = NODE_SCALAR;
  value->text = workspace_format(in->work, "%s", text);
  return ORR_OK;
}

static orr_status read_value(reader *in, node *value, int depth);

static orr_status read_children(reader *in, node *parent, node_kind kind, int depth) {
  parent->kind = kind;
  for (;;) {
    ORR_TRY(next_event(in));
    if (in->event.type == YAML_SEQUENCE_END_EVENT || in->event.type == YAML_MAPPING_END_EVENT) return ORR_OK;
    if (parent->count == TREE_MAX_CHILDREN)
      return node_reject(in->work, parent, "it holds over %d entries", TREE_MAX_CHILDREN);
    node *child = node_new(in->work, NODE_EMPTY, in->source, line_of(in, in->event.start_mark));
    const char *key = NULL;
    if (kind == NODE_MAPPING) {
      if (in->event.type != YAML_SCALAR_EVENT) return reject_event(in, "a key must be a plain word");
      key = workspace_format(in->work, "%s", (const char *)in->event.data.scalar.value);
      ORR_TRY(next_event(in));
    }
    const node *earlier = key ? node_get(parent, key) : NULL;
    node_add(parent, key, child);
    if (earlier) return node_reject(in->work, child, "this key is repeated; it is also on line %d", earlier->line);
    ORR_TRY(read_value(in, child, depth + 1));
  }
}

/* Fills `value` from the present event and those that belong to it. */
static orr_status read_value(reader *in, node *value, int depth) {
  ORR_TRY(count_node(in, depth));
  const yaml_event_t *event = &in->event;
  if (event->type == YAML_ALIAS_EVENT) return read_alias(in, value, depth);
  const bool is_scalar = event->type == YAML_SCALAR_EVENT, is_list = event->type == YAML_SEQUENCE_START_EVENT;
  const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
  const char *name = anchor ? workspace_format(in->work, "%s", (const char *)anchor) : NULL;
  ORR_TRY(is_scalar ? read_scalar(in, value) : read_children(in, value, is_list ? NODE_LIST : NODE_MAPPING, depth));
  return name ? keep_anchor(in, name, value) : ORR_OK;
}

static orr_status read_stream(reader *in, node *root) {
  ORR_TRY(next_event(in)); /* the stream starts */
  ORR_TRY(next_event(in));
  if (in->event.type == YAML_STREAM_END_EVENT) return ORR_OK;
  ORR_TRY(next_event(in));
  ORR_TRY(read_value(in, root, 0));
  ORR_TRY(next_event(in)); /* the document ends */
  ORR_TRY(next_event(in));
  return in->event.type == YAML_STREAM_END_EVENT ? ORR_OK : reject_event(in, "a second document starts here");
}

orr_status tree_parse(workspace *work, const char *text, size_t length, const tree_source *source, bool has_lines,
                      node **root) {
  reader in = {.work = work, .source = source, .has_lines = has_lines, .anchors.kind = NODE_MAPPING};
  *root = node_new(work, NODE_EMPTY, source, 0);
  if (!yaml_parser_initialize(&in.parser)) return workspace_fail(work, ORR_FAILED, "out of memory");
  yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
  const orr_status status = read_stream(&in, *root);
  yaml_event_delete(&in.event);
  yaml_parser_delete(&in.parser);
  return status;
}

orr_status tree_read(workspace *work, const char *path, bool is_default, node **root) {
  FILE *file = fopen(path, "rb");
  if (!file) return workspace_fail(work, ORR_BAD_INPUT, "%s: %s", path, strerror(errno));
  char *text = workspace_allocate(work, YAML_MAX_BYTES + 1);
  const size_t length = fread(text, 1, YAML_MAX_BYTES + 1, file);
  const int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return workspace_fail(work, ORR_BAD_INPUT, "%s: %s", path, strerror(error));
  if (length > YAML_MAX_BYTES)
    return workspace_fail(work, ORR_BAD_INPUT, "%s: over 1 MiB, which is too large for a run file", path);
  tree_source *source = workspace_allocate(work, sizeof *source);
  *source = (tree_source){workspace_format(work, "%s", path), path_folder(work, path), is_default};
  ORR_TRY(tree_parse(work, text, length, source, true, root));
  if ((*root)->kind == NODE_EMPTY) return node_reject(work, *root, "the file is empty");
  return node_expect(work, *root, NODE_MAPPING);
}

orr_status tree_override(workspace *work, node *root, const char *assignment, const char *folder) {
  char *text = workspace_format(work, "%s", assignment);
  const char *path = strsep(&text, "=");
  if (!text) return workspace_fail(work, ORR_BAD_INPUT, "'%s' is not of the form key.path=value", assignment);
  const tree_source *source = tree_source_new(work, workspace_format(work, "argument '%s'", assignment), folder);
  node *value;
  ORR_TRY(tree_parse(work, text, strlen(text), source, false, &value));
  return node_set(work, root, path, value);
}
