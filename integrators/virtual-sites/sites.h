/* sites.h: a system's virtual sites on the host, from its tables to the arrays that the kernels read. */
#ifndef VIRTUAL_SITES_SITES_H
#define VIRTUAL_SITES_SITES_H

#include "layout.h"
#include <orrery/plugin.h>
#include <orrery/sites.h>

enum { MAX_LEVELS = 8 }; /* each takes two launches a step */

typedef struct {
  int atom;
  orr_site_kind kind;
  const double *abc;
  int parent_count;
  int32_t *parents;
  double *weights; /* of ORR_SITE_WEIGHTED's parents; they add up to 1 */
  int level;       /* 0 in a group; else above that of any parent */
} site;

typedef struct {
  int count;
  site *items;
  int32_t *of_atom; /* an index into `items`, or -1 */
} site_list;

typedef struct {
  double word[RECIPE_WORDS];
} recipe;

/* list.c: claims and checks the tables. */
orr_status list_sites(orr_context *context, site_list *sites);

/* arrange.c: adds sites to their parents' groups where there is room, and gives the others their levels and
 * ties them to their parents. */
orr_status arrange_sites(orr_context *context, site_list *sites);

/* recipes.c: the recipe for arms to the second, third and fourth parents. */
recipe recipe_of(const site *of);
/* The same recipe for the arms of a group, in which parent k has the place `places[k]`. */
recipe recipe_in_group(const site *of, const int places[ARMS + 1]);

#endif
