/* layout.h: what the host hands to the kernels. */
#ifndef VIRTUAL_SITES_LAYOUT_H
#define VIRTUAL_SITES_LAYOUT_H

/* Every kind of site is a case of one formula. With arms d1, d2, d3 from the first parent to the next three, the site
 * lies at this offset from the first:
 *
 *   linear . d + along u + skew (p x q) + normal n + across (n x u)
 *
 * where p = first . d, q = second . d, n = unit(p x q), and u = unit(p), or unit(unit(p) + unit(q)) if it bisects.
 * A recipe is these coefficients, and the parts that it uses. */
enum { ARMS = 3 };
enum { LINEAR = 0, FIRST = ARMS, SECOND = 2 * ARMS, ALONG = 3 * ARMS, SKEW, NORMAL, ACROSS, PARTS, RECIPE_WORDS = 16 };
enum { HAS_AXIS = 1, HAS_SKEW = 2, HAS_NORMAL = 4, BISECTS = 8 };

/* A site that is in no group. A mean of many atoms has the rest's ids in `further`, from `begin` up to `end`. */
typedef struct {
  int atom;
  int parent[ARMS + 1]; /* absent ones repeat the first */
  int recipe, begin, end;
} loose_site;

enum { FAULT_NO_FRAME = 1 };

#endif
