/* fill.h: a section of a document fills a struct, by a parameter table. */
#ifndef CORE_CONFIG_FILL_H
#define CORE_CONFIG_FILL_H

#include "config/tree.h"

#include <orrery/parameters.h>

#define EACH_PARAMETER(row, table) for (const orr_parameter *(row) = (table); (row) && (row)->name; (row)++)

/* `names` and then the table's, in the form of workspace_join. */
const char *parameter_names(workspace *work, const char *names, const orr_parameter *table);
/* Rejects a key of `section` that is not among `names`. */
orr_status check_keys(workspace *work, const node *section, const char *names);

/* Reads one value into `field`, and rewrites it in a form that is valid in any run file.
 * `timestep` (ps) is NAN if there is none; an interval given as a time then counts as one step. */
orr_status fill_value(workspace *work, const orr_parameter *row, node *value, double timestep, void *field);
/* Fills `target`, and adds the defaults to `section`. It leaves other keys to check_keys. */
orr_status fill_struct(workspace *work, const orr_parameter *table, node *section, double timestep, void *target);

#endif
