/* recipes.c: writes each kind of site in orrery/sites.h as a case of the formula in layout.h. */
#include "sites.h"

#include <math.h>

/* sin(pi) is not quite zero, and a site on the axis must not ask for a normal. */
static double tidy(double length) {
  return fabs(length) < 1e-14 ? 0 : length;
}

static recipe from_angles(double distance, double angle, double dihedral, double share_of_k) {
  return (recipe){{[FIRST] = 1 - share_of_k,
                   [FIRST + 1] = share_of_k,
                   [SECOND + 1] = 1,
                   [ALONG] = distance * cos(angle),
                   [NORMAL] = tidy(-distance * sin(angle) * sin(dihedral)),
                   [ACROSS] = tidy(distance * sin(angle) * cos(dihedral))}};
}

static recipe coefficients_of(const site *of) {
  const double a = of->abc[0], b = of->abc[1], c = of->abc[2];
  recipe linear = {{0}};
  switch (of->kind) {
  case ORR_SITE_ON_LINE: return (recipe){{[LINEAR] = b, [FIRST] = 1, [ALONG] = a}};
  case ORR_SITE_IN_PLANE: return (recipe){{[FIRST] = 1 - a, [FIRST + 1] = a, [ALONG] = b}};
  case ORR_SITE_OUT_OF_PLANE: return (recipe){{[LINEAR] = a, b, [FIRST] = 1, [SECOND + 1] = 1, [SKEW] = c}};
  case ORR_SITE_ON_NORMAL: return (recipe){{[FIRST] = -1, a, 0, [SECOND] = -1, 0, b, [NORMAL] = c}};
  case ORR_SITE_RELATIVE: return from_angles(a, b, c, 0);
  case ORR_SITE_BISECTOR: return from_angles(a, b, c, 0.5);
  case ORR_SITE_SYMMETRIC: return (recipe){{[FIRST] = 1, [SECOND + 1] = 1, [ALONG] = a, [NORMAL] = c}};
  default:
    for (int k = 0; k < ARMS && k + 1 < of->parent_count; k++)
      linear.word[LINEAR + k] = of->kind == ORR_SITE_WEIGHTED ? of->weights[k + 1] : of->abc[k];
    return linear;
  }
}

recipe recipe_of(const site *of) {
  recipe made = coefficients_of(of);
  const double *word = made.word;
  made.word[PARTS] = (word[ALONG] != 0 || word[ACROSS] != 0 ? HAS_AXIS : 0) | (word[SKEW] != 0 ? HAS_SKEW : 0) |
                     (word[NORMAL] != 0 || word[ACROSS] != 0 ? HAS_NORMAL : 0) |
                     (of->kind == ORR_SITE_SYMMETRIC ? BISECTS : 0);
  return made;
}

recipe recipe_in_group(const site *of, const int places[ARMS + 1]) {
  recipe made = recipe_of(of);
  for (int vector = LINEAR; vector <= SECOND; vector += ARMS) {
    double by_place[ARMS + 1] = {0};
    by_place[places[0]] = vector == LINEAR; /* the offset now starts from the group's first atom */
    for (int k = 1; k < of->parent_count; k++) {
      by_place[places[k]] += made.word[vector + k - 1];
      by_place[places[0]] -= made.word[vector + k - 1];
    }
    memcpy(made.word + vector, by_place + 1, ARMS * sizeof *by_place);
  }
  return made;
}
