/* yaml_output.c: a document is written as YAML that reads back the same. */
#include "config/yaml_io.h"

#include <string.h>
#include <yaml.h>

/* These two return libyaml's number for the node, or 0 if they fail. */
static int add_text(yaml_document_t *document, const char *text, bool is_empty_value) {
  const bool looks_empty = !*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0;
  const bool quoted = looks_empty && !is_empty_value;
  return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                  quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const node *value) {
  if (value->kind == NODE_EMPTY) return add_text(document, "null", true);
  if (value->kind == NODE_SCALAR) return add_text(document, value->text, false);
  const bool is_list = value->kind == NODE_LIST, is_flat = value->first && value->first->kind == NODE_SCALAR;
  const int self =
      is_list ? yaml_document_add_sequence(document, NULL, is_flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE)
              : yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE);
  EACH_CHILD(child, value) {
    const int key = is_list ? -1 : add_text(document, child->key, false), item = add_node(document, child);
    if (!self || !key || !item) return 0;
    if (!(is_list ? yaml_document_append_sequence_item(document, self, item)
                  : yaml_document_append_mapping_pair(document, self, key, item)))
      return 0;
  }
  return self;
}

bool tree_print(const node *root, FILE *file) {
  yaml_document_t document;
  yaml_emitter_t emitter;
  if (!yaml_document_initialize(&document, NULL, NULL, NULL, true, true)) return false;
  if (!add_node(&document, root) || !yaml_emitter_initialize(&emitter)) {
    yaml_document_delete(&document);
    return false;
  }
  yaml_emitter_set_output_file(&emitter, file);
  yaml_emitter_set_unicode(&emitter, true);
  yaml_emitter_set_width(&emitter, -1);
  /* Dumping deletes the document. */
  const bool written = yaml_emitter_dump(&emitter, &document) && yaml_emitter_close(&emitter);
  yaml_emitter_delete(&emitter);
  return written && fflush(file) == 0;
}
