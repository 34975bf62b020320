/* yaml_io.h: documents from and to YAML. */
#ifndef CORE_CONFIG_YAML_IO_H
#define CORE_CONFIG_YAML_IO_H

#include "config/tree.h"

#include <stdio.h>

enum { YAML_MAX_BYTES = 1 << 20 };

/* Reads one document. With `has_lines`, messages give line numbers. */
orr_status tree_parse(workspace *work, const char *text, size_t length, const tree_source *source, bool has_lines,
                      node **root);
/* Reads a file that holds a mapping. */
orr_status tree_read(workspace *work, const char *path, bool is_default, node **root);
/* Applies "key.path=value", whose value is YAML and whose paths start from `folder`. */
orr_status tree_override(workspace *work, node *root, const char *assignment, const char *folder);
/* False if writing failed. */
bool tree_print(const node *root, FILE *file);

#endif
