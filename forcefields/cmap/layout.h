/* layout.h: the rows and patches that the host makes and the kernel reads. */
#ifndef CMAP_LAYOUT_H
#define CMAP_LAYOUT_H

/* A row of "cmap_rows": five atoms, the grid's first patch, its size, and one word of padding. */
enum { CMAP_FIRST_PATCH = 5, CMAP_SIZE = 6, CMAP_ROW_WORDS = 8 };

/* A patch covers one cell of a grid. Word 4 i + j multiplies t^i u^j, where t and u run from 0 to 1 along phi and psi.
 */
enum { CMAP_PATCH_WORDS = 16 };

#endif
