/* shared.h: what the plugin's host code and kernels agree on. */

enum {
  BRICK = 32,                                  /* slots that are sorted together, and cut into four clusters */
  RISK_SCALE = 4096,                           /* counts of risk for each atom, at the point where a list expires */
  PRUNE_WARPS = 4,                             /* in a GPU block */
  SEARCH_WARPS = 4,                            /* in a GPU block */
  SEARCH_QUEUE = 128,                          /* bricks that a warp notes before it looks at their atoms */
  ZONE_AXES_WORDS = 2 * 3 * 4,                 /* see axes.h */
  SEARCH_WORDS = SEARCH_QUEUE + 2 * BRICK + 4, /* a warp's shared memory, before its exclusions */
};

enum { LIST_EXPIRED = 1, LIST_FULL, BOX_TOO_SMALL };
