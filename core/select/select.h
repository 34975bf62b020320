/* select.h: the language that picks atoms, as in "name CA and resid 3 to 10". */
#ifndef CORE_SELECT_SELECT_H
#define CORE_SELECT_SELECT_H

#include "config/tree.h"

/* Of parentheses, `not` and keywords, one inside another. */
enum { SELECTION_MAX_DEPTH = 32 };

/* The installed mapping from words such as `protein` to the selections that they stand for. */
orr_status selection_keywords(workspace *work, node **keywords);
/* Sets a flag for each atom. Returns NULL, or else what is wrong. To choose no atom is not wrong. */
const char *selection_evaluate(workspace *work, const node *keywords, const orr_system *system, const char *text,
                               bool *chosen);
/* The same with the installed keywords, and no atom is wrong. */
const char *selection_choose(workspace *work, const orr_system *system, const char *text, bool *chosen);

#endif
