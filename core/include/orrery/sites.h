/* sites.h: virtual sites, which are massless atoms whose positions follow from those of their parents.
 *
 * A table of form "virtual-sites" has a row for each site: the site and then its parents i, j, k, l (arity 2 to 5),
 * with the columns kind, a, b, c. A system may have any number of such tables, with rows in any order, and a parent may
 * be a site. A site's mass must be 0. Its coordinates in the files are ignored. It needs no bond to its parents, and
 * gets its exclusions from the format. Below, rij = rj - ri, lengths are in nm and angles in radians. */
#ifndef ORRERY_SITES_H
#define ORRERY_SITES_H

#include <orrery/host.h>
#include <string.h>

#define ORR_SITE_FORM "virtual-sites"

typedef enum {
  /* Up to 4 parents: ri + a rij + b rik + c ril. GROMACS's 1, 2 and 3. */
  ORR_SITE_LINEAR,
  /* 2 parents: a from i towards j. GROMACS's 2fd; CHARMM's colinear lone pair, with b as its scale:
   * ri + a unit(rij) + b rij. A lone pair beyond i has a = -distance and b = -scale. */
  ORR_SITE_ON_LINE,
  /* 3 parents: ri + b unit(rij + a rjk). GROMACS's 3fd. */
  ORR_SITE_IN_PLANE,
  /* 3 parents: ri + a rij + b rik + c (rij x rik), with c in 1/nm. GROMACS's 3out. */
  ORR_SITE_OUT_OF_PLANE,
  /* 4 parents: ri + c unit((a rik - rij) x (b ril - rij)). GROMACS's 4fdn. */
  ORR_SITE_ON_NORMAL,
  /* 3 parents: a from i, with the angle site-i-j at b and the dihedral site-i-j-k at c. CHARMM's relative lone pair;
   * GROMACS's 3fad has c = 0. */
  ORR_SITE_RELATIVE,
  /* 3 parents: the same, with the midpoint of j and k in the place of j. CHARMM's bisector lone pair (a > 0 here). */
  ORR_SITE_BISECTOR,
  /* 3 parents: ri + a u + c w, where u = unit(unit(rij) + unit(rik)) and w = unit(rij x rik). AMBER's extra points:
   * four-site water has c = 0, and five-site water has a = -d cos(54.735 degrees), c = +-d sin(54.735 degrees). */
  ORR_SITE_SYMMETRIC,
  /* 1 parent with the weight a, in a row for each parent: the site is their weighted mean. GROMACS's n. */
  ORR_SITE_WEIGHTED,
  ORR_SITE_KINDS
} orr_site_kind;

enum { ORR_SITE_COLUMNS = 4 };

/* The tables that a format is filling. Start with zeros. */
typedef struct {
  orr_table *by_parents[5];
  int64_t capacity[5];
} orr_site_tables;

/* Adds a row. `atoms` holds the site and then `parents` parents, from 1 to 4. */
static inline void orr_add_site(orr_context *context, orr_site_tables *tables, orr_site_kind kind, int parents,
                                const int32_t *atoms, double a, double b, double c) {
  const int arity = parents + 1;
  if (!tables->by_parents[parents])
    tables->by_parents[parents] = orr->add_table(context, ORR_SITE_FORM, "", arity, ORR_SITE_COLUMNS, 0);
  orr_table *table = tables->by_parents[parents];
  if (table->count == tables->capacity[parents]) {
    const int64_t capacity = tables->capacity[parents] = 2 * table->count + 64;
    int32_t *more_atoms = orr->allocate(context, capacity * arity, sizeof *more_atoms);
    double *more_parameters = orr->allocate(context, capacity * ORR_SITE_COLUMNS, sizeof *more_parameters);
    memcpy(more_atoms, table->atoms, table->count * arity * sizeof *more_atoms);
    memcpy(more_parameters, table->parameters, table->count * ORR_SITE_COLUMNS * sizeof *more_parameters);
    orr->release(context, table->atoms);
    orr->release(context, table->parameters);
    table->atoms = more_atoms;
    table->parameters = more_parameters;
  }
  const double row[ORR_SITE_COLUMNS] = {kind, a, b, c};
  memcpy(table->atoms + table->count * arity, atoms, arity * sizeof *atoms);
  memcpy(table->parameters + table->count * ORR_SITE_COLUMNS, row, sizeof row);
  table->count++;
}

#endif
